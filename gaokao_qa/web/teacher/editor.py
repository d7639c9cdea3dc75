"""One question: reading it beside those like it, editing it, and typing a new one."""

import re
from dataclasses import fields, replace
from string import ascii_uppercase as LETTERS
from typing import Annotated, Any

from fastapi import APIRouter, Form, Request, Response, UploadFile
from pydantic import BaseModel, BeforeValidator, FiniteFloat

from gaokao_qa.bank.traits import ESTIMATE, difficulty_of
from gaokao_qa.common.subjects import SUBJECT_NAMES
from gaokao_qa.errors import InputError, Refused
from gaokao_qa.questions import Question, question_from
from gaokao_qa.questions.formats.document import FIGURE
from gaokao_qa.questions.question import Picture
from gaokao_qa.web.limits import LIMITS
from gaokao_qa.web.teacher.desk import AtDesk, Desk
from gaokao_qa.web.teacher.forms import BLANK_IS_NONE
from gaokao_qa.web.teacher.outline import outline
from gaokao_qa.web.teacher.replies import go_to, page, picture_response

router = APIRouter()
Text = Annotated[str, BeforeValidator(lambda text: str(text).replace("\r\n", "\n").strip())]
_NUMBERED_FIGURE = re.compile(r"\[图(\d{0,4})\]")
_SIGNATURES = {b"\x89PNG": "image/png", b"\xff\xd8\xff": "image/jpeg", b"GIF8": "image/gif"}


class Edited(BaseModel):
    """The editor's form. In its texts, [图2] stands for the question's second picture."""

    stem: Text = ""
    option: list[Text] = []
    answer: Text = ""
    explanation: Text = ""
    subject: Text = ""
    type: Text = ""
    lesson: Text = ""
    topic: Text = ""
    knowledge_points: Text = ""
    source: Text = ""
    difficulty: Annotated[FiniteFloat | None, BLANK_IS_NONE] = None
    picture: UploadFile | None = None

    @classmethod
    def of(cls, question: Question) -> "Edited":
        """The form as it is first shown."""
        numbers = (at if picture.data else "" for at, picture in enumerate(question.pictures, 1))
        stem, *options, explanation = (
            re.sub(re.escape(FIGURE), lambda _: f"[图{next(numbers, '')}]", text)
            for text in (question.stem, *question.options.values(), question.explanation or "")
        )
        labels: dict[str, Any] = {
            name: getattr(question, name) or "" for name in ("answer", "subject", "type", "lesson", "topic")
        }
        labels |= {
            "knowledge_points": "；".join(question.knowledge_points),
            "source": question.extra.get("source") or "",
        }
        return cls(stem=stem, option=options, explanation=explanation, difficulty=difficulty_of(question), **labels)

    def applied_to(self, old: Question) -> Question:
        """The question with whatever the form changes, and nothing else."""
        shown, new = Edited.of(old), self._reworded(old)
        labels: dict[str, Any] = {name: getattr(self, name) or None for name in ("subject", "type", "lesson", "topic")}
        if self.knowledge_points != shown.knowledge_points:
            labels["knowledge_points"] = tuple(filter(None, re.split(r"\s*[,，;；、]\s*", self.knowledge_points)))
        extra = dict(old.extra)
        if self.source != shown.source:
            extra["source"] = self.source
        if self.difficulty != shown.difficulty:  # her own judgement takes the place of an estimate
            labels["difficulty"] = self.difficulty
            extra.pop(ESTIMATE, None)
        return replace(new, extra=extra, **labels)

    def _reworded(self, old: Question) -> Question:
        known, stem, options = list(old.pictures), self.stem, list(self.option)
        if self.picture and self.picture.filename:
            known.append(_picture_in(self.picture))
            mark = f"[图{len(known)}]"
            stem = stem.replace(FIGURE, mark, 1) if FIGURE in stem else f"{stem}\n{mark}"
        while options and not options[-1]:
            options.pop()
        (stem, *options, explanation), pictures = _placed([stem, *options, self.explanation], known)
        by_letter = dict(zip(LETTERS, options, strict=False))
        record = {"stem": stem, "options": by_letter, "answer": self.answer, "type": self.type}
        read = question_from(record, need_options=False)  # which checks it, and tidies the key
        new = replace(old, stem=stem, options=by_letter, answer=read.answer, explanation=explanation or None)
        if (new.text, self.type) != (old.text, old.type or ""):
            new = replace(new, needs_figure=read.needs_figure, multi_select=read.multi_select)
        return replace(new, pictures=pictures)


