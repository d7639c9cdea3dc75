"""Puts what an exam measured back into the bank, where the next assembly reads it.

Each exam's figures for a question are one row, and the bank's fields are worked out afresh from all the rows.
So an exam that is sent twice, as after a re-marking, replaces its own figures and is not counted again.
"""

from collections.abc import Sequence
from statistics import fmean
from typing import Any, NamedTuple

import sqlalchemy as sql

from gaokao_qa.bank.difficulty import ASSUMED_RESPONSES, PRIOR_RESPONSES
from gaokao_qa.bank.rows import QUESTIONS
from gaokao_qa.bank.store import Bank
from gaokao_qa.bank.traits import ESTIMATE, difficulty_of, number_in
from gaokao_qa.exam.analysis import analyse_scripts
from gaokao_qa.exam.exams import Held
from gaokao_qa.exam.records import Exam
from gaokao_qa.questions import Question
from gaokao_qa.store.database import TABLES

MEASUREMENTS = sql.Table(
    "measurements",
    TABLES,
    sql.Column("question_id", sql.Integer, sql.ForeignKey("questions.id"), primary_key=True),
    sql.Column("origin", sql.Text, primary_key=True),
    sql.Column("students", sql.Double, nullable=False),
    sql.Column("score_rate", sql.Double),
    sql.Column("minutes", sql.Double),
    sql.Column("difficulty", sql.Double),
    sql.Column("hardest", sql.Double),
)
# The origin of what the bank itself said. Only that row has a difficulty, and the top of its scale.
_BEFORE_ANY_EXAM = ""
_FIELDS = ("correct_rate", "responses", "minutes", ESTIMATE)


class _Figures(NamedTuple):
    students: float
    score_rate: float | None
    minutes: float | None
    difficulty: float | None = None
    hardest: float | None = None


def flow_back(held: Held, bank: Bank) -> int:
    """Update the bank from the scripts that are in, and give the number of questions that they measured."""
    ids = sorted({item.bank_id for paper in held.papers for item in paper})
    current = dict(zip(ids, bank.questions(ids), strict=True))
    measured, origin = _measure(held, current), held.exam.origin
    with bank.database.write() as connection:
        connection.execute(MEASUREMENTS.delete().where(MEASUREMENTS.c.origin.startswith(origin)))
        hardest = connection.scalar(sql.select(sql.func.max(QUESTIONS.c.difficulty)).where(~QUESTIONS.c.is_deleted))
        stored: dict[int, dict[str, _Figures]] = {number: {} for number in ids}
        for number, source, *figures in connection.execute(
            MEASUREMENTS.select().where(MEASUREMENTS.c.question_id.in_(ids))
        ):
            stored[number][source] = _Figures(*figures)
        for (number, paper), own in measured.items():
            new = {} if stored[number] else {_BEFORE_ANY_EXAM: _as_stated(current[number], hardest or 1)}
            new[f"{origin}/{paper}"] = own
            stored[number] |= new
            added = [it._asdict() | {"question_id": number, "origin": source} for source, it in new.items()]
            connection.execute(MEASUREMENTS.insert(), added)
    extras = {number: _pooled(current[number], own) for number, own in stored.items() if own}
    if edits := {number: {"extra": extra} for number, extra in extras.items() if extra != current[number].extra}:
        bank.edit(edits, f"考试实测：{held.exam.title}")
    return len({number for number, _ in measured})


def has_flowed_back(exam: Exam, bank: Bank) -> bool:
    """Whether the bank has figures from this exam."""
    with bank.database.read() as connection:
        own = MEASUREMENTS.select().where(MEASUREMENTS.c.origin.startswith(exam.origin))
        return connection.execute(own.limit(1)).first() is not None


def _measure(held: Held, current: dict[int, Question]) -> dict[tuple[int, int], _Figures]:
    """By question and paper. A doubtful key, a half-marked question and a blank script would each mislead."""
    measured = {}
    for paper, items in enumerate(held.papers):
        scripts = [it for it in held.handed_in(paper).values() if any(it.responses) or held.exam.entry == "sheet"]
        for item, result in zip(items, analyse_scripts([it.question for it in items], scripts).items, strict=True):
            is_same = _substance(item.question) == _substance(current[item.bank_id])
            is_doubtful = item.is_free or item.also_right or (result.suspect_key and not item.is_confirmed)
            if is_same and not is_doubtful and not result.unmarked and result.score_rate is not None:
                minutes = result.seconds / 60 if result.seconds else None
                measured[item.bank_id, paper] = _Figures(len(scripts), result.score_rate, minutes)
    return measured


def _substance(question: Question) -> object:
    """What is asked and what is right, whatever the options' order."""
    options = {(text, letter in (question.answer or "")) for letter, text in question.options.items()}
    return question.stem, options or question.answer


def _as_stated(question: Question, hardest: float) -> _Figures:
    """A bank may grade difficulty from 1 to 5, say, and measurements then keep to that scale."""
    rate = number_in(question, "correct_rate")
    students = 0 if rate is None else number_in(question, "responses") or ASSUMED_RESPONSES
    top = 1 if ESTIMATE in question.extra else max(hardest, 1)
    return _Figures(students, rate, number_in(question, "minutes"), difficulty_of(question), top)


def _pooled(question: Question, figures: dict[str, _Figures]) -> dict[str, Any]:
    """A question's other fields, with means over all its students. What the bank said counts as a few more."""
    before, exams = figures[_BEFORE_ANY_EXAM], [it for origin, it in figures.items() if origin != _BEFORE_ANY_EXAM]
    students = sum(it.students for it in figures.values())
    rate = _mean([(it.score_rate, it.students) for it in figures.values()])
    minutes = _mean([(before.minutes, PRIOR_RESPONSES), *((it.minutes, it.students) for it in exams)])
    observed = None if rate is None else (1 - rate) * (before.hardest or 1)
    difficulty = _mean([(before.difficulty, PRIOR_RESPONSES), (observed, students)])
    pooled = zip(_FIELDS, (rate, int(students) or None, minutes, difficulty), strict=True)
    kept = {name: value for name, value in question.extra.items() if name not in _FIELDS}
    return kept | {name: round(value, 3) for name, value in pooled if value is not None}


def _mean(weighted: Sequence[tuple[float | None, float]]) -> float | None:
    known = [(value, weight) for value, weight in weighted if value is not None and weight]
    return fmean([value for value, _ in known], [weight for _, weight in known]) if known else None
