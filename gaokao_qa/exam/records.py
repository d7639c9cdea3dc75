"""An exam, its frozen papers and its sittings, and their tables. Times are seconds since 1970 on the server's clock."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import orjson
import sqlalchemy as sql

from gaokao_qa.bank import rows
from gaokao_qa.exam.marking import Script, points_of
from gaokao_qa.questions import Question
from gaokao_qa.store.database import TABLES

EXAMS = sql.Table(
    "exams",
    TABLES,
    sql.Column("id", sql.Integer, primary_key=True),
    sql.Column("code", sql.Text, nullable=False, unique=True),
    sql.Column("title", sql.Text, nullable=False),
    sql.Column("entry", sql.Text, nullable=False),
    sql.Column("opens_at", sql.Double, nullable=False),
    sql.Column("closes_at", sql.Double, nullable=False),
    sql.Column("minutes", sql.Double),
    sql.Column("shuffles", sql.Boolean, nullable=False),
    sql.Column("shows_ranking", sql.Boolean, nullable=False),
    sql.Column("is_released", sql.Boolean, nullable=False),
    sql.Column("origin", sql.Text, nullable=False),
    sql.Column("revision", sql.Text, nullable=False),
)
ITEMS = sql.Table(
    "exam_items",
    TABLES,
    sql.Column("exam_id", sql.Integer, sql.ForeignKey("exams.id"), primary_key=True),
    sql.Column("paper", sql.Integer, primary_key=True),
    sql.Column("place", sql.Integer, primary_key=True),
    sql.Column("record", sql.Text, nullable=False),
)
SITTINGS = sql.Table(
    "sittings",
    TABLES,
    sql.Column("id", sql.Integer, primary_key=True),
    sql.Column("exam_id", sql.Integer, sql.ForeignKey("exams.id"), nullable=False, index=True),
    sql.Column("code", sql.Text, nullable=False, unique=True),
    sql.Column("number", sql.Text, nullable=False),
    sql.Column("name", sql.Text, nullable=False),
    sql.Column("paper", sql.Integer, nullable=False),
    sql.Column("layout", sql.Text),
    sql.Column("started_at", sql.Double),
    sql.Column("handed_in_at", sql.Double),
)
RESPONSES = sql.Table(  # by the paper's own places and letters, whatever order the student saw
    "responses",
    TABLES,
    sql.Column("sitting_id", sql.Integer, sql.ForeignKey("sittings.id"), primary_key=True),
    sql.Column("place", sql.Integer, primary_key=True),
    sql.Column("text", sql.Text, nullable=False),
    sql.Column("version", sql.BigInteger, nullable=False),
    sql.Column("seconds", sql.Double),
    sql.Column("awarded", sql.Double),
)

MAX_ENTRANTS = 10_000
MAX_NAME = 40  # characters
EXAM_CODE_LENGTH, PERSONAL_CODE_LENGTH = 6, 10
_CODE_SIGNS = "23456789ABCDEFGHJKMNPQRSTUVWXYZ"  # none looks like another

Entry = Literal["list", "open", "sheet"]  # a class list, anyone with the exam's code, or sat on paper
Stage = Literal["waiting", "ready", "writing", "handed_in", "absent"]


@dataclass(frozen=True)
class Exam:
    """`origin` names these results in the bank's measurements. `revision` changes whenever the teacher changes it."""

    title: str
    entry: Entry
    opens_at: float
    closes_at: float
    minutes: float | None = None
    shuffles: bool = True
    shows_ranking: bool = False
    is_released: bool = False
    id: int = 0
    code: str = ""
    origin: str = ""
    revision: str = ""


@dataclass(frozen=True)
class Sitting:
    """One student's place in an exam. `code` is their secret, and `paper` says which parallel paper they sit."""

    id: int
    exam_id: int
    code: str
    number: str
    name: str
    paper: int
    layout: str | None  # JSON: [place, letters] for each question, in the order in which the student sees them
    started_at: float | None
    handed_in_at: float | None

    def deadline(self, exam: Exam) -> float:
        """When the time limit runs out or the exam closes, whichever is first."""
        if self.started_at is None or not exam.minutes:
            return exam.closes_at
        return min(self.started_at + 60 * exam.minutes, exam.closes_at)

    def stage(self, exam: Exam, now: float) -> Stage:
        """A script is in once its deadline has passed, so no timer is needed and a restart changes nothing."""
        is_over = exam.is_released or now >= self.deadline(exam)
        if self.started_at is None:
            if is_over:
                return "absent"
            return "waiting" if now < exam.opens_at else "ready"
        return "handed_in" if is_over or self.handed_in_at is not None else "writing"

    def seconds_taken(self, exam: Exam) -> float:
        """From starting to handing in."""
        deadline = self.deadline(exam)
        return max(min(self.handed_in_at or deadline, deadline) - (self.started_at or deadline), 0)


