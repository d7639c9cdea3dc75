"""After an exam: its analysis, marking by hand, correcting keys, releasing results, and what the bank learns."""

import time
import unicodedata
from dataclasses import replace
from typing import Annotated, Any

from fastapi import APIRouter, Form, Query, Request, Response

from gaokao_qa.answer import Answer
from gaokao_qa.errors import InputError, Refused
from gaokao_qa.exam import report, review
from gaokao_qa.exam.exams import Held, item_at
from gaokao_qa.exam.marking import credit
from gaokao_qa.exam.measurements import flow_back, has_flowed_back
from gaokao_qa.exam.records import Item, Sitting
from gaokao_qa.exam.results import exam_workbook
from gaokao_qa.questions import Question
from gaokao_qa.questions.formats.document import with_explanation
from gaokao_qa.web.rendering import download
from gaokao_qa.web.teacher.desk import AtDesk, Desk
from gaokao_qa.web.teacher.exams import back_to
from gaokao_qa.web.teacher.forms import Ticked
from gaokao_qa.web.teacher.replies import go_to, page

router = APIRouter(prefix="/exams/{exam_id}")
_MARKED_AT_ONCE = 200  # answers on a page


def _with_paper(desk: Desk, exam_id: int, paper: int) -> Held:
    """An exam, which must have this paper."""
    held = desk.exams.get(exam_id)
    item_at(held.papers, paper, 0)
    return held


def _opinions(desk: Desk, items: list[Item]) -> list[Answer]:
    """For the teacher's eyes. They are the engine's alone, since a reader may be slow or be paid for."""
    return list(desk.service().engine.answer_all(item.question for item in items))


@router.get("/papers/{paper}")
def analysis(request: Request, desk: AtDesk, exam_id: int, paper: int) -> Response:
    """The tables and plots of one of an exam's papers."""
    held = _with_paper(desk, exam_id, paper)
    found = held.analysis(paper, _opinions(desk, held.papers[paper]))
    values: dict[str, Any] = {"analysis": found, "tables": report.tables(found), "captions": list(report.DRAWINGS)}
    return page(request, "exam_analysis.html", held=held, exam=held.exam, paper=paper, **values)


@router.get("/papers/{paper}/plots/{number}")
def plot(desk: AtDesk, exam_id: int, paper: int, number: int) -> Response:
    """One of those plots."""
    held = _with_paper(desk, exam_id, paper)
    if not (caption := dict(enumerate(report.DRAWINGS)).get(number)):
        raise Refused("there is no such plot", "not_found", status=404)
    return Response(report.plot(held.analysis(paper), caption), media_type="image/svg+xml")


@router.get("/results.xlsx")
def workbook(desk: AtDesk, exam_id: int) -> Response:
    """Every table of every paper."""
    held = desk.exams.get(exam_id)
    opinions = [_opinions(desk, items) for items in held.papers]
    return download(exam_workbook(held, opinions), f"{held.exam.title}成绩.xlsx")


@router.get("/papers/{paper}/questions/{number}")
def question(
    request: Request, desk: AtDesk, exam_id: int, paper: int, number: int, skip: Annotated[int, Query(ge=0)] = 0
) -> Response:
    """One question: its figures, its key, and the written answers to mark."""
    held, place = desk.exams.get(exam_id), number - 1
    item = item_at(held.papers, paper, place)
    result = held.analysis(paper).items[place]
    answers = _written_answers(held, paper, place) if result.kind in ("essay", "fill_in") else []
    end = skip + _MARKED_AT_ONCE
    values: dict[str, Any] = {
        "item": item,
        "result": result,
        "opinion": _opinions(desk, [item])[0],
        "kinds": report.KINDS,
        "answers": answers[skip:end],
        "skip": skip,
        "more": end if end < len(answers) else None,
    }
    return page(request, "exam_question.html", held=held, exam=held.exam, paper=paper, **values)


def _written_answers(held: Held, paper: int, place: int) -> list[tuple[Sitting, str, float | None, float | None]]:
    """Each answer to mark, with the share that the key gives it and the points given by hand."""
    item, found = held.papers[paper][place], []
    if item.is_free:
        return []
    for sitting, script in held.handed_in(paper).items():
        text = script.responses[place]
        if text.strip() or held.exam.entry == "sheet":  # a sheet's essays are on paper
            found.append((sitting, text, credit(item.question, text), script.awarded.get(place)))
    return found


