"""Giving an exam: publishing it, letting students in, watching it, and keeping its time."""

import time
from collections import Counter
from datetime import datetime, timedelta, timezone
from typing import Annotated, Any, Literal

import segno
from fastapi import APIRouter, Form, Request, Response, UploadFile
from markupsafe import Markup
from pydantic import BaseModel, Field

from gaokao_qa.bank.shuffle import shuffled
from gaokao_qa.errors import InputError
from gaokao_qa.exam import review
from gaokao_qa.exam.class_list import read_class_list
from gaokao_qa.exam.exams import Held, frozen
from gaokao_qa.exam.records import Exam
from gaokao_qa.exam.sheet import read_sheet
from gaokao_qa.exam.views import Marked, cannot_be_shown
from gaokao_qa.web.students.door import addresses
from gaokao_qa.web.teacher.desk import AtDesk, Desk
from gaokao_qa.web.teacher.forms import BLANK_IS_NONE, Ticked, content_of
from gaokao_qa.web.teacher.replies import go_to, page

router = APIRouter(prefix="/exams")
_MOST_MINUTES = 24 * 60
_MOST_PAPERS = 8
Minutes = Annotated[float, Field(gt=0, le=_MOST_MINUTES)]
LocalTime = Annotated[datetime, Field(gt=datetime(2000, 1, 1), lt=datetime(2200, 1, 1))]


class Publishing(BaseModel):
    """The form. Its times are those on the teacher's own clock, which is `utc_offset` minutes ahead of UTC."""

    paper: list[int] = Field([], max_length=_MOST_PAPERS)
    title: str = Field("", max_length=100)
    opens_at: Annotated[LocalTime | None, BLANK_IS_NONE] = None
    closes_at: LocalTime
    utc_offset: Annotated[Annotated[int, Field(ge=-900, le=900)] | None, BLANK_IS_NONE] = None
    minutes: Annotated[Minutes | None, BLANK_IS_NONE] = None
    entry: Literal["list", "open"] = "list"
    students: str = ""
    shuffles: bool = False
    shows_ranking: bool = False

    def moment(self, typed: datetime | None) -> float:
        """A time of the form; now, if it was left empty."""
        zone = None if self.utc_offset is None else timezone(timedelta(minutes=self.utc_offset))
        return typed.replace(tzinfo=typed.tzinfo or zone).timestamp() if typed else time.time()


def state_of(exam: Exam) -> str:
    """In a word, for the teacher."""
    if exam.is_released:
        return "已公布"
    if time.time() >= exam.closes_at:
        return "已结束"
    return "未开始" if time.time() < exam.opens_at else "进行中"


def qr_code(link: str) -> Markup:
    """As an <svg> element. Any mask can be read, and trying them all is slow for a thousand slips."""
    return Markup(segno.make_qr(link, mask=2).svg_inline(omitsize=True, light="#fff", svgclass="qr", title="二维码"))


def back_to(request: Request, exam_id: int, notice: str) -> Response:
    """An exam's own page."""
    return go_to(request, f"teacher/exams/{exam_id}", notice)


@router.get("")
def listed(request: Request, desk: AtDesk) -> Response:
    """Every exam, and the forms for the students' address and for a sheet of responses."""
    found = addresses(desk.door.host, desk.door.port)
    values: dict[str, Any] = {"exams": desk.exams.listed(), "papers": desk.papers.listed(), "addresses": found}
    return page(request, "exams.html", door=desk.door, state_of=state_of, **values)


@router.get("/new")
def new(request: Request, desk: AtDesk, paper: int = 0) -> Response:
    """The form for publishing."""
    minutes = desk.papers.get(paper).minutes if paper else None
    return page(request, "exam_new.html", papers=desk.papers.listed(), chosen=paper, minutes=minutes)


@router.post("")
def publish(request: Request, desk: AtDesk, form: Annotated[Publishing, Form()]) -> Response:
    """Freeze the papers, and give the exam its codes."""
    papers = [desk.papers.get(number) for number in dict.fromkeys(form.paper)]
    title = form.title.strip() or (papers[0].title if papers else "")
    window = form.moment(form.opens_at), form.moment(form.closes_at)
    exam = Exam(title, form.entry, *window, form.minutes, form.shuffles, form.shows_ranking)
    students = read_class_list(form.students) if form.entry == "list" else []
    return back_to(
        request, desk.exams.publish(exam, papers, students), "已发布。此后修改题库或试卷，不会影响这场考试。"
    )


@router.post("/sheet")
def upload_sheet(
    request: Request,
    desk: AtDesk,
    file: UploadFile,
    paper: Annotated[int, Form()],
    is_version_b: Ticked = False,
    anyway: Ticked = False,
) -> Response:
    """Mark an exam that was sat on paper. A row that cannot be read stops it, unless she says to go on."""
    composed = shuffled(desk.papers.get(paper)) if is_version_b else desk.papers.get(paper)
    sheet = read_sheet(content_of(file), file.filename or "作答表", [item.question for item in frozen(composed)])
    if sheet.errors and not anyway:
        raise InputError.listing(sheet.errors)
    notice = f"已判 {len(sheet.scripts)} 份。"
    notice += f"{len(sheet.absent)} 人缺考，没有计入。" if sheet.absent else ""
    notice += f"表里有 {len(sheet.errors)} 处问题，已略过。" if sheet.errors else ""
    return back_to(request, desk.exams.add_sheet(composed.title, composed, sheet.scripts), notice)


