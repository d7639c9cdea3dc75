"""What the teacher does with an exam: publish it, keep its time, correct and mark it, release it and delete it."""

import math
import secrets
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from hashlib import sha256
from typing import Any

import orjson
import sqlalchemy as sql

from gaokao_qa.answer import Answer
from gaokao_qa.bank.papers import Composed
from gaokao_qa.errors import InputError, Refused
from gaokao_qa.exam import records
from gaokao_qa.exam.analysis import Analysis, analyse_scripts
from gaokao_qa.exam.marking import Script, kind_of, points_of
from gaokao_qa.exam.records import EXAMS, ITEMS, RESPONSES, SITTINGS, Exam, Item, Sitting
from gaokao_qa.exam.sheet import Student
from gaokao_qa.questions.formats.document import with_explanation
from gaokao_qa.questions.values import truth_of
from gaokao_qa.store import Database
from gaokao_qa.store.database import as_id

MAX_QUESTIONS = 500
_TYPES = {"true_false": "判断题", "fill_in": "填空题", "essay": "主观题"}


@dataclass(frozen=True)
class Held:
    """Everything about an exam at one moment. `scripts` holds those that have been started."""

    exam: Exam
    papers: list[list[Item]]
    sittings: list[Sitting]
    scripts: dict[Sitting, Script]

    def handed_in(self, paper: int) -> dict[Sitting, Script]:
        """The finished scripts of one of the papers."""
        now, scripts = time.time(), self.scripts.items()
        return {it: script for it, script in scripts if it.paper == paper and it.stage(self.exam, now) == "handed_in"}

    def analysis(self, paper: int = 0, answers: Sequence[Answer] = ()) -> Analysis:
        """Of those scripts. A key that the teacher has looked at again is no longer suspect."""
        items = self.papers[paper]
        analysis = analyse_scripts([it.question for it in items], list(self.handed_in(paper).values()), answers)
        for item, result in zip(items, analysis.items, strict=True):
            result.suspect_key = None if item.is_confirmed else result.suspect_key
        return analysis


def frozen(paper: Composed) -> list[Item]:
    """A paper's questions, numbered from 1. Each is given its kind, so that a corrected key cannot change that."""
    items: list[Item] = []
    for section in paper.sections:
        for question, points in section.items:
            kind, extra = kind_of(question), question.extra | {"points": points}
            fixed = replace(question, id=len(items) + 1, extra=extra, multi_select=kind == "multi")
            items.append(Item(replace(fixed, type=_TYPES.get(kind, question.type)), int(question.id), section.title))
    if not 0 < len(items) <= MAX_QUESTIONS:
        advice = f"试卷《{paper.title}》要有 1 至 {MAX_QUESTIONS} 道题。"
        raise InputError(f"a paper needs 1 to {MAX_QUESTIONS} questions", "paper_size", advice=advice)
    if unkeyed := [str(it.question.id) for it in items if it.question.options and not it.question.answer]:
        advice = f"试卷《{paper.title}》的第 {'、'.join(unkeyed[:10])} 题没有答案。请先在题库里补上。"
        raise InputError(f"no key for question {', '.join(unkeyed[:10])}", "no_key", advice=advice)
    return items


