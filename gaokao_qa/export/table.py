"""Rows as .xlsx or .csv, in which text never becomes a formula."""

import csv
import io
from collections.abc import Iterable, Sequence
from datetime import date, time, timedelta
from typing import Any

from openpyxl import Workbook
from openpyxl.styles import Alignment, Font
from openpyxl.utils import get_column_letter

from gaokao_qa.common.files import as_csv_text
from gaokao_qa.export.output import printable

Row = Sequence[object]
_WIDTHS = 8, 60
_WRAPPED = Alignment(wrap_text=True, vertical="top")  # one for all sheets: openpyxl is slow to compare two equal ones


class Share(float):
    """A number from 0 to 1 that Excel shows as a percentage."""


def table_bytes(header: Row, rows: Iterable[Row], suffix: str = ".xlsx") -> bytes:
    """A table as ".xlsx" or ".csv"."""
    table = [header, *rows]
    if suffix == ".csv":
        text = io.StringIO()
        csv.writer(text).writerows([_inert(_plain(value)) for value in row] for row in table)
        return text.getvalue().encode("utf-8-sig")  # without the mark, Excel misreads Chinese
    workbook = Workbook()
    fill_sheet(workbook.worksheets[0], table)
    return workbook_bytes(workbook)


def fill_sheet(sheet: Any, table: Sequence[Row], widest: int = _WIDTHS[1]) -> None:
    """Puts a header and its rows in an openpyxl sheet, with long text wrapped and the header kept in view."""
    for line, row in enumerate(table, 1):
        for column, value in enumerate(row, 1):
            set_cell(cell := sheet.cell(line, column), value)
            cell.alignment = _WRAPPED
    for column, cells in enumerate(sheet.iter_cols(max_row=min(len(table), 50)), 1):
        cells[0].font = Font(bold=True)
        width = max(len(str(cell.value or "").encode("gb18030")) for cell in cells) + 3
        sheet.column_dimensions[get_column_letter(column)].width = min(max(width, _WIDTHS[0]), widest)
    sheet.freeze_panes, sheet.auto_filter.ref = "A2", sheet.dimensions


def set_cell(cell: Any, value: object) -> None:
    """Puts a value in an openpyxl cell; text stays text."""
    cell.value = plain = _plain(value)
    if isinstance(plain, str):
        cell.data_type = "s"
    elif isinstance(plain, Share):
        cell.number_format = "0%"


def workbook_bytes(workbook: Workbook) -> bytes:
    """A workbook as the content of an .xlsx file."""
    workbook.save(stream := io.BytesIO())
    return stream.getvalue()


def _plain(value: object) -> object:
    if value is None or isinstance(value, int | float | date | time | timedelta):
        return value
    return printable("；".join(map(str, value)) if isinstance(value, list | tuple) else str(value))


def _inert(value: object) -> object:
    return as_csv_text(value) if isinstance(value, str) else value
