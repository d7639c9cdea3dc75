"""Adds words and pictures to a Word paragraph, as python-docx's `add_run` and `add_picture` do.

Those are too slow for a bank: one goes through a text a character at a time, and the other through the whole document.
"""

import re
from itertools import count
from typing import Any
from weakref import WeakKeyDictionary

from docx.image.exceptions import InvalidImageStreamError, UnexpectedEndOfFileError, UnrecognizedImageError
from docx.image.image import Image
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.oxml.ns import qn
from docx.oxml.shape import CT_Inline
from docx.parts.image import ImagePart
from docx.shared import Cm
from lxml.etree import SubElement

from gaokao_qa.questions.formats.document import FIGURE

_RUN, _TEXT, _KEEP_SPACES = qn("w:r"), qn("w:t"), {qn("xml:space"): "preserve"}
_BREAKS = {"\t": qn("w:tab"), "\n": qn("w:br"), "\r": qn("w:br")}
_BREAK_OR_WORDS = re.compile("[\t\n\r]|[^\t\n\r]+")
_FIRST_LINK = 1000  # above those of a document's styles, settings and footer


class _Pictures:
    """What one document has used: the link to each picture's file, and the numbers of the shapes that show them."""

    def __init__(self) -> None:
        self.links: dict[str, str] = {}
        self.shapes = count(1)


_PICTURES: WeakKeyDictionary[Any, _Pictures] = WeakKeyDictionary()


def add_words(paragraph: Any, text: str) -> None:
    """Tabs and newlines become Word's own."""
    run = SubElement(paragraph._p, _RUN)
    for piece in _BREAK_OR_WORDS.findall(text):
        if piece in _BREAKS:
            SubElement(run, _BREAKS[piece])
        else:
            SubElement(run, _TEXT, _KEEP_SPACES if piece != piece.strip() else {}).text = piece


def add_picture(paragraph: Any, data: bytes, width: float, height: float) -> None:
    """The size is in centimetres. A picture that Word cannot show becomes its mark."""
    try:
        image = Image.from_blob(data)
    except (InvalidImageStreamError, UnexpectedEndOfFileError, UnrecognizedImageError, ZeroDivisionError):
        add_words(paragraph, FIGURE)
        return
    used = _PICTURES.setdefault(paragraph.part, _Pictures())
    if image.sha1 not in used.links:
        number = len(used.links) + 1
        used.links[image.sha1] = f"rId{_FIRST_LINK + number}"
        file = ImagePart.from_image(image, PackURI(f"/word/media/image{number}.{image.ext}"))
        paragraph.part.rels.add_relationship(RELATIONSHIP_TYPE.IMAGE, file, used.links[image.sha1])
    shape = CT_Inline.new_pic_inline(next(used.shapes), used.links[image.sha1], image.filename, Cm(width), Cm(height))
    paragraph.add_run()._r.add_drawing(shape)