@dataclass(frozen=True)
class Item:
    """A question as it was published, with its number in the paper as its id."""

    question: Question
    bank_id: int
    section: str
    also_right: str = ""  # other options that earn full marks in a single choice
    is_free: bool = False  # everyone gets the points
    is_confirmed: bool = False  # the teacher has looked at the key again
    drafted: list[str] = field(default_factory=list)  # the engine's 解析, where the question has none
    practice: list[Question] = field(default_factory=list)


def code_from(number: int, length: int) -> str:
    """A code that is easy to type, from a random number of at least 64 bits."""
    base = len(_CODE_SIGNS)
    return "".join(_CODE_SIGNS[number // base**place % base] for place in range(length))


def as_code(typed: str) -> str:
    """A code in any case or width, with or without spaces and dashes."""
    return re.sub("[^0-9A-Z]", "", unicodedata.normalize("NFKC", typed[:100]).upper())


def as_name(typed: str) -> str:
    """On one line, without invisible characters."""
    return "".join(filter(str.isprintable, " ".join(typed.split())))


def item_row(item: Item, exam_id: int, paper: int) -> dict[str, Any]:
    """An item's row of ITEMS. Its pictures stay in the bank's table, from which none is ever removed."""
    practice = [[question.id, rows.record_of(question)] for question in item.practice]
    record = vars(item) | {"question": rows.record_of(item.question), "practice": practice}
    return {"exam_id": exam_id, "paper": paper, "place": int(item.question.id) - 1, "record": rows.encoded(record)}


def read_exams(connection: sql.Connection, *conditions: Any) -> list[Exam]:
    """Newest first."""
    found = connection.execute(EXAMS.select().where(*conditions).order_by(EXAMS.c.id.desc()))
    return [Exam(**row) for row in found.mappings()]


def read_papers(connection: sql.Connection, exam_id: int) -> list[list[Item]]:
    """An exam's parallel papers."""
    papers: dict[int, list[Item]] = {}
    for row in connection.execute(ITEMS.select().where(ITEMS.c.exam_id == exam_id).order_by("paper", "place")).all():
        record = orjson.loads(row.record)
        question, *practice = rows.questions_of(connection, [(row.place + 1, record["question"]), *record["practice"]])
        papers.setdefault(row.paper, []).append(Item(**record | {"question": question, "practice": practice}))
    return list(papers.values())


def count_papers(connection: sql.Connection, exam_id: int) -> int:
    """How many parallel papers an exam has."""
    return connection.execute(
        sql.select(sql.func.count()).where(ITEMS.c.exam_id == exam_id, ITEMS.c.place == 0)
    ).scalar_one()


def read_sittings(connection: sql.Connection, exam_id: int) -> list[Sitting]:
    """In the order in which they were listed or joined."""
    found = connection.execute(SITTINGS.select().where(SITTINGS.c.exam_id == exam_id).order_by(SITTINGS.c.id))
    return [Sitting(*row) for row in found]


def read_scripts(connection: sql.Connection, exam: Exam, papers: Sequence[Sequence[Item]]) -> dict[Sitting, Script]:
    """The script of each student who has started. Marks are never stored, so a corrected key re-marks everyone."""
    started = {it.id: it for it in read_sittings(connection, exam.id) if it.started_at is not None}
    responses = {it.id: [""] * len(papers[it.paper]) for it in started.values()}
    scripts = {it.id: Script(it.number, it.name, responses[it.id]) for it in started.values()}
    saved = connection.execute(RESPONSES.select().join(SITTINGS).where(SITTINGS.c.exam_id == exam.id))
    for sitting_id, place, text, _, seconds, awarded in saved:
        responses[sitting_id][place] = text
        if seconds:
            scripts[sitting_id].seconds[place] = seconds
        if awarded is not None:
            scripts[sitting_id].awarded[place] = awarded
    for sitting in started.values():
        for place, (item, text) in enumerate(zip(papers[sitting.paper], responses[sitting.id], strict=True)):
            if item.is_free or text in set(item.also_right):
                scripts[sitting.id].awarded[place] = points_of(item.question)
    return {started[sitting_id]: script for sitting_id, script in scripts.items()}