class Exams:
    """The exams of a database. Threads may share it."""

    def __init__(self, database: Database) -> None:
        self.database = database

    def listed(self) -> list[tuple[Exam, int]]:
        """Newest first, each with the number of students who have started."""
        started = sql.select(SITTINGS.c.exam_id, sql.func.count(SITTINGS.c.started_at)).group_by(SITTINGS.c.exam_id)
        with self.database.read() as connection:
            counts = dict(connection.execute(started).all())
            return [(exam, counts.get(exam.id, 0)) for exam in records.read_exams(connection)]

    def get(self, exam_id: int, *, is_watching: bool = False) -> Held:
        """An exam with its papers and scripts. One who `is_watching` gets no scripts until it has closed."""
        with self.database.read() as connection:
            exam, papers = _exam(connection, exam_id), records.read_papers(connection, exam_id)
            is_skipped = is_watching and time.time() < exam.closes_at
            scripts = {} if is_skipped else records.read_scripts(connection, exam, papers)
            return Held(exam, papers, records.read_sittings(connection, exam_id), scripts)

    def answered(self, exam_id: int) -> dict[int, int]:
        """How many questions each sitting has answered, by its id."""
        counted = sql.select(SITTINGS.c.id, sql.func.count()).join(RESPONSES).group_by(SITTINGS.c.id)
        with self.database.read() as connection:
            return dict(connection.execute(counted.where(SITTINGS.c.exam_id == exam_id, RESPONSES.c.text != "")).all())

    def publish(self, exam: Exam, papers: Sequence[Composed], students: Sequence[Student] = ()) -> int:
        """Freeze one paper, or several parallel ones that are dealt out in turn, and give the exam's id."""
        if exam.closes_at <= max(exam.opens_at, time.time()):
            advice = "结束时间要晚于开始时间，也要晚于现在。"
            raise InputError("an exam must close after it opens, and in the future", "bad_window", advice=advice)
        if len({round(paper.points, 2) for paper in papers}) != 1:
            advice = "请选择试卷。几份平行卷的满分要相同。"
            raise InputError("an exam needs a paper, or several with equal full marks", "unequal_papers", advice=advice)
        if exam.entry == "list" and not students:
            raise InputError("the class list is empty", "no_students", advice="请填写学生名单，或改为自由报名。")
        with self.database.write() as connection:
            exam_id = _add_exam(connection, replace(exam, origin=secrets.token_hex()), list(map(frozen, papers)))
            _enrol(connection, exam_id, students)
            return exam_id

    def add_sheet(self, title: str, paper: Composed, scripts: Sequence[Script]) -> int:
        """Keep the scripts of an exam that was sat on paper, and give its id."""
        items, now = frozen(paper), time.time()
        written = sorted((it.name, "\n".join(it.responses), sorted(it.awarded.items())) for it in scripts)
        origin = sha256(orjson.dumps([[it.bank_id for it in items], written])).hexdigest()
        with self.database.write() as connection:
            if earlier := records.read_exams(connection, EXAMS.c.origin == origin):
                advice = f"这份作答表已经上传过，见《{earlier[0].title}》。"
                raise Refused("these scripts have been uploaded before", "sheet_twice", status=409, advice=advice)
            exam_id = _add_exam(connection, Exam(title, "sheet", now, now, shuffles=False, origin=origin), [items])
            _check_room(len(scripts))
            sat = {"paper": 0, "started_at": now, "handed_in_at": now}
            connection.execute(
                SITTINGS.insert(), [_sitting_row(exam_id, Student(it.id, it.name)) | sat for it in scripts]
            )
            responses = [
                {"sitting_id": sitting.id, "place": at, "text": text.replace("\0", ""), "awarded": it.awarded.get(at)}
                for sitting, it in zip(records.read_sittings(connection, exam_id), scripts, strict=True)
                for at, text in enumerate(it.responses)
            ]
            connection.execute(RESPONSES.insert().values(version=0), responses)
            return exam_id

    def enrol(self, exam_id: int, students: Sequence[Student]) -> None:
        """Add students to the class list."""
        with self._changing(exam_id) as (connection, _):
            _enrol(connection, exam_id, students)

    def remove(self, exam_id: int, sitting_id: int) -> None:
        """Delete one student, with their answers."""
        with self._changing(exam_id) as (connection, _):
            _delete_sittings(connection, _is_sitting(exam_id, sitting_id))

    def let_back_in(self, exam_id: int, sitting_id: int) -> None:
        """Undo a student's handing in. Their deadline stays."""
        with self._changing(exam_id) as (connection, exam):
            _check_unreleased(exam)
            connection.execute(SITTINGS.update().where(_is_sitting(exam_id, sitting_id)).values(handed_in_at=None))

    def open_now(self, exam_id: int) -> None:
        """Start before the time that was set."""
        with self._changing(exam_id) as (connection, exam):
            _update(connection, exam, opens_at=min(exam.opens_at, time.time()))

    def extend(self, exam_id: int, minutes: float) -> None:
        """Give everyone who has not handed in more time. An exam that has closed opens again for that long."""
        with self._changing(exam_id) as (connection, exam):
            _check_unreleased(exam)
            minutes += math.ceil(max(time.time() - exam.closes_at, 0) / 60)
            limit = exam.minutes and exam.minutes + minutes
            _update(connection, exam, closes_at=exam.closes_at + 60 * minutes, minutes=limit)

    def close(self, exam_id: int) -> None:
        """End it now for everyone."""
        with self._changing(exam_id) as (connection, exam):
            _update(connection, exam, closes_at=min(exam.closes_at, time.time()))

    def set_released(self, exam_id: int, is_released: bool) -> None:
        """Show students their marks and the keys, which is refused while anyone can still answer; or stop that."""
        with self._changing(exam_id) as (connection, exam):
            if is_released and time.time() < exam.closes_at:
                raise Refused("the exam is still open", "still_open", status=409, advice="请先结束考试，再公布成绩。")
            _update(connection, exam, is_released=is_released)

    def correct(self, exam_id: int, paper: int, place: int, key: str, explanation: str, is_free: bool = False) -> Item:
        """Set or confirm a key. Several letters for a single choice are each accepted, and the first is its key."""
        with self._changing(exam_id) as (connection, _):
            item = item_at(records.read_papers(connection, exam_id), paper, place)
            answer, also_right = _checked_key(item, key)
            old = item.question
            is_outdated = answer != old.answer and explanation.split() == (old.explanation or "").split()
            kept = None if is_outdated and old.options else explanation.strip() or None  # it argues for the old key
            question = with_explanation(replace(old, answer=answer), kept)
            item = replace(
                item, question=question, also_right=also_right, is_free=is_free, is_confirmed=True, drafted=[]
            )
            _write_item(connection, exam_id, paper, item)
            return item

    def annotate(self, exam_id: int, papers: Sequence[Sequence[Item]]) -> None:
        """Keep these items' drafted 解析 and practice, unless the key has changed since they were made."""
        with self._changing(exam_id) as (connection, _):
            for paper, (stored, made) in enumerate(zip(records.read_papers(connection, exam_id), papers, strict=True)):
                for item, new in zip(stored, made, strict=True):
                    if item.question.answer == new.question.answer:
                        item = replace(item, drafted=new.drafted, practice=new.practice)
                        _write_item(connection, exam_id, paper, item)

    def award(self, exam_id: int, paper: int, place: int, points: Mapping[int, float | None]) -> None:
        """Mark one question by hand, for each of these sittings. None takes a mark away."""
        with self._changing(exam_id) as (connection, _):
            worth = points_of(item_at(records.read_papers(connection, exam_id), paper, place).question)
            if not all(given is None or 0 <= given <= worth for given in points.values()):
                raise InputError(
                    f"points must be 0 to {worth:g}", "bad_points", advice=f"得分要在 0 至 {worth:g} 之间。"
                )
            sat = {it.id for it in records.read_sittings(connection, exam_id) if it.paper == paper}
            marking = RESPONSES.update().where(
                RESPONSES.c.sitting_id == sql.bindparam("who"), RESPONSES.c.place == place
            )
            if marks := [{"who": who, "awarded": given} for who, given in points.items() if who in sat]:
                connection.execute(marking, marks)

    def delete(self, exam_id: int) -> None:
        """Erase an exam with its students' names and answers. The bank keeps its averages."""
        with self._changing(exam_id) as (connection, _):
            _delete_sittings(connection, SITTINGS.c.exam_id == exam_id)
            connection.execute(ITEMS.delete().where(ITEMS.c.exam_id == exam_id))
            connection.execute(EXAMS.delete().where(EXAMS.c.id == exam_id))
        if self.database.file:
            with self.database.engine.raw_connection() as raw:
                raw.cursor().execute("PRAGMA wal_checkpoint(TRUNCATE)")  # or the log would still hold the names

    @contextmanager
    def _changing(self, exam_id: int) -> Iterator[tuple[sql.Connection, Exam]]:
        with self.database.write() as connection:
            exam = _exam(connection, exam_id)
            _update(connection, exam, revision=secrets.token_hex(8))
            yield connection, exam


