"""All that a student is ever sent. Each field is named here, so a new field of a question cannot leak."""

import threading
import time
from base64 import b64encode
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any, TypeVar

import orjson
import sqlalchemy as sql

from gaokao_qa.exam import hall, records, review
from gaokao_qa.exam.marking import Script, blanks_in, earned, kind_of, points_of
from gaokao_qa.exam.records import EXAMS, Exam, Item, Sitting
from gaokao_qa.exam.statistics import ranks
from gaokao_qa.questions import Question
from gaokao_qa.questions.formats.document import FIGURE
from gaokao_qa.questions.passages import stem_alone
from gaokao_qa.store import Database

View = dict[str, Any]
Kept = TypeVar("Kept")
_RANKED = 100  # places that a ranking shows
_MOST_KEPT = 64
_PICTURE_TYPES = ("image/png", "image/jpeg", "image/gif")


class Views:
    """Keeps what is the same for a whole exam until its revision changes, in any process. Threads may share it."""

    def __init__(self, database: Database) -> None:
        self._database, self._lock = database, threading.RLock()
        self._kept: dict[Hashable, Any] = {}

    def exam(self, code: str) -> View:
        """What anyone who has an exam's join code may know."""
        with self._database.read() as connection:
            return _about(hall.find_exam(connection, code))

    def items(self, code: str) -> list[Item]:
        """The paper that a student sits, with its keys. It is not for sending."""
        with self._database.read() as connection:
            sitting, exam = hall.find_sitting(connection, code)
            return self._papers(connection, exam)[sitting.paper]

    def sitting(self, code: str) -> View:
        """The questions only while the student is writing, and marks and keys only once they are released."""
        with self._database.read() as connection:
            sitting, exam = hall.find_sitting(connection, code)
            stage, items = sitting.stage(exam, time.time()), self._papers(connection, exam)[sitting.paper]
            view = _about(exam) | {"stage": stage, "name": sitting.name, "number": sitting.number}
            view |= {"count": len(items), "full_marks": sum(points_of(item.question) for item in items)}
            if stage == "writing":
                asked = self._keep(("asked", exam.revision, sitting.paper), lambda: list(map(_asked, items)))
                view["questions"] = [
                    _arranged(asked[at], letters) for at, letters in orjson.loads(sitting.layout or "")
                ]
                view["responses"] = [response._asdict() for response in hall.saved(connection, sitting)]
                view["deadline"] = sitting.deadline(exam)
            elif stage == "handed_in" and exam.is_released:
                view |= self._results(connection, exam, sitting)
            return view

    def _results(self, connection: sql.Connection, exam: Exam, sitting: Sitting) -> View:
        papers = self._papers(connection, exam)
        marked = self._keep(
            ("marked", exam.revision), lambda: Marked(exam, papers, records.read_scripts(connection, exam, papers))
        )
        allowed, script = self._practice_allowed(connection, exam), marked.scripts[sitting]
        questions = []
        for item, text, points in zip(papers[sitting.paper], script.responses, marked.points[sitting], strict=True):
            is_missed = points is not None and points < points_of(item.question)
            practice = [_answered(it) for it in item.practice if is_missed and it.id in allowed]
            notes = {"also_right": item.also_right, "is_free": item.is_free, "drafted": item.drafted}
            questions.append(
                _answered(item.question) | notes | {"response": text, "earned": points, "practice": practice}
            )
        results = {"stage": "results", "score": marked.scores[sitting], "questions": questions}
        if exam.shows_ranking:
            results |= {"rank": marked.ranks[sitting], "entrants": len(marked.ranks), "ranking": marked.ranking}
        return results

    def _practice_allowed(self, connection: sql.Connection, exam: Exam) -> set[str | int]:
        """Checked on each request, since an exam that is published later may use a question that was practice."""
        secret = tuple(connection.scalars(sql.select(EXAMS.c.revision).where(~EXAMS.c.is_released).order_by("id")))

        def allowed() -> set[str | int]:
            practice = [it for paper in self._papers(connection, exam) for item in paper for it in item.practice]
            return review.unreserved_ids(practice, [it for own in review.unreleased(connection).values() for it in own])

        return self._keep(("practice", exam.revision, secret), allowed)

    def _papers(self, connection: sql.Connection, exam: Exam) -> list[list[Item]]:
        return self._keep(("papers", exam.revision), lambda: records.read_papers(connection, exam.id))

    def _keep(self, key: Hashable, make: Callable[[], Kept]) -> Kept:
        """Made once, however many students ask at the same moment."""
        kept: Kept | None = self._kept.get(key)
        if kept is None:
            with self._lock:
                if len(self._kept) >= _MOST_KEPT:
                    self._kept.clear()
                kept = self._kept[key] = self._kept[key] if key in self._kept else make()
        return kept


