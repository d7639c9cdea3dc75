"""The cells of an Excel workbook, as its user sees them. Only filled cells cost time or memory."""

import datetime
import io
import re
import warnings
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import partial
from typing import Any

from gaokao_qa.common.files import MAX_FILE_BYTES, decode, zip_members
from gaokao_qa.errors import InputError
from gaokao_qa.questions.formats.columns import Row
from gaokao_qa.questions.formats.html import is_web_page, page_document
from gaokao_qa.questions.formats.pictures import Album
from gaokao_qa.questions.formats.sheet_pictures import place_pictures
from gaokao_qa.questions.formats.tables import separated_rows

Cells = dict[int, dict[int, str]]  # the filled ones, by row and column from 1
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_XML_2003 = "{urn:schemas-microsoft-com:office:spreadsheet}"
_MAX_COLUMNS = 200


def tables_in(data: bytes, name: str) -> list[list[Row]]:
    """The rows of each sheet of a workbook, or of a text parted by its commonest separator, whatever the headings."""
    if is_workbook(data):
        return list(sheets(data, name).values())
    text = decode(data, name)
    if is_web_page(text):
        return [page_document(text, name).rows]
    return [list(separated_rows(text, max("\t,;，", key=text[:5000].count)))]


def is_workbook(data: bytes) -> bool:
    """Whether content is in one of the containers that Excel uses."""
    return data.startswith((b"PK\x03\x04", _OLD_OFFICE)) or bool(re.search(rb"<(?:ss:)?Workbook\s", data[:1000]))


def sheets(
    data: bytes, name: str, unzipped_limit: int = MAX_FILE_BYTES, album: Album | None = None
) -> dict[str, list[Row]]:
    """The filled rows of each visible sheet. A cell merged down over several rows shows in each of them.

    The pictures of an .xlsx go into the album, if there is one.
    """
    read: Callable[[bytes], Iterable[tuple[str, list[Row]]]]
    if data.startswith(_OLD_OFFICE):
        read, fault = _xls, "an old, damaged or password-protected Office file; save it as .docx or .xlsx, unprotected"
    elif not data.startswith(b"PK"):
        read, fault = _xml_2003, "not a readable workbook; save it as .xlsx"
    elif any(member.startswith("xl/") for member in zip_members(data, name, unzipped_limit)):
        read, fault = partial(_xlsx, album=album), "not a readable .xlsx file"
    else:
        message = f"{name}: a zip archive that is neither .docx nor .xlsx; unzip it, or save it as one of those"
        raise InputError(message, "unreadable_document")
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and validations, which are not read
            return dict(read(data))
    except Exception as error:  # a damaged file can fail anywhere in the zip, XML and Excel layers
        raise InputError(f"{name}: {fault} ({error})", "unreadable_document") from None


