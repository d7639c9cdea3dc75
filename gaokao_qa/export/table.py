"""Rows as .xlsx or .csv, in which text never becomes a formula."""

import csv
import io
from collections.abc import Iterable, Sequence
from datetime import date, time, timedelta
from typing import Any

from openpyxl import Workbook
from openpyxl.styles import Font
from openpyxl.utils import get_column_letter

from gaokao_qa.common.files import as_csv_text
from gaokao_qa.export.output import printable

Row = Sequence[object]
_WIDTHS = 8, 60


def table_bytes(header: Row, rows: Iterable[Row], suffix: str = ".xlsx") -> bytes:
    """A table as ".xlsx" or ".csv"."""
    table = [header, *rows]
    if suffix == ".csv":
        text = io.StringIO()
        csv.writer(text).writerows([_inert(_plain(value)) for value in row] for row in table)
        return text.getvalue().encode("utf-8-sig")  # without the mark, Excel misreads Chinese
    workbook = Workbook()
    sheet = workbook.worksheets[0]
    for line, row in enumerate(table, 1):
        for column, value in enumerate(row, 1):
            set_cell(sheet.cell(line, column), value)
    for column, cells in enumerate(sheet.iter_cols(max_row=min(len(table), 50)), 1):
        cells[0].font = Font(bold=True)
        width = max(len(str(cell.value or "").encode("gb18030")) for cell in cells) + 2
        sheet.column_dimensions[get_column_letter(column)].width = min(max(width, _WIDTHS[0]), _WIDTHS[1])
    sheet.freeze_panes, sheet.auto_filter.ref = "A2", sheet.dimensions
    return workbook_bytes(workbook)


def set_cell(cell: Any, value: object) -> None:
    """Puts a value in an openpyxl cell; text stays text."""
    cell.value = plain = _plain(value)
    if isinstance(plain, str):
        cell.data_type = "s"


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