def item_at(papers: Sequence[Sequence[Item]], paper: int, place: int) -> Item:
    """Refuses a place that the exam does not have."""
    if not (0 <= paper < len(papers) and 0 <= place < len(papers[paper])):
        raise Refused("the exam has no such question", "no_question", status=404, advice="这场考试没有这道题。")
    return papers[paper][place]


def _exam(connection: sql.Connection, exam_id: int) -> Exam:
    if found := records.read_exams(connection, EXAMS.c.id == as_id(exam_id)):
        return found[0]
    raise Refused(f"there is no exam {exam_id}", "no_exam", status=404, advice="没有这场考试，或已经删除。")


def _update(connection: sql.Connection, exam: Exam, **values: Any) -> None:
    connection.execute(EXAMS.update().where(EXAMS.c.id == exam.id).values(values))


def _add_exam(connection: sql.Connection, exam: Exam, papers: Sequence[Sequence[Item]]) -> int:
    taken = set(connection.scalars(sql.select(EXAMS.c.code)))
    while (code := records.code_from(secrets.randbits(64), records.EXAM_CODE_LENGTH)) in taken:
        pass
    row = vars(exam) | {"code": code, "title": records.as_name(exam.title), "revision": secrets.token_hex(8)}
    del row["id"]
    exam_id: int = connection.execute(EXAMS.insert().values(row).returning(EXAMS.c.id)).scalar_one()
    connection.execute(
        ITEMS.insert(), [records.item_row(it, exam_id, at) for at, own in enumerate(papers) for it in own]
    )
    return exam_id