class Marked:
    """Every script of an exam, marked and ranked across its parallel papers."""

    def __init__(self, exam: Exam, papers: Sequence[Sequence[Item]], scripts: dict[Sitting, Script]) -> None:
        questions = [[item.question for item in paper] for paper in papers]
        self.scripts = scripts
        self.points = {it: earned(questions[it.paper], script) for it, script in scripts.items()}
        self.scores = {it: round(sum(filter(None, points)), 4) for it, points in self.points.items()}
        self.ranks = dict(zip(scripts, ranks(list(self.scores.values())), strict=True))
        self.best_first = sorted(scripts, key=lambda it: (self.ranks[it], it.seconds_taken(exam)))
        self.unmarked = sum(None in points for points in self.points.values())
        self.ranking = [
            {
                "rank": self.ranks[it],
                "name": it.name,
                "score": self.scores[it],
                "seconds": round(it.seconds_taken(exam)),
            }
            for it in self.best_first[:_RANKED]
        ]


def _about(exam: Exam) -> View:
    return {name: getattr(exam, name) for name in ("title", "entry", "opens_at", "closes_at", "minutes", "shuffles")}


def _asked(item: Item) -> View:
    return _shown(item.question, _pictures(item.question)) | {"section": item.section}


def _arranged(asked: View, letters: str) -> View:
    """With the options as a list, which does not say what their letters were."""
    return asked | {"options": [asked["options"][letter] for letter in letters]}


def _answered(question: Question) -> View:
    pictures = _pictures(question)
    shown = _arranged(_shown(question, pictures), "".join(question.options))
    return shown | {
        "key": question.answer,
        "explanation": question.explanation and _parts(question.explanation, pictures),
    }


def _shown(question: Question, pictures: Iterator[str | None]) -> View:
    kind, stem = kind_of(question), _parts(stem_alone(question), pictures)
    options = {letter: _parts(text, pictures) for letter, text in question.options.items()}
    blanks = blanks_in(question) if kind == "fill_in" else 0
    return {"kind": kind, "points": points_of(question), "stem": stem, "options": options, "blanks": blanks}


def cannot_be_shown(question: Question) -> bool:
    """Whether it needs a picture that the bank lacks, or that a phone cannot show."""
    pictures = list(_pictures(question))[: question.text.count(FIGURE)]
    return not all(pictures) or len(pictures) < max(question.text.count(FIGURE), question.needs_figure)


def _pictures(question: Question) -> Iterator[str | None]:
    """As part of the paper, so that they need no route and stay in sight without a connection."""
    for it in question.pictures:
        is_shown = it.data and it.media_type in _PICTURE_TYPES
        yield f"data:{it.media_type};base64,{b64encode(it.data).decode()}" if is_shown else None


def _parts(text: str, pictures: Iterator[str | None]) -> list[str | View]:
    """The text, with the next picture in the place of each [图]."""
    first, *others = text.split(FIGURE)
    parts: list[str | View] = [first]
    for rest in others:
        parts += [{"picture": picture} if (picture := next(pictures, None)) else FIGURE, rest]
    return parts
