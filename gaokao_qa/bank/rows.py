"""The bank's tables, and a question as rows of them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import fields
from itertools import chain
from typing import Any

import orjson
import sqlalchemy as sql

from gaokao_qa.bank.shortlist import signature
from gaokao_qa.bank.traits import ESTIMATE
from gaokao_qa.questions import Question
from gaokao_qa.questions.question import Picture
from gaokao_qa.store.database import TABLES
from gaokao_qa.text import fold, squeeze

Record = dict[str, Any]  # a question's fields, with digests in place of its pictures

# What browsing filters by is kept apart from the rest, so that a search reads as little as it can.
QUESTIONS = sql.Table(
    "questions",
    TABLES,
    sql.Column("id", sql.Integer, primary_key=True),
    sql.Column("is_deleted", sql.Boolean, nullable=False),
    sql.Column("subject", sql.Text),
    sql.Column("lesson", sql.Text),
    sql.Column("type", sql.Text),
    sql.Column("source", sql.Text),
    sql.Column("difficulty", sql.Double),
    sql.Column("text", sql.Text, nullable=False),
    sql.Index("questions_by_label", "is_deleted", "subject", "lesson", "type", "source"),
)
CONTENTS = sql.Table(
    "contents",
    TABLES,
    sql.Column("id", sql.Integer, sql.ForeignKey("questions.id"), primary_key=True, autoincrement=False),
    sql.Column("signature", sql.LargeBinary, nullable=False),
    sql.Column("record", sql.Text, nullable=False),
)
PICTURES = sql.Table(
    "pictures",
    TABLES,
    sql.Column("digest", sql.Text, primary_key=True),
    sql.Column("media_type", sql.Text, nullable=False),
    sql.Column("data", sql.LargeBinary, nullable=False),
)
CHANGES = sql.Table(
    "changes",
    TABLES,
    sql.Column("id", sql.Integer, primary_key=True),
    sql.Column("token", sql.Text, nullable=False),  # random, so it tells two states apart even across a restore
    sql.Column("kind", sql.Text, nullable=False),
    sql.Column("label", sql.Text, nullable=False),
    sql.Column("made_at", sql.Text, nullable=False),
    sql.Column("questions", sql.Integer, nullable=False),
    sql.Column("is_undone", sql.Boolean, nullable=False),
)
CHANGE_ITEMS = sql.Table(  # what a change altered in a question; null for what it left alone
    "change_items",
    TABLES,
    sql.Column("change_id", sql.Integer, sql.ForeignKey("changes.id"), primary_key=True),
    sql.Column("question_id", sql.Integer, sql.ForeignKey("questions.id"), primary_key=True),
    sql.Column("was_deleted", sql.Boolean),
    sql.Column("earlier_fields", sql.Text),
)
_FIELDS = [field.name for field in fields(Question) if field.name != "id"]
_KEYS_AT_ONCE = 5000


def in_batches(keys: Iterable[Any]) -> Iterator[list[Any]]:
    """Few enough keys at a time for any database's IN."""
    listed = list(keys)
    return (listed[at : at + _KEYS_AT_ONCE] for at in range(0, len(listed), _KEYS_AT_ONCE))


def searchable(text: str) -> str:
    """Text as it is searched: without punctuation, and alike in both scripts."""
    return squeeze(fold(text))


def record_of(question: Question) -> Record:
    """A question as it is stored, without its id."""
    record = {name: getattr(question, name) for name in _FIELDS}
    stored: Record = orjson.loads(encoded(record | {"pictures": [picture.digest for picture in question.pictures]}))
    return stored


def encoded(record: Record) -> str:
    """A record as JSON."""
    return orjson.dumps(record, default=str, option=orjson.OPT_NON_STR_KEYS).decode()


def label_row(record: Record) -> dict[str, Any]:
    """A question's row of QUESTIONS."""
    labels = {name: record.get(name) for name in ("subject", "lesson", "type")} | {
        "source": record["extra"].get("source")
    }
    texts = [record["stem"], *record["options"].values(), *record["knowledge_points"], record["topic"] or ""]
    row = {name: str(label).replace("\0", "") if label else None for name, label in labels.items()}
    estimate = record["extra"].get(ESTIMATE)  # which papers are assembled by, so filters go by it too
    difficulty = estimate if isinstance(estimate, int | float) else record["difficulty"]
    return row | {"difficulty": difficulty, "text": " ".join(map(searchable, texts))}


def content_row(record: Record) -> dict[str, Any]:
    """A question's row of CONTENTS."""
    return {"signature": signature("".join([record["stem"], *record["options"].values()])), "record": encoded(record)}


def read_records(connection: sql.Connection, ids: Iterable[int]) -> dict[int, Record]:
    """The records of those of these questions that exist."""
    wanted = sql.select(CONTENTS.c.id, CONTENTS.c.record)
    rows = chain.from_iterable(connection.execute(wanted.where(CONTENTS.c.id.in_(some))) for some in in_batches(ids))
    return {number: orjson.loads(record) for number, record in rows}


def read_questions(connection: sql.Connection, ids: Sequence[int]) -> list[Question]:
    """Those of these questions that exist, in this order and with their pictures."""
    records = read_records(connection, ids)
    return questions_of(connection, [(number, records[number]) for number in ids if number in records])


def questions_of(connection: sql.Connection, numbered: Sequence[tuple[int, Record]]) -> list[Question]:
    """Records as questions with these ids, and with their pictures."""
    pictures = read_pictures(connection, {digest for _, record in numbered for digest in record["pictures"]})

    def question(number: int, stored: Record) -> Question:
        record: Record = {name: tuple(it) if isinstance(it, list) else it for name, it in stored.items()}
        record["pictures"] = tuple(pictures[digest] for digest in record["pictures"])
        return Question(id=number, **record)

    return [question(number, stored) for number, stored in numbered]


def read_pictures(connection: sql.Connection, digests: Iterable[str]) -> dict[str, Picture]:
    """Those of these pictures that are stored."""
    batches = (connection.execute(PICTURES.select().where(PICTURES.c.digest.in_(some))) for some in in_batches(digests))
    return {row.digest: Picture(row.data, row.media_type) for row in chain.from_iterable(batches)}


def write_pictures(connection: sql.Connection, questions: Iterable[Question]) -> None:
    """Store each picture that is new. One that several questions share is kept once."""
    new = {picture.digest: picture for question in questions for picture in question.pictures}
    for some in in_batches(new):
        for digest in connection.scalars(sql.select(PICTURES.c.digest).where(PICTURES.c.digest.in_(some))):
            del new[digest]
    if new:
        rows = [{"digest": digest, "media_type": it.media_type, "data": it.data} for digest, it in new.items()]
        connection.execute(PICTURES.insert(), rows)
