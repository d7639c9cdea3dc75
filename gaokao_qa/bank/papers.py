"""Composed papers, kept beside the bank. A paper names its questions by id, so it shows their latest wording."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import NamedTuple

import orjson
import sqlalchemy as sql

from gaokao_qa.bank import rows
from gaokao_qa.bank.store import Bank
from gaokao_qa.errors import Refused
from gaokao_qa.questions import Question
from gaokao_qa.store.database import TABLES, as_id

PAPERS = sql.Table(
    "papers",
    TABLES,
    sql.Column("id", sql.Integer, primary_key=True),
    sql.Column("is_deleted", sql.Boolean, nullable=False),
    sql.Column("made_at", sql.Text, nullable=False),
    sql.Column("record", sql.Text, nullable=False),
)


class Placed(NamedTuple):
    """A question of the bank, and what it is worth in one paper."""

    question: Question
    points: float


class PaperSection(NamedTuple):
    """A part of a paper, such as 单选题."""

    title: str
    items: list[Placed]


@dataclass(frozen=True)
class Composed:
    """A paper. One that has been saved has an `id`."""

    title: str
    sections: list[PaperSection] = field(default_factory=list)
    minutes: float | None = None
    id: int = 0

    @property
    def items(self) -> list[Placed]:
        """In order, across the sections."""
        return [item for section in self.sections for item in section.items]

    @property
    def points(self) -> float:
        """The full marks."""
        return sum(item.points for item in self.items)


class Listed(NamedTuple):
    """A paper without its questions. `made_at` is ISO 8601."""

    id: int
    title: str
    made_at: str
    question_ids: list[int]
    points: float


class Papers:
    """The papers of a bank."""

    def __init__(self, bank: Bank) -> None:
        self._database = bank.database

    def add(self, paper: Composed) -> int:
        """Save a paper of the bank's questions, and give its id."""
        row = {
            "is_deleted": False,
            "made_at": datetime.now(UTC).isoformat(timespec="seconds"),
            "record": _record(paper),
        }
        with self._database.write() as connection:
            number: int = connection.execute(PAPERS.insert().values(row).returning(PAPERS.c.id)).scalar_one()
            return number

    def get(self, number: int) -> Composed:
        """A paper, even a deleted one, with its questions as they now are."""
        with self._database.read() as connection:
            return _read(connection, number)

    def change(self, number: int, edit: Callable[[Composed], Composed]) -> Composed:
        """Replace a paper by `edit(paper)`, with no other change in between."""
        with self._database.write() as connection:
            edited = edit(_read(connection, number))
            connection.execute(PAPERS.update().where(PAPERS.c.id == number).values(record=_record(edited)))
            return replace(edited, id=number)

    def set_deleted(self, number: int, is_deleted: bool) -> None:
        """Take a paper off the list, or put it back."""
        with self._database.write() as connection:
            _read(connection, number)
            connection.execute(PAPERS.update().where(PAPERS.c.id == number).values(is_deleted=is_deleted))

    def listed(self, deleted: bool = False) -> list[Listed]:
        """Newest first."""
        wanted = PAPERS.select().where(PAPERS.c.is_deleted == deleted).order_by(PAPERS.c.id.desc())
        with self._database.read() as connection:
            found = connection.execute(wanted).all()
        listed = []
        for row in found:
            record = orjson.loads(row.record)
            points = dict(item for section in record["sections"] for item in section["items"])
            listed.append(Listed(row.id, record["title"], row.made_at, list(points), sum(points.values())))
        return listed


def _record(paper: Composed) -> str:
    sections = [
        {"title": section.title, "items": [[int(question.id), points] for question, points in section.items]}
        for section in paper.sections
    ]
    return rows.encoded({"title": paper.title, "minutes": paper.minutes, "sections": sections})


def _read(connection: sql.Connection, number: int) -> Composed:
    stored = connection.scalar(sql.select(PAPERS.c.record).where(PAPERS.c.id == as_id(number)))
    if stored is None:
        raise Refused(f"there is no paper {number}", "no_paper", status=404, advice="没有这份试卷。")
    record = orjson.loads(stored)
    ids = [question for section in record["sections"] for question, _ in section["items"]]
    by_id = {question.id: question for question in rows.read_questions(connection, ids)}
    sections = [
        PaperSection(section["title"], [Placed(by_id[question], points) for question, points in section["items"]])
        for section in record["sections"]
    ]
    return Composed(record["title"], sections, record["minutes"], number)
