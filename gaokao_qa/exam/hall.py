"""What a student does: join, start, save answers and hand in. Many students' requests share a few statements."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from hashlib import sha256
from itertools import groupby
from random import Random
from string import ascii_uppercase
from typing import Any, NamedTuple

import orjson
import sqlalchemy as sql
from sqlalchemy.dialects import postgresql, sqlite

from gaokao_qa.bank.shuffle import option_order, question_order
from gaokao_qa.errors import InputError, Refused
from gaokao_qa.exam import records
from gaokao_qa.exam.records import EXAMS, RESPONSES, SITTINGS, Exam, Item, Sitting
from gaokao_qa.exam.sheet import Student

GRACE_SECONDS = 3  # for an answer that was given in time and is still on its way
MAX_RESPONSE_CHARACTERS = 10_000

# Built once, since building a statement takes longer than running it.
_WITH_EXAM = sql.select(SITTINGS, EXAMS).join_from(SITTINGS, EXAMS)
_FIND = _WITH_EXAM.where(SITTINGS.c.code == sql.bindparam("code"))
_LOCK = (
    _WITH_EXAM.where(SITTINGS.c.code.in_(sql.bindparam("codes"))).order_by(SITTINGS.c.code).with_for_update(of=SITTINGS)
)
_UPDATE = SITTINGS.update().where(SITTINGS.c.id == sql.bindparam("sitting"))
_KEEP_NEWER = {
    name: insert.on_conflict_do_update(
        index_elements=["sitting_id", "place"],
        set_={column: insert.excluded[column] for column in ("text", "version", "seconds")},
        where=insert.excluded.version >= RESPONSES.c.version,
    )
    for name, insert in (("sqlite", sqlite.insert(RESPONSES)), ("postgresql", postgresql.insert(RESPONSES)))
}


class Response(NamedTuple):
    """An answer by the place and letters that the student sees.

    `version` grows each time they change it, so a request that arrives late cannot undo a newer one.
    """

    at: int
    text: str
    version: int
    seconds: float = 0  # spent on the question so far


class Joining(NamedTuple):
    """Entering a contest by its code. The same random `ticket` gives the same entry, so a retry is safe."""

    code: str
    now: float
    student: Student
    ticket: str


class Starting(NamedTuple):
    """Starting one's clock, which also fixes the order in which one sees these items. A second time changes nothing."""

    code: str
    now: float
    items: Sequence[Item]


class Saving(NamedTuple):
    """Some answers, which are kept all or none."""

    code: str
    now: float
    responses: Sequence[Response]
    hand_in: bool = False


Request = Joining | Starting | Saving
Outcome = str | float | InputError  # a personal code for joining, else the student's deadline; or why it was refused


def carry_out(connection: sql.Connection, requests: Sequence[Request]) -> list[Outcome]:
    """An outcome for each. Exams are locked before sittings, each by code, so that no two processes deadlock."""
    outcomes: dict[int, Outcome] = {}
    for at, request in sorted(enumerate(requests), key=lambda pair: pair[1].code):
        if isinstance(request, Joining):
            outcomes[at] = _or_refusal(_join, connection, request)
    sittings = _Sittings(connection, [request.code for request in requests])
    for at, request in enumerate(requests):
        if not isinstance(request, Joining):
            outcomes[at] = _or_refusal(sittings.start if isinstance(request, Starting) else sittings.save, request)
    sittings.write(connection)
    return [outcomes[at] for at in range(len(requests))]


def _or_refusal(step: Callable[..., Outcome], *arguments: object) -> Outcome:
    try:
        return step(*arguments)
    except InputError as refusal:
        return refusal


class _Sittings:
    """Some sittings, locked, and the changes to them that are yet to be written."""

    def __init__(self, connection: sql.Connection, codes: Sequence[str]) -> None:
        found = map(_sitting_in, connection.execute(_LOCK, {"codes": codes}))
        self._by_code = {sitting.code: (sitting, exam) for sitting, exam in found}
        self._changed: dict[int, Sitting] = {}
        self._responses: list[dict[str, object]] = []

    def start(self, request: Starting) -> float:
        sitting, exam = self._find(request.code)
        if sitting.stage(exam, request.now) == "ready":
            layout = orjson.dumps(_layout(request.items, Random() if exam.shuffles else None)).decode()
            self._change(sitting := replace(sitting, started_at=request.now, layout=layout), exam)
        return sitting.deadline(exam)

    def save(self, request: Saving) -> float:
        sitting, exam = self._find(request.code)
        if sitting.stage(exam, request.now - GRACE_SECONDS) != "writing":
            raise Refused("this script is not being written", "not_writing", status=409, advice="现在不能作答。")
        layout = orjson.loads(sitting.layout or "[]")
        self._responses += [_row(sitting, layout, response) for response in request.responses]
        if request.hand_in:
            self._change(replace(sitting, handed_in_at=request.now), exam)
        return sitting.deadline(exam)

    def write(self, connection: sql.Connection) -> None:
        if self._responses:
            connection.execute(_KEEP_NEWER[connection.dialect.name], self._responses)
        if changes := [
            {"sitting": it.id, "layout": it.layout, "started_at": it.started_at, "handed_in_at": it.handed_in_at}
            for it in self._changed.values()
        ]:
            connection.execute(_UPDATE, changes)

    def _find(self, code: str) -> tuple[Sitting, Exam]:
        return self._by_code.get(code) or _sitting_in(None)

    def _change(self, sitting: Sitting, exam: Exam) -> None:
        self._by_code[sitting.code], self._changed[sitting.id] = (sitting, exam), sitting


