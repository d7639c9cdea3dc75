"""The text layer of a PDF page, as pieces."""

import ctypes
import math
from collections import Counter
from dataclasses import dataclass
from typing import Any

import pypdfium2.raw as pdfium

from gaokao_qa.questions.formats.notation import UNKNOWN, symbol, usual_characters
from gaokao_qa.questions.formats.printed.page import Box, Piece

_LEAST_SIZE = 3  # in points; question sites hide their names in smaller type
_MOST_SLANT = 5  # in degrees; text that slants more is a watermark, or runs along the binding
_WIDEST_GLYPH = 1.1  # in ems; some fonts claim far more
_LONGEST_STEP = 0.15  # in ems, between the glyphs of one piece


@dataclass(frozen=True)
class View:
    """A page turned clockwise by some quarters, so that its text is upright."""

    left: float
    bottom: float
    right: float
    top: float
    quarters: int

    @property
    def whole(self) -> Box:
        return self.box(self.left, self.bottom, self.right, self.top)

    def point(self, x: float, y: float) -> tuple[float, float]:
        """Where a point of the PDF's own space is seen."""
        if self.quarters % 2:
            return (y - self.bottom, x - self.left) if self.quarters == 1 else (self.top - y, self.right - x)
        return (self.right - x, y - self.bottom) if self.quarters else (x - self.left, self.top - y)

    def box(self, left: float, bottom: float, right: float, top: float) -> Box:
        """Where a rectangle of the PDF's own space is seen."""
        (x1, y1), (x2, y2) = self.point(left, bottom), self.point(right, top)
        return Box(min(x1, x2), min(y1, y2), max(x1, x2), max(y1, y2))


def view_of(page: Any, text: Any) -> View:
    """The view in which most of a page's text is upright."""
    matrix, count = pdfium.FS_MATRIX(), text.count_chars()
    turns: Counter[int] = Counter()
    for at in range(0, count, count // 50 + 1):
        if not pdfium.FPDFText_IsGenerated(text, at) and pdfium.FPDFText_GetMatrix(text, at, matrix):
            turns[round(_angle(matrix) / 90) % 4] += 1
    left, bottom, right, top = page.get_bbox()
    return View(left, bottom, right, top, turns.most_common(1)[0][0] if turns else page.get_rotation() // 90)


def _angle(matrix: Any) -> float:
    return math.degrees(math.atan2(matrix.b, matrix.a))


def text_pieces(text: Any, view: View) -> list[Piece]:
    """The visible, upright text of a page. Spaces are pieces of their own, since a blank may be ruled under them."""
    handle, matrix, edges = text.raw, pdfium.FS_MATRIX(), pdfium.FS_RECTF()
    x, y = ctypes.c_double(), ctypes.c_double()
    whole = view.whole
    pieces: list[Piece] = []
    for at in range(text.count_chars()):
        if pdfium.FPDFText_IsGenerated(handle, at):
            continue
        pdfium.FPDFText_GetMatrix(handle, at, matrix)
        size = abs(pdfium.FPDFText_GetFontSize(handle, at) * (matrix.c if view.quarters % 2 else matrix.d))
        slant = (_angle(matrix) - 90 * view.quarters + 180) % 360 - 180
        if size < _LEAST_SIZE or abs(slant) > _MOST_SLANT:
            continue
        pdfium.FPDFText_GetLooseCharBox(handle, at, edges)
        pdfium.FPDFText_GetCharOrigin(handle, at, x, y)
        box, baseline = view.box(edges.left, edges.bottom, edges.right, edges.top), view.point(x.value, y.value)[1]
        char = _character(handle, at)
        box.right = min(box.right, box.left + _WIDEST_GLYPH * size)
        last = pieces[-1] if pieces else None
        if (
            last
            and abs(last.baseline - baseline) < 0.05 * size
            and abs(last.size - size) < 0.05 * size
            and -0.6 * size < box.left - last.right < _LONGEST_STEP * size
            and last.text.isspace() == char.isspace()
        ):
            last.text += char
            last.right = max(last.right, box.right)
        elif char and whole.holds(box):
            pieces.append(
                Piece(box.left, baseline - 0.85 * size, box.right, baseline + 0.15 * size, char, size, baseline)
            )
    for piece in pieces:  # a character beyond the basic plane may come as two halves
        piece.text = usual_characters(piece.text.encode("utf-16", "surrogatepass").decode("utf-16", "replace"))
    overprinted = {(piece.text, round(piece.left / 2), round(piece.baseline / 2)): piece for piece in pieces}
    return list(overprinted.values())


def _character(handle: Any, at: int) -> str:
    code = pdfium.FPDFText_GetUnicode(handle, at)
    if 0xF020 <= code <= 0xF0FF:
        font = ctypes.create_string_buffer(128)
        pdfium.FPDFText_GetFontInfo(handle, at, font, len(font), None)
        return symbol(code, font.value.decode("latin-1"))
    if code in (0x2, 0xFFFE):  # PDFium's signs for a hyphen that ends a line
        return "-"
    if code in (0x9, 0xA, 0xD, 0xA0):
        return " "
    is_unmapped = code < 0x20 or 0xE000 <= code < 0xF900 or code == 0xFFFD or code >= 0xF0000
    return UNKNOWN if is_unmapped or pdfium.FPDFText_HasUnicodeMapError(handle, at) == 1 else chr(code)