def _xlsx(data: bytes, album: Album | None) -> Iterable[tuple[str, list[Row]]]:
    """openpyxl's parts are used singly: as a whole it refuses other programs' styles, and makes every empty row."""
    from openpyxl.reader.excel import ExcelReader
    from openpyxl.styles.numbers import is_date_format
    from openpyxl.utils import range_boundaries
    from openpyxl.worksheet._reader import WorkSheetParser

    book: Any = ExcelReader(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
    book.read_manifest()
    book.read_strings()
    book.read_workbook()
    formats = _number_formats(book.archive)
    dates = {style for style, code in formats.items() if is_date_format(code)}
    for sheet, link in book.parser.find_sheets():
        if sheet.state != "visible" or "chartsheet" in link.Type:
            continue
        cells: Cells = defaultdict(dict)
        with book.archive.open(link.target) as source:
            parser: Any = WorkSheetParser(source, book.shared_strings, True, book.wb.epoch, dates)
            for row, found in parser.parse():
                for cell in found:
                    if text := _shown(cell["value"], formats.get(cell["style_id"], "")):
                        cells[row][cell["column"]] = text
        if album:
            place_pictures(book.archive, link.target, cells, album)
        merged = parser.merged_cells.mergeCell if parser.merged_cells else []
        yield sheet.name, _rows(cells, [range_boundaries(it.ref) for it in merged])


def _number_formats(archive: Any) -> dict[int, str]:
    from openpyxl.styles.numbers import BUILTIN_FORMATS
    from openpyxl.xml.functions import fromstring

    if "xl/styles.xml" not in archive.namelist():
        return {}
    styles = fromstring(archive.read("xl/styles.xml"))
    chinese = {31: "yyyy年m月d日", 57: "yyyy年m月", 58: "m月d日"}
    own = {int(it.get("numFmtId")): it.get("formatCode", "") for it in styles.iterfind("{*}numFmts/{*}numFmt")}
    codes = BUILTIN_FORMATS | chinese | own
    return {at: codes.get(int(it.get("numFmtId", 0)), "") for at, it in enumerate(styles.iterfind("{*}cellXfs/{*}xf"))}


def _xls(data: bytes) -> Iterable[tuple[str, list[Row]]]:
    import xlrd

    book = xlrd.open_workbook(file_contents=data, formatting_info=True, ragged_rows=True, logfile=io.StringIO())
    for sheet in book.sheets():
        cells: Cells = defaultdict(dict)
        for row in range(0 if sheet.visibility else sheet.nrows):
            for column, cell in enumerate(sheet.row(row), 1):
                if cell.value == "" or cell.ctype == xlrd.XL_CELL_ERROR:
                    continue
                value, style = cell.value, book.format_map.get(book.xf_list[cell.xf_index].format_key)
                if cell.ctype == xlrd.XL_CELL_DATE:
                    value = xlrd.xldate_as_datetime(value, book.datemode)
                elif cell.ctype == xlrd.XL_CELL_BOOLEAN:
                    value = bool(value)
                cells[row + 1][column] = _shown(value, (style and style.format_str) or "")
        if not sheet.visibility:
            merged = [(left + 1, top + 1, right, bottom) for top, bottom, left, right in sheet.merged_cells]
            yield sheet.name, _rows(cells, merged)


def _xml_2003(data: bytes) -> Iterable[tuple[str, list[Row]]]:
    """Excel's XML of 2003, which web sites export under the name .xls."""
    from lxml import etree

    root = etree.fromstring(data.strip(), etree.XMLParser(resolve_entities=False, no_network=True))
    for sheet in root.iter(f"{_XML_2003}Worksheet"):
        cells: Cells = defaultdict(dict)
        merged, row = [], 0
        for line in sheet.iter(f"{_XML_2003}Row"):
            row, column = int(line.get(f"{_XML_2003}Index", row + 1)), 0
            for cell in line.iter(f"{_XML_2003}Cell"):
                column = int(cell.get(f"{_XML_2003}Index", column + 1))
                if text := str(cell.xpath("string(*[local-name()='Data'])")):
                    cells[row][column] = text
                merged.append((column, row, column, row + int(cell.get(f"{_XML_2003}MergeDown", 0))))
                column += int(cell.get(f"{_XML_2003}MergeAcross", 0))
        yield sheet.get(f"{_XML_2003}Name", ""), _rows(cells, merged)


def _rows(cells: Cells, merged: list[Any]) -> list[Row]:
    """`merged` holds the left, top, right and bottom of each merged range."""
    lines = sorted(cells)
    reached: dict[int, int] = {}  # ranges cannot overlap, so each cell is filled at most once
    for left, top, _, bottom in sorted(span for span in merged if all(span)):
        if top > reached.get(left, 0) and left <= _MAX_COLUMNS and (text := cells.get(top, {}).get(left)):
            reached[left] = bottom
            for line in lines[bisect_right(lines, top) : bisect_right(lines, bottom)]:
                cells[line][left] = text
    widths = {line: max((column for column in cells[line] if column <= _MAX_COLUMNS), default=0) for line in lines}
    return [(line, [cells[line].get(column + 1, "") for column in range(widths[line])]) for line in lines]


def _shown(value: Any, number_format: str) -> str:
    if value is None or isinstance(value, str):
        return (value or "").replace("_x000D_", "")
    if isinstance(value, datetime.datetime):
        units = {"y": f"{value.year}年", "m": f"{value.month}月", "d": f"{value.day}日"}
        style = re.sub(r"\[.*?\]", "", number_format.lower())
        return "".join(text for unit, text in units.items() if unit in style) or str(value)
    if isinstance(value, int | float) and not isinstance(value, bool):
        if value % 1 == 0 and number_format and not number_format.strip("0"):  # as ids are given their leading zeros
            return f"{int(value):0{len(number_format)}}"
        if "?/" in number_format:
            return str(Fraction(value).limit_denominator(1000))
        return f"{value * 100:.10g}%" if "%" in number_format else f"{value:.15g}"
    return str(value)
