"""A PDF's pages: text, tables and pictures."""

import math
import re
import threading
from contextlib import closing
from typing import Any

import pypdfium2

from gaokao_qa.errors import InputError
from gaokao_qa.questions.formats.document import FIGURE, Document
from gaokao_qa.questions.formats.notation import UNKNOWN
from gaokao_qa.questions.formats.pictures import LONGEST_SIDE, MAX_FILE_PIXELS, MAX_PIXELS, picture_of
from gaokao_qa.questions.formats.printed import ocr
from gaokao_qa.questions.formats.printed.artwork import Artwork, artwork_on
from gaokao_qa.questions.formats.printed.glyphs import text_pieces, view_of
from gaokao_qa.questions.formats.printed.order import lines_of
from gaokao_qa.questions.formats.printed.page import Box, Page, Piece, around, body_size
from gaokao_qa.questions.formats.printed.ruling import table_in, touching, with_bar

MAX_PAGES = 500
MAX_PAGE_CHARACTERS = 30_000
_MOST_MARKS = 3000  # lines and shapes on a page that are told apart; more make one drawing
_MOST_STAMPED = 60  # characters that a scanner or a site may add to a scanned page
_SCAN_COVERS = 0.4  # of its page, at least
_LEAST_OUTLINES = 200
_MOSTLY = 0.8  # a file with a larger share of scanned pages is refused if they cannot be read
_MOST_COMPARISONS = 2_000_000  # of a page's artwork with its text; beyond this the artwork is one bare FIGURE
_PICTURE_DPI = 180
_WATERMARK_SIZE = 3  # times the size of the page's type
_LONGEST_LABEL = 24  # in characters; a drawing with longer text in it is a frame or a background
_OPENS_ITEM = re.compile(r"[A-H][.．、]|\d{1,3}[．、]")
_PDFIUM = threading.Lock()  # the library may be used by only one thread at a time


def pdf_document(data: bytes, name: object) -> Document:
    """The lines of a PDF in reading order, without running heads."""
    try:
        with _PDFIUM, closing(pypdfium2.PdfDocument(data)) as pdf:
            if len(pdf) > MAX_PAGES:
                raise InputError(
                    f"{name}: {len(pdf):,} pages, more than the limit of {MAX_PAGES}; split it",
                    "too_large",
                    advice=f"一个 PDF 最多 {MAX_PAGES} 页，请拆开后分批提交。",
                )
            reader = _Reader(name)
            pages = []
            for at in range(len(pdf)):
                with closing(pdf[at]) as page:
                    pages.append(reader.page(page, at + 1))
            can_recognise = ocr.is_installed() and len(reader.scans) <= ocr.MAX_SCANNED_PAGES
            if not can_recognise and len(reader.scans) > _MOSTLY * len(pages):
                raise ocr.too_many_pages(name) if ocr.is_installed() else ocr.not_installed(name)
            images = {at: _scan(pdf, at) for at in reader.scans} if can_recognise else {}
    except pypdfium2.PdfiumError as error:
        raise InputError(f"{name}: a PDF that is damaged or needs a password ({error})", "pdf") from None
    for at, image in images.items():
        pages[at] = ocr.recognised(image.convert("RGB"))
    document = reader.document
    document.lines, document.recognised = lines_of(pages), bool(images)
    document.unread_pages = [at + 1 for at in reader.scans if at not in images]
    return document


def _scan(pdf: Any, at: int) -> Any:
    with closing(pdf[at]) as page:
        return page.render(ocr.LONGEST_SIDE / max(page.get_size()), grayscale=True).to_pil().copy()


def _is_scan(whole: Box, pieces: list[Piece], art: Artwork) -> bool:
    """Whether a page's words are in pictures, in outlines, or in a font that does not say which characters it draws."""
    text = "".join(piece.text.strip() for piece in pieces).replace(UNKNOWN, "\0")
    if text.count("\0") > len(text) / 3:
        return True
    covered = sum(image.width * image.height for image in art.images) / (whole.width * whole.height)
    return len(text) < _MOST_STAMPED and (covered > _SCAN_COVERS or len(art.shapes) > _LEAST_OUTLINES)