def _write_item(connection: sql.Connection, exam_id: int, paper: int, item: Item) -> None:
    row = records.item_row(item, exam_id, paper)
    connection.execute(ITEMS.update().filter_by(exam_id=exam_id, paper=paper, place=row["place"]).values(row))


def _enrol(connection: sql.Connection, exam_id: int, students: Sequence[Student]) -> None:
    listed, papers = records.read_sittings(connection, exam_id), records.count_papers(connection, exam_id)
    _check_room(len(listed) + len(students))
    numbers, added = {it.number for it in listed}, []
    for at, student in enumerate(students, len(listed)):
        if student.number and student.number in numbers:
            advice = f"学号 {student.number} 出现了两次。"
            raise InputError(f"student {student.number} is listed twice", "twice", advice=advice)
        numbers.add(student.number)
        added.append(_sitting_row(exam_id, student) | {"paper": at % papers})
    if added:
        connection.execute(SITTINGS.insert(), added)


def _sitting_row(exam_id: int, student: Student) -> dict[str, Any]:
    code = records.code_from(secrets.randbits(64), records.PERSONAL_CODE_LENGTH)
    number, name = map(records.as_name, student)
    return {"exam_id": exam_id, "code": code, "number": number, "name": name}


def _is_sitting(exam_id: int, sitting_id: int) -> Any:
    return (SITTINGS.c.exam_id == exam_id) & (SITTINGS.c.id == as_id(sitting_id))


def _delete_sittings(connection: sql.Connection, condition: Any) -> None:
    locked = sql.select(SITTINGS.c.id).where(condition).order_by(SITTINGS.c.code).with_for_update()
    connection.execute(locked)  # so that no answer is saved between the two deletions
    connection.execute(RESPONSES.delete().where(RESPONSES.c.sitting_id.in_(sql.select(SITTINGS.c.id).where(condition))))
    connection.execute(SITTINGS.delete().where(condition))


def _check_room(students: int) -> None:
    if students > records.MAX_ENTRANTS:
        advice = f"一场考试最多 {records.MAX_ENTRANTS} 名学生。"
        raise InputError(f"more than the limit of {records.MAX_ENTRANTS:,} students", "too_many", advice=advice)


def _check_unreleased(exam: Exam) -> None:
    if exam.is_released:
        raise Refused("the keys are released", "released", status=409, advice="成绩和答案已经公布，不能再作答。")


def _checked_key(item: Item, typed: str) -> tuple[str | None, str]:
    """The key, and any other options that are accepted."""
    question, kind, key = item.question, kind_of(item.question), typed.strip()
    letters = "".join(dict.fromkeys(records.as_code(key)))
    if question.options and letters and set(letters) <= set(question.options):
        return ("".join(sorted(letters)), "") if kind == "multi" else (letters[0], letters[1:])
    if kind == "essay" or (kind == "fill_in" and key) or (kind == "true_false" and truth_of(key) is not None):
        return key or None, ""
    raise InputError(f"{typed[:40]!r} cannot be this question's key", "bad_key", advice="请填写这道题的有效答案。")
