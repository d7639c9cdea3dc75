"""A bank as a file that reads back equal."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import orjson

from gaokao_qa.errors import InputError
from gaokao_qa.export import table_bytes
from gaokao_qa.questions import Question, to_record
from gaokao_qa.questions.fields import field_of

SUFFIXES = (".xlsx", ".csv", ".jsonl")
Fills = Mapping[str, object]  # values by column heading


def check_suffix(path: Path) -> str:
    """The format that a file's name asks for."""
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"{path}: the name must end in {', '.join(SUFFIXES[:-1])} or {SUFFIXES[-1]}")
    return path.suffix.lower()


def meaning(heading: str) -> str:
    """The field that a column heading names, or else the heading."""
    return (field_of(heading) or [heading.strip()])[0]


def bank_bytes(questions: Sequence[Question], suffix: str, fills: Sequence[Fills] = ()) -> bytes:
    """One record a question, with any further values for each."""
    records = []
    for question, own in zip(questions, fills or [{}] * len(questions), strict=True):
        record = to_record(question)
        extra = record.pop("extra", {})
        if suffix != ".jsonl":
            record |= record.pop("options")
        records.append(extra | record | {meaning(heading): value for heading, value in own.items()})
    if suffix == ".jsonl":
        return b"".join(orjson.dumps(record) + b"\n" for record in records)
    header = list(dict.fromkeys(name for record in records for name in record))
    return table_bytes(header, ([record.get(name) for name in header] for record in records), suffix)