class _Reader:
    def __init__(self, name: object) -> None:
        self.document = Document()
        self.scans: list[int] = []  # the places of the pages that have no usable text
        self._name = name
        self._drawn_pixels = 0

    def page(self, page: Any, number: int) -> Page:
        with closing(page.get_textpage()) as text:
            if text.count_chars() > MAX_PAGE_CHARACTERS:
                raise self._too_large(number, f"{MAX_PAGE_CHARACTERS:,} characters")
            view = view_of(page, text)
            pieces = text_pieces(text, view)
        if view.whole.width <= 0 or view.whole.height <= 0:  # cropped to nothing
            return Page(1, 1, [])
        page.set_rotation(90 * view.quarters)
        art, whole, size = artwork_on(page, view), view.whole, body_size(pieces)
        if art.most_pixels > MAX_PIXELS:
            raise self._too_large(number, f"{MAX_PIXELS:,} pixels in a picture")
        if _is_scan(whole, pieces, art):
            self.scans.append(number - 1)
            return Page(whole.width, whole.height, _with_spaces([it for it in pieces if UNKNOWN not in it.text]))
        pieces = [piece for piece in pieces if piece.size < _WATERMARK_SIZE * size]
        pieces = self._with_artwork(page, whole, pieces, art, size)
        return Page(whole.width, whole.height, _with_spaces(pieces))

    def _too_large(self, number: int, limit: str) -> InputError:
        advice = f"第 {number} 页的内容太多或图片太大，请删去这一页，或降低分辨率后重新导出。"
        return InputError(f"{self._name}: page {number} passes the limit of {limit}", "too_large", advice=advice)

    def _with_artwork(self, page: Any, whole: Box, pieces: list[Piece], art: Artwork, size: float) -> list[Piece]:
        """The pieces, with fractions, pictures and tables in the places of the text that they hold."""
        rules, shapes = art.rules, art.shapes
        if len(rules) + len(shapes) > _MOST_MARKS:
            rules, shapes = [], [around(rules + shapes)]
        grids = []
        groups = touching(rules, size / 5)
        if (len(groups) + len(shapes) + len(art.images)) * len(pieces) > _MOST_COMPARISONS:
            return [*pieces, Piece.at(around(rules + shapes + art.images), FIGURE, size)]
        for group in groups:
            box = around(group)
            if box.height < size / 3:
                pieces = with_bar(box, pieces, size)
            if table_in(group, _within(box, pieces), size):
                grids.append(group)
                shapes = [it for it in shapes if not _is_cell_diagonal(it, group, size)]
            elif min(box.width, box.height) > 2 * size or any(box.touches(it, size / 5) for it in art.shapes):
                shapes = [*shapes, box]
        drawings = [around(group) for group in touching([it for it in shapes if _is_figure(it, pieces)], size / 2)]
        drawings = [_with_labels(box, pieces, size) for box in drawings if min(box.width, box.height) > 0.6 * size]
        images = [it for it in art.images[:_MOST_MARKS] if min(it.width, it.height) > 0.4 * size]
        for group in touching([it for it in images + drawings if _is_figure(it, pieces) and whole.holds(it)], 0.3):
            box = around(group)
            labels = _within(box, pieces) if _is_figure(box, pieces) else []
            pieces = [*_without(labels, pieces), Piece.at(box, self._mark(page, whole, box), size)]
        for group in sorted(grids, key=lambda it: around(it).width):
            cells = [piece for piece in _within(around(group), pieces) if not piece.rows]
            if table := table_in(group, _with_spaces(cells), size):
                pieces = [*_without(cells, pieces), table]
        return pieces

    def _mark(self, page: Any, whole: Box, box: Box) -> str:
        """The mark of the picture that a part of the page makes."""
        scale = min(_PICTURE_DPI / 72, LONGEST_SIDE / max(box.width, box.height))
        self._drawn_pixels += math.ceil(box.width * box.height * scale**2)
        if self._drawn_pixels > MAX_FILE_PIXELS:
            return FIGURE
        cut = [max(0, it) for it in (box.left, whole.bottom - box.bottom, whole.right - box.right, box.top)]
        try:
            image = page.render(scale, crop=cut, draw_annots=False).to_pil()
        except ValueError:  # less than a pixel of it is on the page
            return FIGURE
        return self.document.mark(picture_of(image, 72 * scale))


def _within(box: Box, pieces: list[Piece]) -> list[Piece]:
    return [piece for piece in pieces if box.holds(piece)]


def _without(some: list[Piece], pieces: list[Piece]) -> list[Piece]:
    gone = set(map(id, some))
    return [piece for piece in pieces if id(piece) not in gone]


def _is_cell_diagonal(shape: Box, rules: list[Box], size: float) -> bool:
    table = around(rules)
    return table.holds(shape) and abs(shape.left - table.left) + abs(shape.top - table.top) < size


def _is_figure(box: Box, pieces: list[Piece]) -> bool:
    """Whether artwork is a figure with at most labels on it, and not a frame or a watermark behind the text."""
    inside = [piece for piece in pieces if box.touches(piece, -piece.size / 2)]
    return not any(
        len(it.text.strip()) > _LONGEST_LABEL or _OPENS_ITEM.match(it.text) or "。" in it.text for it in inside
    )


def _with_labels(drawing: Box, pieces: list[Piece], size: float) -> Box:
    """A drawing's box, grown to take in the short texts around it, such as the numbers on its axes."""
    if drawing.height < 3 * size:
        return drawing
    words = [piece for piece in pieces if piece.text.strip()]
    near = [piece for piece in words if drawing.touches(piece, 0.8 * size)]
    phrases = [
        around(it for it in words if abs(it.y - piece.y) < size / 2 and it.touches(piece, size)) for piece in near
    ]
    return around(
        [drawing, *(it for it in phrases if it.width < 7 * size and _is_figure(around([drawing, it]), pieces))]
    )


def _with_spaces(pieces: list[Piece]) -> list[Piece]:
    """A narrow space stays in its line. A wide one is left out, and so becomes a gap."""
    return [piece for piece in pieces if not piece.text.isspace() or piece.width < 0.9 * piece.size]
