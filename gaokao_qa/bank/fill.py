"""Writes a copy of a bank with fields filled in. A table keeps every row and column, readable or not."""

import io
import re
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.cell import MergedCell
from openpyxl.styles import PatternFill
from openpyxl.worksheet.cell_range import CellRange

from gaokao_qa.bank.exporting import Fills, bank_bytes, check_suffix, meaning
from gaokao_qa.common.files import decode, read_bytes, zip_members
from gaokao_qa.common.outputs import Output
from gaokao_qa.errors import InputError
from gaokao_qa.export import set_cell, table_bytes, workbook_bytes
from gaokao_qa.questions import parse_questions
from gaokao_qa.questions.fields import field_of
from gaokao_qa.questions.formats.columns import Row
from gaokao_qa.questions.formats.tables import delimited_rows, has_header, table_entries
from gaokao_qa.questions.formats.workbook import sheets
from gaokao_qa.questions.groups import questions_in

_FILLED = PatternFill("solid", fgColor="FFF2CC")
_RANGE = re.compile(rb"<(?:\w+:)?(?:mergeCell|hyperlink)\s[^<>]*?ref=.([A-Z]{1,3}\d+:[A-Z]{1,3}\d+)")
_MOST_MERGED = 100_000


def copy_output(source: Path, out: Path | Output) -> Output:
    """Refuses an output that may not be replaced, or of a kind that is not written."""
    output = Output.of(out, "bank")
    if str(source) == "-":
        raise InputError("a bank on standard input cannot be copied; give its file")
    check_suffix(output.path)
    return replace(output, inputs=[source]).check()


def write_filled(source: Path, fills: Sequence[Fills], target: Path | Output) -> bool:
    """Copies a bank, with the fills for each of its readable questions under the headings of the same meaning.

    Returns whether the copy holds formulas, which have no values until a spreadsheet program saves it.
    """
    output = copy_output(source, target)
    out = output.path
    data, suffix, pending = read_bytes(source), out.suffix.lower(), iter(fills)
    is_zip = zipfile.is_zipfile(io.BytesIO(data))
    found = sheets(data, str(source)) if is_zip and "xl/workbook.xml" in zip_members(data, source) else {}
    if tables := {name: rows for name, rows in found.items() if has_header(rows)}:
        if suffix != ".xlsx":
            raise InputError(f"{out}: a workbook is copied as .xlsx, so that none of it is lost")
        workbook = _editable(data, source)
        for name, rows in tables.items():
            for line, column, value in _edits(rows, pending):
                if not isinstance(cell := workbook[name].cell(line, column + 1), MergedCell) and cell.data_type != "f":
                    set_cell(cell, value)
                    cell.fill = _FILLED
        output.write(workbook_bytes(workbook))
        return any(cell.data_type == "f" for name in tables for cell in workbook[name]._cells.values())
    if not is_zip and suffix != ".jsonl" and (rows := list(delimited_rows(decode(data, source)) or ())):
        table: dict[int, list[Any]] = {line: list(cells) for line, cells in rows}
        for line, column, value in _edits(rows, pending):
            table[line] += [None] * (column + 1 - len(table[line]))
            table[line][column] = value
        header, *body = table.values()
        output.write(table_bytes(header, body, suffix))
    else:
        reading = parse_questions(data, str(source), need_options=False)
        if reading.unread:
            raise InputError(f"{out}: not written, as it would lack the records that could not be read")
        output.write(bank_bytes(reading.questions, suffix, fills))
    return False


def _editable(data: bytes, source: Path) -> Any:
    """openpyxl makes every cell of a merged or linked range, however empty, so their area is limited."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        parts = [archive.read(name) for name in archive.namelist() if name.endswith(".xml")]
    ranges = [CellRange(span.decode()).size for part in parts for span in _RANGE.findall(part)]
    if sum(size["rows"] * size["columns"] for size in ranges) > _MOST_MERGED:
        raise InputError(
            f"{source}: more than the limit of {_MOST_MERGED:,} merged or linked cells; unmerge the empty ones"
        )
    try:
        return openpyxl.load_workbook(io.BytesIO(data), rich_text=True)
    except (TypeError, ValueError, KeyError, IndexError) as error:
        raise InputError(f"{source}: its styles cannot be copied ({error}); save it again in Excel or WPS") from None


def _edits(rows: list[Row], pending: Iterator[Fills]) -> Iterator[tuple[int, int, object]]:
    """The line, column and value of each cell to write. A heading that a table lacks goes to the right of it."""
    entries = {entry.line: entry for entry in table_entries(rows) if not entry.is_notice}
    width = max(at + 1 for _, cells in rows for at, cell in enumerate(cells) if cell)
    top, columns = 0, {}
    added: dict[str, int] = {}
    for line, cells in rows:
        if line not in entries:
            if len(list(filter(None, cells))) > (top > 0) and has_header([(line, cells)]):
                ranked = sorted(range(len(cells)), key=lambda at: (field_of(cells[at]) or ("", 0))[1], reverse=True)
                top, columns = line, {meaning(cells[at]): at for at in ranked}
            continue
        own: list[Fills] = []
        with suppress(InputError):  # already reported; the row is copied as it is
            own = [next(pending) for _ in questions_in(entries[line], 1, None, False, report=lambda _: None)]
        for heading, value in own[0].items() if own else ():
            if meaning(heading) not in columns:
                if not top:
                    raise InputError("the table needs a first row of headings, such as 题干, A, B, C, D, 答案")
                columns[meaning(heading)] = added.setdefault(heading, width + len(added))
                yield top, added[heading], heading
            yield line, columns[meaning(heading)], value
