"""The entry points: any file or text in, questions out."""

import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path, PurePath
from typing import Any

from gaokao_qa.common.files import MAX_FILE_BYTES, decode, plain_markdown, read_bytes, zip_members
from gaokao_qa.common.subjects import subject_in
from gaokao_qa.errors import InputError
from gaokao_qa.questions.groups import questions_in
from gaokao_qa.questions.json_records import is_json, json_entries
from gaokao_qa.questions.paper import paper_entries
from gaokao_qa.questions.published import gkhmc_entries
from gaokao_qa.questions.question import Question
from gaokao_qa.questions.reading import Entry, Reading
from gaokao_qa.questions.tables import delimited_rows, has_header, table_entries
from gaokao_qa.questions.word import word_lines
from gaokao_qa.questions.workbook import sheets

_OLD_FORMATS = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected Office file; save it as .docx or .xlsx without a password",
    b"{\\rtf": "an RTF file; save it as .docx",
}
_MARKDOWN = re.compile(r"(?m)^(?:#{1,6} |[-*] [A-H][.．、)]|```)|\*\*[^*\s][^*\n]{0,200}[^*\s\d]\*\*|!\[")


def parse_questions(
    data: bytes | str, name: str = "<text>", *, need_options: bool = True, unzipped_limit: int = MAX_FILE_BYTES
) -> Reading:
    """The questions in a file's content, whose format is recognised from that content.

    A bad record becomes one of the errors. Content that is unreadable or holds no question raises InputError.
    """
    reading = Reading()
    named_subject = subject_in(PurePath(name).name)
    for position, entry in enumerate(_entries(data, name, unzipped_limit), 1):
        if entry.is_open and need_options:
            reading.skipped += 1
            continue
        try:
            reading.questions += questions_in(entry, position, subject_in(entry.title) or named_subject, need_options)
        except InputError as error:
            reading.errors.append(InputError.at(name, entry.line, error, entry.sheet and f"sheet {entry.sheet}"))
            reading.errors[-1].question = entry.record.get("id") if isinstance(entry.record, dict) else None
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
        if data.startswith(b"%PDF"):
            raise InputError(f"{name}: a PDF; copy its text into a .txt file, or save it as .docx", "pdf")
        for signature, what in _OLD_FORMATS.items():
            if data.startswith(signature):
                raise InputError(f"{name}: {what}", "unreadable_document")
        if data.startswith(b"PK\x03\x04"):
            return _office_entries(data, name, unzipped_limit)
    text = decode(data, name)
    if is_json(text):
        return json_entries(text)
    if re.match(r"\s*<(?:\?xml|question|!--|!DOCTYPE)", text):
        return gkhmc_entries(text, name)
    if (rows := delimited_rows(text)) is not None:
        return table_entries(rows)
    is_markdown = name.lower().endswith(".md") or _MARKDOWN.search(text)
    return paper_entries((plain_markdown(text) if is_markdown else text).split("\n"))


def _office_entries(data: bytes, name: str, unzipped_limit: int) -> Iterator[Entry]:
    folders = {member.partition("/")[0] for member in zip_members(data, name, unzipped_limit)}
    if "word" in folders:
        tables = {"": [(at, line.split("\t")) for at, line in enumerate(word_lines(data, name), 1)]}
    elif "xl" in folders:
        tables = sheets(data, name)
    else:
        raise InputError(
            f"{name}: a zip archive that is neither .docx nor .xlsx; unzip it, or save it as one of those",
            "unreadable_document",
        )
    banks = {sheet: rows for sheet, rows in tables.items() if has_header(rows)}
    for sheet, rows in (banks or tables).items():
        for entry in table_entries(rows) if banks else paper_entries(["\t".join(cells) for _, cells in rows]):
            entry.title = entry.title if subject_in(entry.title) else sheet
            entry.sheet = sheet if len(tables) > 1 else ""
            yield entry
