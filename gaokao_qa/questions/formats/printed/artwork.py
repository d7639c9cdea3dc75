"""What is drawn on a PDF page, apart from its text."""

import ctypes
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import pypdfium2.raw as pdfium
from pypdfium2 import PdfMatrix

from gaokao_qa.questions.formats.printed.glyphs import View
from gaokao_qa.questions.formats.printed.page import Box

_THIN = 2.5  # in points
_MOST_SEGMENTS = 2000  # a page with more is a map or the like, whose paths are taken by their bounds
_MOST_NESTING = 8
_WHITE = (255, 255, 255)


@dataclass
class Artwork:
    """Boxes around flat and upright lines, around every other shape, and around pictures."""

    rules: list[Box] = field(default_factory=list)
    shapes: list[Box] = field(default_factory=list)
    images: list[Box] = field(default_factory=list)
    most_pixels: int = 0  # in any one of the images


def artwork_on(page: Any, view: View) -> Artwork:
    """The lines, shapes and pictures of a page."""
    art, segments = Artwork(), 0
    count = pdfium.FPDFPage_CountObjects(page)
    for item, kind, outer in _objects([pdfium.FPDFPage_GetObject(page, at) for at in range(count)], PdfMatrix()):
        edges = [ctypes.c_float() for _ in range(4)]
        pdfium.FPDFPageObj_GetBounds(item, *edges)
        box = view.box(*outer.on_rect(*(edge.value for edge in edges)))
        if kind == pdfium.FPDF_PAGEOBJ_IMAGE:
            width, height = ctypes.c_uint(), ctypes.c_uint()
            pdfium.FPDFImageObj_GetImagePixelSize(item, width, height)
            art.most_pixels = max(art.most_pixels, width.value * height.value)
            (art.rules if min(box.width, box.height) < _THIN else art.images).append(box)
            continue
        is_stroked, is_filled = _ink(item)
        if not (is_stroked or is_filled):
            continue
        if min(box.width, box.height) < _THIN:
            art.rules.append(box)
            continue
        segments += pdfium.FPDFPath_CountSegments(item)
        sides = _sides(item, _matrix(item).multiply(outer), view) if segments < _MOST_SEGMENTS else None
        if sides is None:
            art.shapes.append(box)
        elif is_stroked or len(sides) > 5:  # one filled rectangle is only shading
            art.rules += sides
    return art


def _objects(items: list[Any], outer: Any, depth: int = 0) -> Iterator[tuple[Any, int, Any]]:
    """Each path and image, with its kind and the matrix of the forms that it lies in."""
    for item in items:
        kind = pdfium.FPDFPageObj_GetType(item)
        if kind == pdfium.FPDF_PAGEOBJ_FORM and depth < _MOST_NESTING:
            inner = [pdfium.FPDFFormObj_GetObject(item, at) for at in range(pdfium.FPDFFormObj_CountObjects(item))]
            yield from _objects(inner, _matrix(item).multiply(outer), depth + 1)
        elif kind in (pdfium.FPDF_PAGEOBJ_PATH, pdfium.FPDF_PAGEOBJ_IMAGE):
            yield item, kind, outer


def _matrix(item: Any) -> Any:
    matrix = pdfium.FS_MATRIX()
    pdfium.FPDFPageObj_GetMatrix(item, matrix)
    return PdfMatrix.from_raw(matrix)


def _ink(path: Any) -> tuple[bool, bool]:
    """Whether a path is stroked, and whether it is filled with anything but white."""
    fill, stroke = ctypes.c_int(), ctypes.c_int()
    pdfium.FPDFPath_GetDrawMode(path, fill, stroke)
    colour = [ctypes.c_uint() for _ in range(4)]
    pdfium.FPDFPageObj_GetFillColor(path, *colour)
    return bool(stroke.value), bool(fill.value) and tuple(part.value for part in colour[:3]) != _WHITE


def _sides(path: Any, matrix: Any, view: View) -> list[Box] | None:
    """The lines of a path, if all of them are flat or upright."""
    x, y = ctypes.c_float(), ctypes.c_float()
    points = []
    for at in range(pdfium.FPDFPath_CountSegments(path)):
        segment = pdfium.FPDFPath_GetPathSegment(path, at)
        pdfium.FPDFPathSegment_GetPoint(segment, x, y)
        points.append((pdfium.FPDFPathSegment_GetType(segment), matrix.on_point(x.value, y.value)))
    sides = [
        view.box(*start, *end) for (_, start), (kind, end) in pairwise(points) if kind != pdfium.FPDF_SEGMENT_MOVETO
    ]
    is_curved = any(kind == pdfium.FPDF_SEGMENT_BEZIERTO for kind, _ in points)
    return None if is_curved or any(min(side.width, side.height) > 1 for side in sides) else sides
