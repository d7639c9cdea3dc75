"""The entry points: any file or text in, questions out."""

import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from gaokao_qa.common.files import MAX_FILE_BYTES, decode, plain_markdown, read_bytes
from gaokao_qa.common.subjects import subject_in
from gaokao_qa.errors import InputError
from gaokao_qa.questions.accounting import account_for
from gaokao_qa.questions.formats.binary import cautions, document_in
from gaokao_qa.questions.formats.columns import Row, is_heading_row, table_body, with_headings
from gaokao_qa.questions.formats.document import Document
from gaokao_qa.questions.formats.html import is_web_page, page_document
from gaokao_qa.questions.formats.json_records import is_json, json_entries
from gaokao_qa.questions.formats.moodle import gift_entries, is_gift, quiz_entries
from gaokao_qa.questions.formats.pictures import Album
from gaokao_qa.questions.formats.published import gkhmc_entries, xml_root
from gaokao_qa.questions.formats.tables import delimited_rows, has_header, separated_rows, table_entries
from gaokao_qa.questions.formats.workbook import is_workbook, sheets
from gaokao_qa.questions.groups import questions_in
from gaokao_qa.questions.paper.entries import paper_entries
from gaokao_qa.questions.question import Question
from gaokao_qa.questions.reading import Entry, Reading

_EVEN_ROWS = 5
_MARKDOWN_HTML = re.compile(r"</?(?:details|summary|br|p|div|span|b|u|font|center|strong|em)(?:\s[^<>]*+)?/?>")
_MARKDOWN = re.compile(
    r"(?m)^(?:#{1,6} |[-*] [A-H][.．、)]|```)|\*\*[^*\s][^*\n]{0,200}[^*\s\d]\*\*|!\[|^[*_][^*_\n]{2,200}[*_]$"
)


def parse_questions(
    data: bytes | str | Document,
    name: str = "<text>",
    *,
    need_options: bool = True,
    unzipped_limit: int = MAX_FILE_BYTES,
) -> Reading:
    """The questions in a file's content, whose format is recognised from that content.

    A bad record becomes one of the errors. Content that is unreadable or holds no question raises InputError.
    """
    album = Album(Document())  # for the pictures of a workbook
    content = data if isinstance(data, Document) else _content(data, name, unzipped_limit, album)
    reading = account_for(
        _sheet_entries({"": content.rows}) if isinstance(content, Document) else content, name, need_options
    )
    document = content if isinstance(content, Document) else album.document
    if document.pictures:
        reading.questions = list(map(document.illustrate, reading.questions))
    reading.notices[:0] = cautions(document, name)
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


def _content(data: bytes | str, name: str, unzipped_limit: int, album: Album) -> Document | Iterable[Entry]:
    if isinstance(data, bytes):
        if document := document_in(data, name, unzipped_limit):
            return document
        if is_workbook(data):
            return _sheet_entries(sheets(data, name, unzipped_limit, album), is_table=True)
    text = decode(data, name)
    is_markdown = name.lower().endswith(".md")
    if is_json(text):
        return json_entries(text)
    if is_web_page(text) and not is_markdown:
        return page_document(text, name)
    if re.match(r"\s*<(?:\?xml|question|quiz|!--|!DOCTYPE)", text) and not is_markdown:
        root = xml_root(text, name)
        return quiz_entries(root) if root.tag == "quiz" else gkhmc_entries(root)
    if (rows := delimited_rows(text)) is not None:
        return table_entries(rows)
    if is_gift(text):
        return gift_entries(text)
    if (table := _unheaded_text(text, name)) is not None:
        return _sheet_entries({"": table}, is_table=True)
    if is_markdown or _MARKDOWN.search(text):
        text = plain_markdown(_MARKDOWN_HTML.sub("", text))
    return paper_entries(text.split("\n"))


def _unheaded_text(text: str, name: str) -> list[Row] | None:
    """The rows of a text that is a table, though no headings say so. A paper may have commas and tabs too."""
    is_named_so = name.lower().endswith((".csv", ".tsv"))
    for separator in "\t,;":
        top = list(separated_rows(text[:50_000], separator))
        body = table_body(top)[:_EVEN_ROWS]
        is_even = len(body) > 1 and len({len(cells) for cells in body}) == 1
        has_keys = all(re.fullmatch("[A-H]+", cells[-1]) for cells in body)
        if (body and is_named_so) or (is_even and (has_keys or is_heading_row(body[0])) and with_headings(top)):
            return list(separated_rows(text, separator))
    is_quoted = is_named_so and re.search(r'(?m)^"|,$', text)
    return list(separated_rows(text, ",")) if is_quoted else None


def _sheet_entries(tables: dict[str, list[Row]], *, is_table: bool = False) -> Iterator[Entry]:
    """The sheets that have headings. If none has, each is a table made out from its cells, or else a paper."""
    banks = {sheet for sheet, rows in tables.items() if has_header(rows)}
    for sheet, rows in tables.items():
        entries: Iterable[Entry] = []
        if sheet in banks:
            entries = table_entries(rows)
        elif not banks:
            entries = _unheaded_entries(rows, is_table)
        elif rows and not re.search("说明|(?i:readme|help|instruction)", sheet):
            reason = InputError("left out, as it has no headings such as 题干", "sheet_left_out", sheet=sheet)
            entries = [Entry(rows[0][0], reason, is_notice=True)]
        for entry in entries:
            entry.title = entry.title if subject_in(entry.title) else sheet
            entry.sheet = sheet if len(tables) > 1 else ""
            yield entry


def _unheaded_entries(rows: list[Row], is_table: bool) -> Iterator[Entry]:
    body = table_body(rows)
    is_headed = len(body) > 1 and is_heading_row(body[0])
    if (is_table or is_headed) and (headed := with_headings(rows)):
        yield from table_entries(headed)
    elif is_table and is_headed:
        message = f"a table, but none of the headings {', '.join(body[0])[:80]} is 题干 or question; rename them"
        yield Entry(rows[0][0], InputError(message, "unknown_columns"))
    else:
        for entry in paper_entries(["\t".join(cells) for _, cells in rows]):
            entry.line = rows[entry.line - 1][0]
            yield entry