def find_exam(connection: sql.Connection, code: str) -> Exam:
    """The exam that has this join code."""
    if found := records.read_exams(connection, EXAMS.c.code == code):
        return found[0]
    raise Refused("no exam has this code", "no_exam", status=404, advice="没有这个考试码，请核对后再试。")


def find_sitting(connection: sql.Connection, code: str) -> tuple[Sitting, Exam]:
    """The sitting that has this personal code, and its exam."""
    return _sitting_in(connection.execute(_FIND, {"code": code}).first())


def _sitting_in(row: Sequence[Any] | None) -> tuple[Sitting, Exam]:
    if row is None:
        raise Refused("no student has this code", "no_sitting", status=401, advice="个人码不对，请核对后再试。")
    own = len(SITTINGS.c)
    return Sitting(*row[:own]), Exam(**dict(zip(EXAMS.c.keys(), row[own:], strict=True)))


def _join(connection: sql.Connection, request: Joining) -> str:
    connection.execute(sql.select(EXAMS.c.id).where(EXAMS.c.code == request.code).with_for_update(key_share=True))
    exam, (number, name) = find_exam(connection, request.code), map(records.as_name, request.student)
    if exam.entry != "open":
        raise Refused("this exam has a class list", "needs_code", status=403, advice="这场考试要用老师发的个人码进入。")
    digest = sha256(orjson.dumps([exam.origin, request.ticket, number, name])).digest()
    code = records.code_from(int.from_bytes(digest), records.PERSONAL_CODE_LENGTH)
    if connection.execute(_FIND, {"code": code}).first():
        return code
    if request.now >= exam.closes_at or exam.is_released:
        raise Refused("the exam has closed", "closed", status=409, advice="这场考试已经结束。")
    if not name:
        raise InputError("a name is needed", "no_name", advice="请填写姓名。")
    counts = sql.select(sql.func.count(), sql.func.count().filter(SITTINGS.c.number == number))
    entrants, alike = connection.execute(counts.where(SITTINGS.c.exam_id == exam.id)).one()
    if number and alike:
        advice = "这个学号已经报过名。请用当时得到的个人码进入；忘了可以问老师。"
        raise Refused("this number has entered already", "number_taken", status=409, advice=advice)
    if entrants >= records.MAX_ENTRANTS:
        raise Refused("the exam is full", "full", status=409, advice="报名人数已满。")
    paper = entrants % records.count_papers(connection, exam.id)
    connection.execute(
        SITTINGS.insert(), {"exam_id": exam.id, "code": code, "number": number, "name": name, "paper": paper}
    )
    return code


def _layout(items: Sequence[Item], random: Random | None) -> list[tuple[int, str]]:
    layout = []
    for _, section in groupby(items, lambda item: item.section):
        questions = [item.question for item in section]
        for at in question_order(questions, random) if random else range(len(questions)):
            letters = option_order(questions[at], random) if random else questions[at].options
            layout.append((int(questions[at].id) - 1, "".join(letters)))
    return layout


def _row(sitting: Sitting, layout: Sequence[tuple[int, str]], response: Response) -> dict[str, object]:
    if not 0 <= response.at < len(layout):
        raise InputError(f"the paper has no question {response.at + 1}", "no_question", advice="试卷里没有这道题。")
    (place, letters), text = layout[response.at], response.text.replace("\0", "")
    if letters:
        own_letter = dict(zip(ascii_uppercase, letters, strict=False))
        if not set(text) <= set(own_letter):
            raise InputError(f"question {response.at + 1} has no such option", "no_option", advice="没有这个选项。")
        text = "".join(sorted({own_letter[shown] for shown in text}))
    return {
        "sitting_id": sitting.id,
        "place": place,
        "text": text,
        "version": response.version,
        "seconds": response.seconds,
    }


def saved(connection: sql.Connection, sitting: Sitting) -> list[Response]:
    """What a student has answered so far, as they saw it."""
    rows = {
        row.place: row for row in connection.execute(RESPONSES.select().where(RESPONSES.c.sitting_id == sitting.id))
    }
    found = []
    for at, (place, letters) in enumerate(orjson.loads(sitting.layout or "[]")):
        if row := rows.get(place):
            shown = "".join(shown for shown, own in zip(ascii_uppercase, letters, strict=False) if own in row.text)
            found.append(Response(at, shown if letters else row.text, row.version, row.seconds))
    return found
