"""Finds questions in a stored bank: by label and text, by likeness, and as duplicates of new ones."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import sqlalchemy as sql

from gaokao_qa.bank import rows
from gaokao_qa.bank.duplicates import Duplicate, copy_groups, find_duplicates
from gaokao_qa.bank.rows import CHANGES, CONTENTS, QUESTIONS
from gaokao_qa.bank.shortlist import Shortlist
from gaokao_qa.bank.similar import Match, Similarity
from gaokao_qa.bank.store import Bank
from gaokao_qa.index.corpus import Corpus
from gaokao_qa.questions import Question

LABELS = ("subject", "lesson", "type", "source")
_STATE = sql.select(CHANGES.c.token).order_by(CHANGES.c.id.desc()).limit(1)  # differs after every change
_MOST_WORDS = 20
_COMPARED_FOR_LIKENESS, _COMPARED_FOR_COPIES = 300, 5
_SHORTLISTING_PAYS = 50  # when the bank is this many times the size of what is new


@dataclass(frozen=True)
class Filter:
    """Which questions are wanted. Each of `words` must occur; of each other list, any one. "" stands for no label."""

    words: str = ""
    subject: Sequence[str] = ()
    lesson: Sequence[str] = ()
    type: Sequence[str] = ()
    source: Sequence[str] = ()
    least_difficulty: float | None = None
    most_difficulty: float | None = None
    deleted: bool = False

    def conditions(self) -> list[Any]:
        """As SQL."""
        # A search reads every text, which is quickest in the table's own order, so it must not be led to the index.
        is_deleted = sql.func.coalesce(QUESTIONS.c.is_deleted, False) if self.words else QUESTIONS.c.is_deleted
        found: list[Any] = [is_deleted == self.deleted]
        for name in LABELS:
            if wanted := [label.replace("\0", "") for label in getattr(self, name)]:
                found.append(sql.func.coalesce(QUESTIONS.c[name], "").in_(wanted))
        if self.least_difficulty is not None:
            found.append(QUESTIONS.c.difficulty >= self.least_difficulty)
        if self.most_difficulty is not None:
            found.append(QUESTIONS.c.difficulty <= self.most_difficulty)
        words = filter(None, map(rows.searchable, self.words.split()[:_MOST_WORDS]))
        return found + [QUESTIONS.c.text.contains(word, autoescape=True) for word in words]


class Found(NamedTuple):
    """One page of questions, and how many there are in all."""

    questions: list[Question]
    total: int


class Incoming(NamedTuple):
    """A question that is about to be imported, and the earlier one, in the bank or in its own file, that it is like.

    Only a copy is left out by default. One that is reworded, or whose key differs, is for the teacher to judge.
    """

    question: Question
    like: Question | None = None
    is_in_bank: bool = False
    is_copy: bool = False
    keys_differ: bool = False


class Finder:
    """Searches a bank, and keeps its signatures, counts and duplicates in memory until it changes."""

    def __init__(self, bank: Bank, corpus: Corpus | None = None) -> None:
        self._bank, self._corpus = bank, corpus
        self._kept: tuple[str | None, Shortlist] = (None, Shortlist([], []))
        self._counted: tuple[str | None, dict[str, Counter[str]]] = (None, {})
        self._compared: tuple[str | None, list[Question], list[Duplicate]] = (None, [], [])

    def browse(self, wanted: Filter, offset: int = 0, limit: int = 20) -> Found:
        """The questions that pass a filter, newest first."""
        ids = sql.select(QUESTIONS.c.id).where(*wanted.conditions())
        with self._bank.database.read() as connection:
            page = connection.scalars(ids.order_by(QUESTIONS.c.id.desc()).offset(offset).limit(limit)).all()
            is_last = len(page) < limit and bool(page or not offset)
            rest = ids.with_only_columns(sql.func.count(QUESTIONS.c.id))
            if page:  # counting goes on from where the page's search stopped
                rest = rest.where(QUESTIONS.c.id < page[-1])
            counted = 0 if is_last else connection.execute(rest).scalar_one()
            return Found(rows.read_questions(connection, page), counted + (offset + len(page) if page else 0))

    def ids(self, wanted: Filter) -> list[int]:
        """The ids of all the questions that pass a filter, oldest first."""
        with self._bank.database.read() as connection:
            return sorted(connection.scalars(sql.select(QUESTIONS.c.id).where(*wanted.conditions())))

    def counts(self) -> dict[str, Counter[str]]:
        """For each of LABELS, how many questions have each value; "" counts those without one."""
        with self._bank.database.read() as connection:
            if (state := connection.scalar(_STATE)) != (kept := self._counted)[0]:
                self._counted = kept = (state, _counts(connection))
        return {name: Counter(kept[1].get(name, ())) for name in LABELS}

    def similar(self, query: Question | int, count: int = 5) -> list[tuple[Question, Match]]:
        """The questions most like one of the bank's, given by its id, or like any other."""
        asked = self._bank.questions([query])[0] if isinstance(query, int) else query
        ids = self._shortlist().nearest(asked.text, max(_COMPARED_FOR_LIKENESS, 2 * count))
        others = self._bank.questions([number for number in ids if number != query])
        return [(others[it.at], it) for it in Similarity(others, self._corpus).nearest(asked, count)] if others else []

    def preview(self, questions: Sequence[Question]) -> list[Incoming]:
        """What importing these questions would add, and which of them the bank or the file already has."""
        shortlist = self._shortlist()
        if len(shortlist.ids) > _SHORTLISTING_PAYS * len(questions):
            near = {number for it in questions for number in shortlist.nearest(it.text, _COMPARED_FOR_COPIES)}
            held = self._bank.questions(sorted(near))
        else:
            held = self._bank.questions()
        pooled = [*held, *questions]
        pairs = [pair for pair in find_duplicates(pooled) if not pair.is_variant]
        first_copy = {at: group[0] for group in copy_groups(pooled, pairs) for at in group[1:]}
        first_alike = {pair.second: pair for pair in sorted(pairs, reverse=True)}
        found = []
        for at, question in enumerate(questions, len(held)):
            if at in first_copy:
                found.append(Incoming(question, pooled[first_copy[at]], first_copy[at] < len(held), is_copy=True))
            elif pair := first_alike.get(at):
                found.append(Incoming(question, pooled[pair.first], pair.first < len(held), False, pair.keys_differ))
            else:
                found.append(Incoming(question))
        return found

    def duplicates(self) -> tuple[list[Question], list[Duplicate]]:
        """Every question, and the pairs of near-duplicates among them."""
        with self._bank.database.read() as connection:
            state = connection.scalar(_STATE)
        if state != (compared := self._compared)[0]:
            questions = self._bank.questions()
            self._compared = compared = (state, questions, find_duplicates(questions))
        return compared[1:]

    def _shortlist(self) -> Shortlist:
        with self._bank.database.read() as connection:
            state = connection.scalar(_STATE)
            if state != (kept := self._kept)[0]:
                signed = sql.select(CONTENTS.c.id, CONTENTS.c.signature).join(QUESTIONS).where(~QUESTIONS.c.is_deleted)
                found = connection.execute(signed.order_by(CONTENTS.c.id)).all()
                self._kept = kept = (state, Shortlist([row[0] for row in found], [row[1] for row in found]))
        return kept[1]


def _counts(connection: sql.Connection) -> dict[str, Counter[str]]:
    columns = [QUESTIONS.c[name] for name in LABELS]
    counted = sql.select(sql.func.count(), *columns).where(QUESTIONS.c.is_deleted == sql.false()).group_by(*columns)
    found = {name: Counter[str]() for name in LABELS}
    for count, *labels in connection.execute(counted):
        for name, label in zip(LABELS, labels, strict=True):
            found[name][label or ""] += count
    return found
