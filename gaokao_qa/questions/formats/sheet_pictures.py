"""The pictures of a workbook, each marked in the cell of the question that it lies on."""

import re
from collections.abc import Iterator
from typing import Any

from gaokao_qa.questions.formats.document import FIGURE
from gaokao_qa.questions.formats.pictures import Album

_STEM_HEADING = re.compile(r"题干|题目(?!类型|编号)|试题内容|(?i:^(?:question|stem)$)")
_TEXT_HEADING = re.compile(r"选项|解析|材料|^[A-H]$|(?i:option|explanation)")
_CELL_PICTURE = re.compile(r'=?(?:_xlfn\.)?DISPIMG\("([^"]+)",\s*\d+\)')  # as WPS stores a picture in a cell
_CELL_PICTURES = "xl/cellimages.xml"


def place_pictures(archive: Any, sheet: str, cells: dict[int, dict[int, str]], album: Album) -> None:
    """Adds the marks to a sheet's cells. A picture beside a question, in any other column, goes to its stem."""
    placed = [*_floating(archive, sheet), *_in_cells(archive, cells)]
    if not placed:
        return
    headings = ((row, at) for row in sorted(cells)[:20] for at, text in cells[row].items() if _is_stem_heading(text))
    top, stem = next(headings, (0, 0))
    for row, column, data in sorted(placed, key=lambda it: it[:2]):
        if row > top and row in cells:
            column = column if not top or _TEXT_HEADING.search(cells[top].get(column, "")) else stem
            mark = album.mark(data) if data else FIGURE
            cells[row][column] = f"{cells[row].get(column, '')}\n{mark}".lstrip("\n")


def _is_stem_heading(text: str) -> bool:
    return len(text) < 12 and bool(_STEM_HEADING.search(text))


def _floating(archive: Any, sheet: str) -> Iterator[tuple[int, int, bytes]]:
    for drawing in _links(archive, sheet, "drawing").values():
        images = _links(archive, drawing, "image")
        for anchor in _xml(archive, drawing):
            row, column = anchor.findtext("{*}from/{*}row"), anchor.findtext("{*}from/{*}col")
            if row and column:
                yield from ((int(row) + 1, int(column) + 1, data) for data in _images(archive, anchor, images))


def _in_cells(archive: Any, cells: dict[int, dict[int, str]]) -> Iterator[tuple[int, int, bytes]]:
    if _CELL_PICTURES not in archive.NameToInfo:
        return
    images = _links(archive, _CELL_PICTURES, "image")
    named = {name.get("name"): it for it in _xml(archive, _CELL_PICTURES) for name in it.iterfind(".//{*}cNvPr")}
    for row, line in cells.items():
        for column, text in line.items():
            if formula := _CELL_PICTURE.fullmatch(text):
                line[column] = ""
                yield (
                    row,
                    column,
                    next(_images(archive, named[formula[1]], images), b"") if formula[1] in named else b"",
                )


def _images(archive: Any, element: Any, images: dict[str, str]) -> Iterator[bytes]:
    for blip in element.iterfind(".//{*}blip"):
        link = next((link for name, link in blip.items() if name.endswith("}embed")), None)
        yield archive.read(images[link]) if link in images else b""


def _links(archive: Any, part: str, kind: str) -> dict[str, str]:
    """The parts of one kind that a part links to, by their ids."""
    from openpyxl.packaging.relationship import get_dependents, get_rels_path

    if get_rels_path(part) not in archive.NameToInfo:
        return {}
    links = get_dependents(archive, get_rels_path(part))
    return {it.Id: it.target for it in links if it.Type.endswith("/" + kind) and it.target in archive.NameToInfo}


def _xml(archive: Any, part: str) -> Any:
    from openpyxl.xml.functions import fromstring

    return fromstring(archive.read(part))
