"""A file's entries as a Reading, in which each is a question, is counted as an essay, or is reported."""

import re
from collections.abc import Iterable
from pathlib import PurePath
from typing import Any

from gaokao_qa.common.subjects import subject_in
from gaokao_qa.errors import InputError
from gaokao_qa.questions.fields import sort_fields
from gaokao_qa.questions.formats.document import untagged
from gaokao_qa.questions.groups import questions_in
from gaokao_qa.questions.paper.options import split_options
from gaokao_qa.questions.question import Question
from gaokao_qa.questions.reading import Entry, Reading
from gaokao_qa.questions.records import NoChoiceQuestion

_OPENING = 12  # characters by which a report names a question
_KEY_NAME = re.compile(r"(?i)答案|正确(?!率)|正解|ans|correct(?!_?rate)|right|key(?!_?word)|gold|truth")
_NOT_A_KEY_NAME = re.compile(r"(?i)难度|等级|层次|级别|卷|组|level|grade|difficulty|解析|trans|copyright|^unread_key$")
_LETTERS = re.compile(r"[A-H](?:[,，、 ]?[A-H]){0,7}")


def account_for(entries: Iterable[Entry], name: str, need_options: bool) -> Reading:
    """The questions of a file's entries, and what else became of them."""
    reading, position = Reading(), 0
    named_subject = subject_in(PurePath(name).name)
    unkeyed: list[tuple[Entry, Question]] = []
    for entry in entries:
        if entry.is_notice or entry.is_remark:
            (reading.notices if entry.is_notice else reading.errors).append(_placed(entry.record, entry, name, True))
            continue
        position += 1
        reading.title = reading.title or untagged(entry.shown_title)
        if entry.is_open and need_options:
            reading.skipped += 1
            continue
        faults: list[InputError] = []
        try:
            found = questions_in(entry, position, subject_in(entry.title) or named_subject, need_options, faults.append)
        except NoChoiceQuestion:
            reading.skipped += 1
            continue
        except InputError as error:
            found, faults = [], [error]
        reading.questions += found
        reading.errors += [_placed(_named(fault, entry.record, position), entry, name, bool(found)) for fault in faults]
        unkeyed += [(entry, it) for it in found if it.options and not it.answer and it.extra]
    reading.errors += [_placed(error, entry, name, True) for entry, error in _unknown_key_fields(unkeyed)]
    return reading


def _named(error: InputError, record: Any, position: int) -> InputError:
    if isinstance(record, dict):
        fields = sort_fields(record)[0]
        error.question = fields["id"] if isinstance(fields.get("id"), str | int) else position
        error.opening = fields["stem"] if isinstance(fields.get("stem"), str) else ""
    return error


def _placed(reason: InputError, entry: Entry, name: str, is_kept: bool) -> InputError:
    stem = split_options(untagged(reason.opening[:300]).encode(errors="replace").decode())[0]
    words = " ".join(stem.split())
    opening = words[:_OPENING] + "…" * (len(words) > _OPENING)
    where = [entry.sheet and f"sheet {entry.sheet}", opening and f"question {reason.question}: {opening}"]
    error = InputError.at(name, entry.line, reason, ", ".join(filter(None, where)))
    error.question, error.opening, error.is_kept = reason.question, opening, is_kept
    return error


def _unknown_key_fields(unkeyed: list[tuple[Entry, Question]]) -> Iterable[tuple[Entry, InputError]]:
    """The fields of questions without a key that are named like keys, or hold nothing but options' letters."""
    first: dict[str, Entry] = {}
    ruled_out = set()
    for entry, question in unkeyed:
        for field, value in question.extra.items():
            first.setdefault(field, entry)
            shown = "".join(map(str, value)) if isinstance(value, list) else str(value)
            if not (_LETTERS.fullmatch(shown) or shown in question.options.values() or _KEY_NAME.search(str(field))):
                ruled_out.add(field)
    for field, entry in first.items():
        if field not in ruled_out and not _NOT_A_KEY_NAME.search(str(field)):
            message = f"{field!r} looks like the keys, but was not used; name it answer or 答案, and give letters"
            yield entry, InputError(message, "unknown_key_field", field=field)
