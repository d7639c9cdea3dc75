"""A bank that lasts. Every change to it is one transaction, is recorded, and can be undone."""

import uuid
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any, Literal, NamedTuple

import orjson
import sqlalchemy as sql

from gaokao_qa.bank import rows
from gaokao_qa.bank.rows import CHANGE_ITEMS, CHANGES, CONTENTS, QUESTIONS, Record
from gaokao_qa.errors import Refused
from gaokao_qa.questions import Question
from gaokao_qa.questions.question import Picture
from gaokao_qa.store import Database
from gaokao_qa.store.database import as_id

Kind = Literal["import", "edit", "delete", "recover", "merge", "undo"]


class Change(NamedTuple):
    """One entry of the bank's history. `label` is a file's name or what was done, and `made_at` is ISO 8601."""

    id: int
    kind: Kind
    label: str
    made_at: str
    questions: int
    is_undone: bool


class Bank:
    """Questions under whole-number ids that never change and are never used again. Threads may share it."""

    def __init__(self, database: Database) -> None:
        self.database = database

    def questions(self, ids: Sequence[int] | None = None) -> list[Question]:
        """The questions with these ids, even deleted ones; or all that are not deleted, oldest first."""
        with self.database.read() as connection:
            if ids is None:
                kept = sql.select(QUESTIONS.c.id).where(~QUESTIONS.c.is_deleted).order_by(QUESTIONS.c.id)
                return rows.read_questions(connection, connection.scalars(kept).all())
            _deleted_states(connection, ids)
            return rows.read_questions(connection, ids)

    def picture(self, digest: str) -> Picture | None:
        """A question's picture."""
        with self.database.read() as connection:
            return rows.read_pictures(connection, [digest] if digest.isalnum() else []).get(digest)

    def add(self, questions: Sequence[Question], source: str = "") -> tuple[Change, list[int]]:
        """Add all of these questions or none, and give their ids. `source` stands for those that state none."""
        records = [rows.record_of(_with_origin(question, source)) for question in questions]
        with self.database.write() as connection:
            rows.write_pictures(connection, questions)
            ids: list[int] = []
            for some in rows.in_batches(records):
                adding = QUESTIONS.insert().returning(QUESTIONS.c.id, sort_by_parameter_order=True)
                new = connection.scalars(adding, [rows.label_row(it) | {"is_deleted": False} for it in some]).all()
                contents = [rows.content_row(record) | {"id": number} for number, record in zip(new, some, strict=True)]
                connection.execute(CONTENTS.insert(), contents)
                ids += new
            return _log(connection, "import", source, {}, dict.fromkeys(ids, True)), ids

    def edit(self, edits: Mapping[int, Mapping[str, Any]], label: str = "") -> Change:
        """Set some fields of some questions, as in `{7: {"answer": "B"}}`. Their other fields stay as they now are."""
        with self.database.write() as connection:
            _deleted_states(connection, edits)
            edited = [replace(it, **edits[int(it.id)]) for it in rows.read_questions(connection, list(edits))]
            rows.write_pictures(connection, edited)
            return _apply(connection, "edit", label, {int(it.id): rows.record_of(it) for it in edited}, {})

    def delete(self, ids: Iterable[int], label: str = "") -> Change:
        """Take questions out of the bank. They can still be fetched by id, and recovered."""
        with self.database.write() as connection:
            return _apply(connection, "delete", label, {}, dict.fromkeys(ids, True))

    def recover(self, ids: Iterable[int]) -> Change:
        """Bring deleted questions back."""
        with self.database.write() as connection:
            return _apply(connection, "recover", "", {}, dict.fromkeys(ids, False))

    def merge(self, groups: Iterable[Sequence[int]]) -> Change:
        """Keep the first of each group of duplicates, with whatever only the others have, and delete the others."""
        with self.database.write() as connection:
            records, deleted = dict[int, Record](), dict[int, bool]()
            for group in groups:
                _deleted_states(connection, group)
                kept, *others = rows.read_questions(connection, list(dict.fromkeys(group)))
                records[int(kept.id)] = rows.record_of(merged(kept, others))
                deleted |= {int(kept.id): False} | {int(other.id): True for other in others}
            return _apply(connection, "merge", "", records, deleted)

    def history(self, limit: int = 50) -> list[Change]:
        """The latest changes, newest first."""
        with self.database.read() as connection:
            latest = sql.select(*(CHANGES.c[name] for name in Change._fields)).order_by(CHANGES.c.id.desc())
            return [Change(*row) for row in connection.execute(latest.limit(limit))]

    def undo(self, change: int) -> Change:
        """Put back what a change altered, and only that. This is itself a change, so it too can be undone."""
        with self.database.write() as connection:
            undoing = CHANGES.update().where(CHANGES.c.id == as_id(change), ~CHANGES.c.is_undone)
            if not connection.execute(undoing.values(is_undone=True)).rowcount:
                message = f"there is no change {change} to undo, or it has been undone"
                raise Refused(message, "no_change", status=404, advice="这项操作不存在，或已经撤销。")
            items = connection.execute(CHANGE_ITEMS.select().where(CHANGE_ITEMS.c.change_id == change)).all()
            earlier = {it.question_id: orjson.loads(it.earlier_fields) for it in items if it.earlier_fields}
            fields = {at: _put_back(now, earlier[at]) for at, now in rows.read_records(connection, earlier).items()}
            deleted = {it.question_id: it.was_deleted for it in items if it.was_deleted is not None}
            return _apply(connection, "undo", str(change), fields, deleted)