def _placed(texts: list[str], known: list[Picture]) -> tuple[list[str], tuple[Picture, ...]]:
    """The texts with plain marks, and the picture of each mark. One without a number has an empty picture."""
    pictures = []

    def place(mark: re.Match[str]) -> str:
        if mark[1] and not 0 < int(mark[1]) <= len(known):
            return mark[0]
        pictures.append(known[int(mark[1]) - 1] if mark[1] else Picture(b"", ""))
        return FIGURE

    plain = [_NUMBERED_FIGURE.sub(place, text) for text in texts]
    return plain, tuple(pictures) if any(picture.data for picture in pictures) else ()


def _picture_in(upload: UploadFile) -> Picture:
    data = upload.file.read(LIMITS.upload_bytes + 1)
    kind = next((kind for signature, kind in _SIGNATURES.items() if data.startswith(signature)), None)
    if not kind or len(data) > LIMITS.upload_bytes:
        advice = f"图片须为 PNG、JPG 或 GIF，不超过 {LIMITS.upload_bytes >> 20} MB。"
        raise InputError("not a PNG, JPEG or GIF within the size limit", "bad_picture", advice=advice)
    return Picture(data, kind)


@router.get("/bank/new")
def new_form(request: Request, desk: AtDesk) -> Response:
    """An empty editor."""
    return _editor(request, desk, None)


@router.post("/bank/new")
def add(request: Request, desk: AtDesk, edited: Annotated[Edited, Form()]) -> Response:
    """Add a typed question."""
    change, [number] = desk.bank.add([edited.applied_to(Question("", {}))])
    return go_to(request, f"teacher/bank/questions/{number}", "已加入题库。", change.id)


@router.get("/bank/questions/{number}")
def edit_form(request: Request, desk: AtDesk, number: int) -> Response:
    """The editor, beside the questions most like this one."""
    return _editor(request, desk, desk.bank.questions([number])[0])


@router.post("/bank/questions/{number}")
def save(request: Request, desk: AtDesk, number: int, edited: Annotated[Edited, Form()]) -> Response:
    """Save what was changed."""
    [old], here = desk.bank.questions([number]), f"teacher/bank/questions/{number}"
    new = edited.applied_to(old)
    changes = {it.name: getattr(new, it.name) for it in fields(new) if getattr(new, it.name) != getattr(old, it.name)}
    if not changes:
        return go_to(request, here, "没有改动。")
    return go_to(request, here, "已保存。", desk.bank.edit({number: changes}, f"题 {number}").id)


@router.get("/pictures/{digest}")
def picture(desk: AtDesk, digest: str) -> Response:
    """A picture of the bank."""
    if not (found := desk.bank.picture(digest)):
        raise Refused("no such picture", "not_found", status=404)
    return picture_response(found)


def _editor(request: Request, desk: Desk, question: Question | None) -> Response:
    counts = desk.finder.counts()
    similar = [other for other, _ in desk.finder.similar(int(question.id))] if question else []
    choices = {"subjects": SUBJECT_NAMES, "counts": counts, "tree": outline(counts["lesson"])}
    edited = Edited.of(question) if question else Edited()
    return page(request, "editor.html", question=question, edited=edited, similar=similar, **choices)
