"""The cells of an Excel workbook, as its user sees them."""

import datetime
import io
import re
import warnings
from typing import Any

from gaokao_qa.common.files import decode, zip_members
from gaokao_qa.errors import InputError
from gaokao_qa.questions.formats.tables import Row, separated_rows

_MERGED = re.compile(rb'<(?:\w+:)?mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
_MAX_COLUMNS = 200


def tables_in(data: bytes, name: str) -> list[list[Row]]:
    """The rows of each sheet of a workbook, or of a text parted by its commonest separator, whatever the headings."""
    if data.startswith(b"PK"):
        zip_members(data, name)
        return list(sheets(data, name).values())
    text = decode(data, name)
    return [list(separated_rows(text, max("\t,;，", key=text[:5000].count)))]


def sheets(data: bytes, name: str) -> dict[str, list[Row]]:
    """The rows of each visible sheet. A cell merged down over several rows shows in each of them."""
    import openpyxl

    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and validations, which are not read
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            return {sheet.title: _rows(sheet) for sheet in book.worksheets if sheet.sheet_state == "visible"}
    except Exception as error:  # a damaged file can fail anywhere in the zip, XML and Excel layers
        raise InputError(f"{name}: not a readable .xlsx file ({error})", "unreadable_document") from None


def _rows(sheet: Any) -> list[Row]:
    from openpyxl.utils import range_boundaries

    sheet.reset_dimensions()  # other programs often record them wrongly
    rows = [[_shown(cell) for cell in cells[:_MAX_COLUMNS]] for cells in sheet.iter_rows()]
    with sheet._get_source() as source:  # a read-only sheet does not list its merged cells
        merged = [range_boundaries(span.decode()) for span in _MERGED.findall(source.read())]
    for left, top, _, bottom in merged:
        for cells in rows[top:bottom]:
            if any(cells) and left <= len(rows[top - 1]):
                cells += [""] * (left - len(cells))
                cells[left - 1] = rows[top - 1][left - 1]
    return list(enumerate(rows, 1))


def _shown(cell: Any) -> str:
    value = cell.value
    if value is None or isinstance(value, str):
        return (value or "").replace("_x000D_", "")
    if isinstance(value, datetime.datetime):
        units = {"y": f"{value.year}年", "m": f"{value.month}月", "d": f"{value.day}日"}
        style = re.sub(r"\[.*?\]", "", cell.number_format.lower())
        return "".join(text for unit, text in units.items() if unit in style) or str(value)
    if isinstance(value, int | float) and not isinstance(value, bool):
        if isinstance(value, int) and not cell.number_format.strip("0"):  # as ids are given their leading zeros
            return f"{value:0{len(cell.number_format)}}"
        return f"{value * 100:.10g}%" if "%" in cell.number_format else f"{value:.15g}"
    return str(value)
