"""What students are given to learn from once results are out: a 解析 for each question, and others like it."""

from collections.abc import Sequence
from dataclasses import replace

import sqlalchemy as sql

from gaokao_qa.answer import Answer
from gaokao_qa.bank.duplicates import unlike
from gaokao_qa.bank.finder import Finder
from gaokao_qa.bank.traits import lacks_figure
from gaokao_qa.exam import records
from gaokao_qa.exam.marking import kind_of
from gaokao_qa.exam.records import EXAMS, Item
from gaokao_qa.explain.conclusion import explain_key
from gaokao_qa.questions import Question

_PRACTICE_EACH, _CANDIDATES = 3, 12


def with_draft(item: Item, answer: Answer) -> Item:
    """A question that has no 解析 gets the engine's, if the sources bear out its key."""
    if item.question.explanation or not item.question.options or not answer.scores:
        return item
    explained = explain_key(item.question, answer)
    if not explained.analysis or not explained.analysis.is_borne_out:
        return item
    sources = [f"[{at}] {it.text}（{it.title}，{it.source.strip()}）" for at, it in enumerate(explained.evidence, 1)]
    return replace(item, drafted=[*explained.analysis.lines(), *sources])


def with_practice(items: Sequence[Item], finder: Finder, reserved: Sequence[Question]) -> list[Item]:
    """Each item with the bank's likest questions that have a key, other than the `reserved` ones and their copies."""
    alike = [[question for question, _ in finder.similar(item.question, _CANDIDATES)] for item in items]
    allowed = unreserved_ids([question for questions in alike for question in questions], reserved)
    found = []
    for item, questions in zip(items, alike, strict=True):
        usable = [it for it in questions if it.id in allowed and _can_be_practised(it, item.question)]
        found.append(replace(item, practice=usable[:_PRACTICE_EACH]))
    return found


def _can_be_practised(question: Question, asked: Question) -> bool:
    is_same_subject = not (question.subject and asked.subject) or question.subject == asked.subject
    return bool(question.answer) and is_same_subject and not lacks_figure(question) and kind_of(question) != "essay"


def unreserved_ids(questions: Sequence[Question], reserved: Sequence[Question]) -> set[str | int]:
    """The bank's ids of those questions that are none of the reserved ones, nor a rewording of one."""
    if not questions:
        return set()
    return {it.id for it in unlike(questions, reserved)} - {it.id for it in reserved}


def as_in_bank(papers: Sequence[Sequence[Item]]) -> list[Question]:
    """The questions of an exam, under the bank's ids."""
    return [replace(item.question, id=item.bank_id) for paper in papers for item in paper]


def unreleased(connection: sql.Connection) -> dict[records.Exam, list[Question]]:
    """The questions of each exam whose keys are still secret."""
    exams = records.read_exams(connection, ~EXAMS.c.is_released)
    return {exam: as_in_bank(records.read_papers(connection, exam.id)) for exam in exams}