@router.post("/papers/{paper}/questions/{number}/key")
def correct(
    request: Request,
    desk: AtDesk,
    exam_id: int,
    paper: int,
    number: int,
    key: Annotated[str, Form(max_length=10_000)] = "",
    explanation: Annotated[str, Form(max_length=20_000)] = "",
    is_free: Ticked = False,
    in_bank: Ticked = False,
) -> Response:
    """Correct or confirm a key, which re-marks everyone."""
    before = item_at(desk.exams.get(exam_id).papers, paper, number - 1).question
    item = desk.exams.correct(exam_id, paper, number - 1, key, explanation.replace("\r\n", "\n"), is_free)
    notice = "已保存，所有人的成绩已重新计算。"
    if in_bank and item.question != before:
        notice += _correct_in_bank(desk, item, before)
    if (held := desk.exams.get(exam_id)).exam.is_released:
        desk.exams.annotate(exam_id, _drafted(desk, held))
    _keep_bank_current(desk, held)
    return go_to(request, f"teacher/exams/{exam_id}/papers/{paper}/questions/{number}", notice)


def _correct_in_bank(desk: Desk, item: Item, before: Question) -> str:
    """Make the same correction in the bank if its question is still the exam's, and say whether it was."""
    [stored], after = desk.bank.questions([item.bank_id]), item.question
    if stored.text != before.text:
        return "题库里这道题的文字或选项顺序与本卷不同，请到题库里更正。"
    changes: dict[str, Any] = {"answer": after.answer} if after.answer != before.answer else {}
    if after.explanation != before.explanation:
        changes |= {"explanation": after.explanation, "pictures": with_explanation(stored, after.explanation).pictures}
    desk.bank.edit({item.bank_id: changes}, "考试中更正答案")
    return "题库也已更正。"


@router.post("/papers/{paper}/questions/{number}/marks")
def award(
    request: Request,
    desk: AtDesk,
    exam_id: int,
    paper: int,
    number: int,
    sitting: Annotated[list[int], Form()],
    points: Annotated[list[str], Form()],
    skip: Annotated[int, Form(ge=0)] = 0,
) -> Response:
    """Give points by hand. An empty box leaves an answer unmarked, or to the key."""
    try:
        given = [float(unicodedata.normalize("NFKC", it)) if it.strip() else None for it in points]
        marks = dict(zip(sitting, given, strict=True))
    except ValueError:
        raise InputError("points must be numbers", "bad_points", advice="得分请填数字。") from None
    desk.exams.award(exam_id, paper, number - 1, marks)
    _keep_bank_current(desk, desk.exams.get(exam_id))
    return go_to(request, f"teacher/exams/{exam_id}/papers/{paper}/questions/{number}?skip={skip}", "得分已保存。")


@router.post("/release")
def release(request: Request, desk: AtDesk, exam_id: int) -> Response:
    """Show students their results. A question in any saved paper may yet be examined, so it is no practice."""
    held = desk.exams.get(exam_id)
    if time.time() >= held.exam.closes_at:
        with desk.database.read() as connection:
            reserved = [it for asked in review.unreleased(connection).values() for it in asked]
        reserved += desk.bank.questions(list({it for paper in desk.papers.listed() for it in paper.question_ids}))
        desk.exams.annotate(exam_id, [review.with_practice(it, desk.finder, reserved) for it in _drafted(desk, held)])
    desk.exams.set_released(exam_id, True)
    measured = flow_back(desk.exams.get(exam_id), desk.bank)
    return back_to(request, exam_id, f"成绩已公布。{measured} 道题的实测难度和用时已写回题库。")


@router.post("/withdraw")
def withdraw(request: Request, desk: AtDesk, exam_id: int) -> Response:
    """Hide the results again."""
    desk.exams.set_released(exam_id, False)
    return back_to(request, exam_id, "已撤回，学生暂时看不到成绩和答案。")


@router.post("/flow-back")
def update_bank(request: Request, desk: AtDesk, exam_id: int) -> Response:
    """Update the bank without releasing."""
    measured = flow_back(desk.exams.get(exam_id), desk.bank)
    notice = f"{measured} 道题的实测难度和用时已写回题库。答案待复核、还没批完或题库里改动过的题不写回。"
    return back_to(request, exam_id, notice)


def _drafted(desk: Desk, held: Held) -> list[list[Item]]:
    """Each item with a new 解析 from the engine. Students read these, so the teacher's notes are not searched."""
    papers = []
    for items in held.papers:
        answers = desk.public.engine.answer_all(item.question for item in items)
        undrafted = (replace(item, drafted=[]) for item in items)
        papers.append(list(map(review.with_draft, undrafted, answers)))
    return papers


def _keep_bank_current(desk: Desk, held: Held) -> None:
    if held.exam.is_released or has_flowed_back(held.exam, desk.bank):
        flow_back(held, desk.bank)
