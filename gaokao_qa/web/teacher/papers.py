"""Composed papers: picking questions by hand, rearranging them, and downloading them."""

import io
import zipfile
from collections.abc import Callable
from dataclasses import replace
from datetime import date
from functools import partial
from statistics import fmean
from typing import Annotated, Literal

from fastapi import APIRouter, Form, Request, Response
from pydantic import BaseModel, Field

from gaokao_qa.bank import Composed, printing, shuffle
from gaokao_qa.bank import arranging as arrange
from gaokao_qa.bank.traits import difficulty_of, hardness
from gaokao_qa.common.files import as_file_name
from gaokao_qa.errors import InputError
from gaokao_qa.export import document_bytes
from gaokao_qa.web.rendering import download
from gaokao_qa.web.teacher.desk import AtDesk
from gaokao_qa.web.teacher.forms import Back, Chosen, PaperMinutes, Points, Title, at_least_one
from gaokao_qa.web.teacher.replies import go_to, page

router = APIRouter(prefix="/papers")
_DOCUMENTS = {
    "paper": ("试卷", printing.students_document),
    "key": ("答案与解析", printing.key_document),
    "table": ("细目表", printing.specification_document),
    "sheet": ("答题卡", printing.answer_sheet),
}


class Arranged(BaseModel):
    """A paper's form. Each button saves it, and `step` is what that button then does, as in `up 7`."""

    title: Title
    minutes: PaperMinutes = None
    section: list[Title] = []
    id: list[int] = []
    points: list[Points] = []
    step: Annotated[str, Field(pattern=r"^(|syllabus|date|difficulty|(up|down|remove|swap) \d+)$")] = ""


@router.get("")
def listed(request: Request, desk: AtDesk) -> Response:
    """Her papers, and those that she deleted."""
    return page(request, "papers.html", papers=desk.papers.listed(), deleted=desk.papers.listed(deleted=True))


@router.post("/pick")
def pick(request: Request, desk: AtDesk, ids: Chosen, paper: Annotated[int, Form()] = 0, back: Back = "") -> Response:
    """Add the ticked questions to a paper, or to a new one, and go on picking for it."""
    questions = desk.bank.questions(at_least_one(ids))
    number = paper or desk.papers.add(Composed(f"试卷 {date.today()}"))
    changed = desk.papers.change(number, partial(arrange.with_questions, questions=questions))
    there = f"{back}{'&' if '?' in back else '?'}paper={number}"
    return go_to(request, there, f"已加入“{changed.title}”，现在共 {len(changed.items)} 题。")


@router.get("/{number:int}")
def show(request: Request, desk: AtDesk, number: int) -> Response:
    """A paper, ready to be rearranged."""
    paper = desk.papers.get(number)
    return page(request, "paper.html", paper=paper, difficulty=_mean_difficulty(paper), documents=_DOCUMENTS)


def _mean_difficulty(paper: Composed) -> float | None:
    """Of the questions that have one, weighted by their points."""
    rated = [(level, points) for it, points in paper.items if (level := difficulty_of(it)) is not None]
    return fmean([level for level, _ in rated], [points for _, points in rated]) if rated else None


@router.post("/{number:int}")
def save(request: Request, desk: AtDesk, number: int, form: Annotated[Arranged, Form()]) -> Response:
    """Save the title and points, and take one step."""
    step, _, which = form.step.partition(" ")
    year = partial(shuffle.year_of, corpus=desk.public.engine.index)
    steps: dict[str, Callable[[Composed], Composed]] = {
        "up": lambda paper: arrange.moved(paper, int(which), -1),
        "down": lambda paper: arrange.moved(paper, int(which), 1),
        "remove": lambda paper: arrange.without(paper, int(which)),
        "syllabus": lambda paper: shuffle.ordered(paper, shuffle.place_in_syllabus),
        "date": lambda paper: shuffle.ordered(paper, year),
        "difficulty": lambda paper: shuffle.ordered(paper, hardness),
    }

    def edit(paper: Composed) -> Composed:
        paper = arrange.relabelled(paper, form.section, dict(zip(form.id, form.points, strict=False)))
        paper = replace(paper, title=form.title, minutes=form.minutes)
        return steps[step](paper) if step in steps else paper

    desk.papers.change(number, edit)
    return go_to(request, f"teacher/papers/{number}" + (f"/swap/{which}" if step == "swap" else ""))


@router.get("/{number:int}/swap/{question}")
def offer(request: Request, desk: AtDesk, number: int, question: int) -> Response:
    """The questions that could take one's place."""
    paper, [old] = desk.papers.get(number), desk.bank.questions([question])
    return page(request, "swap.html", paper=paper, old=old, offered=arrange.stand_ins(paper, old, desk.finder))


@router.post("/{number:int}/swap/{question}")
def swap(request: Request, desk: AtDesk, number: int, question: int, new: Annotated[int, Form()]) -> Response:
    """Put another question in one's place."""
    [other] = desk.bank.questions([new])
    desk.papers.change(number, lambda paper: arrange.swapped(paper, question, other))
    return go_to(request, f"teacher/papers/{number}#q{new}")


@router.post("/{number:int}/{step}")
def set_deleted(request: Request, desk: AtDesk, number: int, step: Literal["delete", "recover"]) -> Response:
    """Take a paper off the list, or put it back."""
    desk.papers.set_deleted(number, step == "delete")
    return go_to(request, "teacher/papers", "已删除，可以在下方恢复。" if step == "delete" else "已恢复。")


@router.get("/{number:int}/download/{kind}")
def document(
    desk: AtDesk, number: int, kind: Literal["paper", "key", "table", "sheet", "all"], version: Literal["A", "B"] = "A"
) -> Response:
    """One Word document, or all of them for both versions in a zip archive."""
    if not (paper := desk.papers.get(number)).items:
        raise InputError("the paper has no questions", "empty", advice="这份试卷还没有题。")
    versions = {"A": paper, "B": shuffle.shuffled(paper)}
    if kind != "all":
        return download(*_file(versions[version], kind))
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        for content, name in (_file(it, each) for it in versions.values() for each in _DOCUMENTS):
            archive.writestr(name, content)
    return download(stream.getvalue(), f"{paper.title}.zip")


def _file(paper: Composed, kind: str) -> tuple[bytes, str]:
    name, write = _DOCUMENTS[kind]
    return document_bytes(write(paper)), as_file_name(f"{paper.title}-{name}.docx")