def cleaned(questions: Sequence[Question], groups: Iterable[Sequence[int]]) -> list[Question]:
    """The questions, with each group of places merged into its first."""
    kept = dict(enumerate(questions))
    for first, *others in groups:
        kept[first] = merged(kept[first], [kept.pop(at) for at in others])
    return list(kept.values())


def merged(kept: Question, others: Iterable[Question]) -> Question:
    """A question with the labels that only its duplicates have.

    A key and an explanation name options by letter, so they come only from a copy with the same options in order.
    """
    for other in others:
        names = ["subject", "type", "topic", "lesson", "knowledge_points", "difficulty"]
        if other.options == kept.options and kept.answer in (None, other.answer):
            names += ["answer", "explanation"]
        lacking = {name: getattr(other, name) for name in names if getattr(kept, name) in (None, ())}
        kept = replace(kept, extra=other.extra | kept.extra, **lacking)
    return kept


def _with_origin(question: Question, source: str) -> Question:
    """The bank gives a question a new id, so the one from its file is kept beside its source."""
    origin = {"source": source, "原编号": question.id} if source and "source" not in question.extra else {}
    return replace(question, extra=origin | question.extra)


def _deleted_states(connection: sql.Connection, ids: Iterable[int]) -> dict[int, bool]:
    """Whether each question is deleted. Refuses an id that the bank never gave."""
    wanted, states = list(ids), dict[int, bool]()
    for some in rows.in_batches(number for number in wanted if as_id(number)):
        found = connection.execute(sql.select(QUESTIONS.c.id, QUESTIONS.c.is_deleted).where(QUESTIONS.c.id.in_(some)))
        states |= {row.id: row.is_deleted for row in found}
    if missing := [number for number in wanted if number not in states]:
        raise Refused(f"the bank has no question {missing[0]}", "no_question", status=404, advice="题库里没有这道题。")
    return states


def _altered(old: Record, new: Record) -> Record:
    """The old values of the fields that differ. Each entry of "extra" counts as a field, and None as its absence."""

    def differing(before: Record, after: Record) -> Record:
        return {name: before.get(name) for name in before | after if before.get(name) != after.get(name)}

    earlier = differing(old, new)
    if "extra" in earlier:
        earlier["extra"] = differing(old["extra"], new["extra"])
    return earlier


def _put_back(record: Record, earlier: Record) -> Record:
    """A record with what `_altered` gave."""
    entries = earlier.get("extra", {})
    extra = {name: it for name, it in (record["extra"] | entries).items() if it is not None or name not in entries}
    return record | earlier | {"extra": extra}


def _apply(
    connection: sql.Connection, kind: Kind, label: str, fields: Mapping[int, Record], deleted: Mapping[int, bool]
) -> Change:
    """Set fields and deleted states, and record what they were."""
    earlier_fields, labels, contents = {}, [], []
    for number, old in rows.read_records(connection, fields).items():
        if earlier := _altered(old, old | fields[number]):
            earlier_fields[number] = earlier
            labels.append(rows.label_row(old | fields[number]) | {"number": number})
            contents.append(rows.content_row(old | fields[number]) | {"number": number})
    were_deleted = {it: state for it, state in _deleted_states(connection, deleted).items() if state != deleted[it]}
    states = [{"number": number, "is_deleted": deleted[number]} for number in were_deleted]
    for table, updates in ((QUESTIONS, labels), (CONTENTS, contents), (QUESTIONS, states)):
        if updates:
            connection.execute(table.update().where(table.c.id == sql.bindparam("number")), updates)
    return _log(connection, kind, label, earlier_fields, were_deleted)


def _log(
    connection: sql.Connection, kind: Kind, label: str, fields: Mapping[int, Record], deleted: Mapping[int, bool]
) -> Change:
    ids = list(dict.fromkeys([*fields, *deleted]))
    entry: dict[str, Any] = {
        "kind": kind,
        "label": "".join(filter(str.isprintable, label)),
        "made_at": datetime.now(UTC).isoformat(timespec="seconds"),
        "questions": len(ids),
        "is_undone": False,
    }
    adding = CHANGES.insert().values(entry | {"token": uuid.uuid4().hex})
    change = connection.execute(adding.returning(CHANGES.c.id)).scalar_one()
    items = [
        {
            "change_id": change,
            "question_id": number,
            "was_deleted": deleted.get(number),
            "earlier_fields": rows.encoded(fields[number]) if number in fields else None,
        }
        for number in ids
    ]
    if items:
        connection.execute(CHANGE_ITEMS.insert(), items)
    return Change(change, **entry)
