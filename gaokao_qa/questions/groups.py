"""The questions of one record: usually one, but several where they share a passage."""

import re
from collections.abc import Mapping
from typing import Any

from gaokao_qa.errors import InputError
from gaokao_qa.questions.fields import sort_fields
from gaokao_qa.questions.formats.html import without_markup
from gaokao_qa.questions.formats.published import flatten
from gaokao_qa.questions.paper.entries import paper_entries
from gaokao_qa.questions.paper.notes import split_notes
from gaokao_qa.questions.question import Question
from gaokao_qa.questions.reading import Entry
from gaokao_qa.questions.records import Report, build, check_length, is_essay
from gaokao_qa.questions.values import text_of

_FIRST_LABEL = re.compile(r"[AＡ] ?[.．、)）:：]")
_CONCLUDED = re.compile(r".*?故选[:：\s]*+[A-H]+[。．.]?", re.DOTALL)


def questions_in(
    entry: Entry, position: int, subject: str | None, need_options: bool, report: Report | None = None
) -> list[Question]:
    """The questions of an entry. `position` and `subject` stand in where it gives no id or subject."""
    fields, extra = _fields(entry.record)
    if entry.is_open:
        fields.setdefault("options", {})
    defaults = {"id": position, "subject": subject}
    if entry.from_paper:
        return [build(defaults | fields, extra, not entry.is_open, numbered=False, report=report)]
    parts = _listed_parts(fields) if "parts" in fields else _typed_parts(fields)
    if not parts:
        return [build(defaults | fields, extra, need_options, report=report)]
    shared = defaults | fields
    return [
        build(
            shared | {"id": f"{shared['id']}-{place}"} | part, extra | rest, need_options, numbered=False, report=report
        )
        for place, (part, rest) in enumerate(parts, 1)
    ]


def _fields(record: Any) -> tuple[dict[str, Any], dict[str, Any]]:
    if isinstance(record, InputError):
        raise record
    if isinstance(record, str):
        return {"stem": record}, {}
    if not isinstance(record, dict | Mapping):
        raise InputError('expected an object with "stem" and "options"', "bad_record")
    fields, extra = sort_fields(record)
    if "parts" in fields and "stem" in fields and fields["stem"] in (record.get("title"), record.get("标题")):
        extra["title"] = fields.pop("stem")  # a section's, which is no passage
    flatten(fields, extra)
    for name, value in fields.items():
        if isinstance(value, str):
            fields[name] = without_markup(value)
        elif name == "options" and isinstance(value, list):
            fields[name] = [without_markup(it) if isinstance(it, str) else it for it in value]
        elif name == "options" and isinstance(value, dict):
            fields[name] = {key: without_markup(it) if isinstance(it, str) else it for key, it in value.items()}
    return fields, extra


def _listed_parts(fields: dict[str, Any]) -> list[tuple[dict[str, Any], dict[str, Any]]]:
    """The parts of a record that lists its sub-questions."""
    if not isinstance(fields["parts"], list):
        raise InputError("the sub-questions must be a list", "bad_record")
    fields["passage"] = text_of([fields.get("passage"), fields.pop("stem", None)])
    return [_fields(part) for part in fields["parts"]]


def _typed_parts(fields: dict[str, Any]) -> list[tuple[dict[str, Any], dict[str, Any]]]:
    """The parts of a record whose text runs through several questions, each with its share of the key."""
    text = fields.get("stem")
    if "options" in fields or "A" in fields or not isinstance(text, str) or len(_FIRST_LABEL.findall(text)) < 2:
        return []
    check_length(text)
    body, notes = split_notes(text)
    if len(_FIRST_LABEL.findall(body)) < 2:  # each part has its own notes, if there are parts
        body, notes = text, {}
    if is_essay(notes | fields):
        return []
    entries = [it for it in paper_entries(body.split("\n")) if not (it.is_open or it.is_remark or it.is_notice)]
    parts = [_fields(entry.record) for entry in entries]
    if len(parts) < 2:
        return []
    fields |= notes | fields
    given = text_of(fields.pop("answer", None))
    keys = re.findall("[A-H]+", given)
    keys = list(keys[0]) if len(keys) == 1 else keys
    if given and len(keys) != len(parts):
        raise InputError(
            f"{len(keys)} keys are given for {len(parts)} sub-questions",
            "key_count",
            keys=len(keys),
            questions=len(parts),
        )
    explanations = _CONCLUDED.findall(text_of(fields.get("explanation"))[:20_000] + "故选A")[:-1]
    points = fields.pop("points", None)
    for place, (part, rest) in enumerate(parts):
        part.pop("id", None)
        if keys:
            part["answer"] = keys[place]
        if len(explanations) == len(parts):
            part["explanation"] = explanations[place]
        if points is not None:
            rest["points"] = points
    return parts