@router.post("/door")
def set_door(
    request: Request, desk: AtDesk, is_open: Annotated[bool, Form()], exam: Annotated[int, Form()] = 0
) -> Response:
    """Open or close the students' application."""
    desk.door.set_open(is_open)
    notice = "已向学生开放。如果系统询问是否允许通过防火墙，请选“允许”。" if is_open else "学生入口已关闭。"
    return back_to(request, exam, notice) if exam else go_to(request, "teacher/exams", notice)


@router.post("/address")
def set_address(
    request: Request, desk: AtDesk, address: Annotated[str, Form(max_length=200, pattern=r"^\s*[!-\"$-~]*\s*$")] = ""
) -> Response:
    """Name the address that links and QR codes carry."""
    if address := address.strip():
        address = (address if address.startswith(("http://", "https://")) else f"http://{address}").rstrip("/") + "/"
    desk.door.name_address(address)
    return go_to(request, "teacher/exams", "已保存。")


@router.get("/{exam_id}")
def overview(request: Request, desk: AtDesk, exam_id: int) -> Response:
    """How to join, who has, and what to do next. While the exam is on it shows no secret, so it can be projected."""
    now = time.time()
    held = desk.exams.get(exam_id, is_watching=True)
    stages = {it.id: it.stage(held.exam, now) for it in held.sittings}
    is_over = held.exam.is_released or now >= held.exam.closes_at
    values: dict[str, Any] = {
        "state": state_of(held.exam),
        "stages": stages,
        "counts": Counter(stages.values()),
        "answered": desk.exams.answered(exam_id),
        "marked": Marked(held.exam, held.papers, held.scripts) if is_over else None,
        "shared_with": _shares_questions_with(desk, held) if is_over and not held.exam.is_released else [],
        "suspects": _suspects(held) if is_over else [],
        "unpictured": [item.question.id for paper in held.papers for item in paper if cannot_be_shown(item.question)],
    }
    return page(request, "exam.html", held=held, exam=held.exam, door=desk.door, qr_code=qr_code, **values)


def _suspects(held: Held) -> list[tuple[int, str | int]]:
    """The paper and number of each question whose key should be looked at before results are released."""
    return [(paper, it.id) for paper in range(len(held.papers)) for it in held.analysis(paper).items if it.suspect_key]


def _shares_questions_with(desk: Desk, held: Held) -> list[str]:
    """The exams still to be sat whose keys a release of this one would give away."""
    own = {item.bank_id for paper in held.papers for item in paper}
    with desk.database.read() as connection:
        others = review.unreleased(connection).items()
    return [exam.title for exam, asked in others if exam.closes_at > time.time() and own & {it.id for it in asked}]


@router.get("/{exam_id}/codes")
def codes(request: Request, desk: AtDesk, exam_id: int) -> Response:
    """A slip for each student, to print and cut up."""
    held = desk.exams.get(exam_id, is_watching=True)
    return page(request, "exam_codes.html", held=held, exam=held.exam, address=desk.door.address, qr_code=qr_code)


@router.post("/{exam_id}/students")
def enrol(request: Request, desk: AtDesk, exam_id: int, students: Annotated[str, Form()]) -> Response:
    """Add to the class list."""
    desk.exams.enrol(exam_id, added := read_class_list(students))
    return back_to(request, exam_id, f"已添加 {len(added)} 人。")


@router.post("/{exam_id}/students/{sitting_id}/remove")
def remove(request: Request, desk: AtDesk, exam_id: int, sitting_id: int) -> Response:
    """Delete one student and their answers."""
    desk.exams.remove(exam_id, sitting_id)
    return back_to(request, exam_id, "已删除这名学生和其作答。")


@router.post("/{exam_id}/students/{sitting_id}/resume")
def let_back_in(request: Request, desk: AtDesk, exam_id: int, sitting_id: int) -> Response:
    """For one who handed in by mistake."""
    desk.exams.let_back_in(exam_id, sitting_id)
    return back_to(request, exam_id, "这名学生可以继续作答，截止时间不变。")


@router.post("/{exam_id}/open")
def open_now(request: Request, desk: AtDesk, exam_id: int) -> Response:
    """Start early."""
    desk.exams.open_now(exam_id)
    return back_to(request, exam_id, "考试已开始。")


@router.post("/{exam_id}/extend")
def extend(request: Request, desk: AtDesk, exam_id: int, minutes: Annotated[Minutes, Form()]) -> Response:
    """Give more time."""
    desk.exams.extend(exam_id, minutes)
    return back_to(request, exam_id, f"已延长 {minutes:g} 分钟。")


@router.post("/{exam_id}/close")
def close(request: Request, desk: AtDesk, exam_id: int) -> Response:
    """Collect every script now."""
    desk.exams.close(exam_id)
    return back_to(request, exam_id, "考试已结束，已保存的作答都算交卷。")


@router.post("/{exam_id}/delete")
def delete(request: Request, desk: AtDesk, exam_id: int) -> Response:
    """Erase it."""
    desk.exams.delete(exam_id)
    return go_to(request, "teacher/exams", "已删除这场考试的全部数据。")
