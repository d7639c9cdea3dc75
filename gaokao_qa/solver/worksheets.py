"""Problems to solve: JSON records, plain lines, or a worksheet in any format that questions are read from."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from gaokao_qa.common.files import decode, read_bytes
from gaokao_qa.errors import InputError
from gaokao_qa.questions import parse_questions, split_options
from gaokao_qa.solver import datasets

_PLAIN_SUFFIXES = ("", ".txt", ".json", ".jsonl", ".ndjson")
_NUMBERED = re.compile(
    r"(?m)^\s*(?:第\d+题|\d+\s*[.．、](?!\d))|^1[.．].*\n+2[.．].*\n+3[.．]|^.{0,20}(?:题干|题目)[,\t\r\n]"
)
_LINE_NUMBER = re.compile(r"\s*(?:例|[(（])?(\d+)[)）:：](?![-+*/×÷\d])")


@dataclass(frozen=True)
class Item:
    """A problem under the number that its file gives it, or else its position."""

    id: object
    text: str
    line: int | None = None


@dataclass
class Worksheet:
    """A file's problems, an error for each that cannot be read, and notices of text that is part of none."""

    items: list[Item] = field(default_factory=list)
    errors: list[InputError] = field(default_factory=list)
    notices: list[InputError] = field(default_factory=list)


def read_worksheet(path: str) -> Worksheet:
    """Reads a file, or standard input for "-"."""
    data, suffix = read_bytes(path), Path(path).suffix.lower()
    if suffix in _PLAIN_SUFFIXES and not data.startswith((b"PK\x03\x04", b"%PDF")):
        text = decode(data, path)
        if "json" in suffix or re.match(r'[\s\[]*[{"]', text):
            return _from_records(text, path)
        if not _NUMBERED.search(text):
            return Worksheet(list(_lines(text)))
    reading = parse_questions(data, path, need_options=False)
    items = [Item(question.id, split_options(question.stem)[0]) for question in reading.questions]
    return Worksheet(items, reading.errors, reading.notices)


def _from_records(text: str, name: str) -> Worksheet:
    sheet = Worksheet()
    for position, (line, record) in enumerate(datasets.json_records(text), 1):
        given = datasets.field(record, ("id",))
        try:
            sheet.items.append(Item(position if given is None else given, datasets.problem_text(record), line))
        except InputError as error:
            sheet.errors.append(InputError.at(name, line, error))
    return sheet


def _lines(text: str) -> Iterator[Item]:
    filled = [(at, line) for at, line in enumerate(text.split("\n"), 1) if line.strip()]
    for position, (at, line) in enumerate(filled, 1):
        number = _LINE_NUMBER.match(line)
        yield Item(int(number[1]) if number else position, line, at)
