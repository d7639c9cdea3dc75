"""The entry points: any file or text in, questions out."""

import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from gaokao_qa.common.files import MAX_FILE_BYTES, decode, plain_markdown, read_bytes, zip_members
from gaokao_qa.common.subjects import subject_in
from gaokao_qa.errors import InputError
from gaokao_qa.questions.accounting import account_for
from gaokao_qa.questions.formats.binary import document_in
from gaokao_qa.questions.formats.document import Document
from gaokao_qa.questions.formats.json_records import is_json, json_entries
from gaokao_qa.questions.formats.published import gkhmc_entries
from gaokao_qa.questions.formats.tables import Row, delimited_rows, has_header, table_entries
from gaokao_qa.questions.formats.workbook import sheets
from gaokao_qa.questions.groups import questions_in
from gaokao_qa.questions.paper.entries import paper_entries
from gaokao_qa.questions.question import Question
from gaokao_qa.questions.reading import Entry, Reading

_MARKDOWN = re.compile(r"(?m)^(?:#{1,6} |[-*] [A-H][.．、)]|```)|\*\*[^*\s][^*\n]{0,200}[^*\s\d]\*\*|!\[")


def parse_questions(
    data: bytes | str, name: str = "<text>", *, need_options: bool = True, unzipped_limit: int = MAX_FILE_BYTES
) -> Reading:
    """The questions in a file's content, whose format is recognised from that content.

    A bad record becomes one of the errors. Content that is unreadable or holds no question raises InputError.
    """
    document = document_in(data, name, unzipped_limit) if isinstance(data, bytes) else None
    entries = _document_entries(document) if document else _entries(data, name, unzipped_limit)
    reading = account_for(entries, name, need_options)
    if document and document.pictures:
        reading.questions = list(map(document.illustrate, reading.questions))
    if not reading.questions:
        if reading.errors:
            raise InputError.listing(reading.errors)
        wanted = "a stem followed by options A. and B." if need_options else "numbered questions"
        raise InputError(
            f"{name}: no question found; expected {wanted}, or rows under a 题干 or question heading", "no_options"
        )
    return reading


def read_file(path: str | Path, *, need_options: bool = True) -> Reading:
    """The questions in a file, or on standard input for "-"."""
    return parse_questions(read_bytes(path), "<stdin>" if str(path) == "-" else str(path), need_options=need_options)


def read_questions(path: str | Path, *, need_options: bool = True) -> list[Question]:
    """The questions in a file, all of which must be readable."""
    reading = read_file(path, need_options=need_options)
    if reading.errors:
        raise InputError.listing(reading.errors)
    return reading.questions


def question_from(record: Mapping[str, Any] | str, *, need_options: bool = True) -> Question:
    """One question, from a record or from its text."""
    questions = questions_in(Entry(1, record), 1, None, need_options)
    if len(questions) > 1:
        raise InputError(
            f"expected one question, found {len(questions)}", "several_questions", advice="这里一次只能输入一道题。"
        )
    return questions[0]


def _entries(data: bytes | str, name: str, unzipped_limit: int) -> Iterable[Entry]:
    if isinstance(data, bytes):
        if data.startswith(b"\xd0\xcf\x11\xe0"):
            raise InputError(
                f"{name}: an old or password-protected Office file; save it as .docx or .xlsx without a password",
                "unreadable_document",
            )
        if data.startswith(b"PK\x03\x04"):
            if not any(member.startswith("xl/") for member in zip_members(data, name, unzipped_limit)):
                raise InputError(
                    f"{name}: a zip archive that is neither .docx nor .xlsx; unzip it, or save it as one of those",
                    "unreadable_document",
                )
            return _table_entries(sheets(data, name))
    text = decode(data, name)
    if is_json(text):
        return json_entries(text)
    if re.match(r"\s*<(?:\?xml|question|!--|!DOCTYPE)", text):
        return gkhmc_entries(text, name)
    if (rows := delimited_rows(text)) is not None:
        return table_entries(rows)
    is_markdown = name.lower().endswith(".md") or _MARKDOWN.search(text)
    return paper_entries((plain_markdown(text) if is_markdown else text).split("\n"))


def _document_entries(document: Document) -> Iterator[Entry]:
    return _table_entries({"": [(at, line.split("\t")) for at, line in enumerate(document.lines, 1)]})


def _table_entries(tables: dict[str, list[Row]]) -> Iterator[Entry]:
    banks = {sheet: rows for sheet, rows in tables.items() if has_header(rows)}
    for sheet, rows in (banks or tables).items():
        for entry in table_entries(rows) if banks else paper_entries(["\t".join(cells) for _, cells in rows]):
            entry.title = entry.title if subject_in(entry.title) else sheet
            entry.sheet = sheet if len(tables) > 1 else ""
            yield entry
