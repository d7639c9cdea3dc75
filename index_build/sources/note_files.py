"""The text of a file of notes, with its headings marked as in Markdown."""

import html
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

from gaokao_qa.common import files
from gaokao_qa.errors import InputError
from gaokao_qa.questions.formats.document import FIGURE
from gaokao_qa.questions.formats.word import word_document

MARKDOWN = (".md", ".markdown")
_UNSEEN = re.compile(r"(?is)<!--.*?(?:-->|\Z)|<(script|style|svg)\b.*?(?:</\1>|\Z)")
_HEADING_TAG = re.compile(r"(?i)<h([1-6])\b[^<>]*+>")
_BREAK_TAG = re.compile(r"(?i)</?(?:br|p|div|tr|li|h[1-6]|summary|details|table|hr)\b[^<>]*+>")
_CELL_END = re.compile(r"(?i)</t[dh]>")
_TAG = re.compile(r"</?[A-Za-z][A-Za-z\d-]*+(?:\s+[\w:-]++(?:=(?:\"[^\"<]*+\"|'[^'<]*+'|[^\s<>]++))?)*+\s*/?>", re.A)
_NO_CHARACTER = re.compile(r"&#\d{20,}+;?")  # html.unescape fails on a very long number
_ENDS_PARAGRAPH = tuple("。！？：”")
_FULL_LINE = 0.8  # of the usual width; a line this long was wrapped by the printer


def text_of(path: Path) -> str:
    """The text of a note in any format."""
    suffix = path.suffix.lower()
    if suffix in (".docx", ".pdf", ".pptx"):
        stat = path.stat()
        return _document_text(path, (stat.st_size, stat.st_mtime_ns))
    text = files.read_text(path)
    return _without_html(text) if suffix in MARKDOWN else text


@lru_cache(256)
def _document_text(path: Path, version: object) -> str:
    """Remembered for each version of the file, as a build first checks a folder's files and then reads them."""
    data = files.read_bytes(path)
    if path.suffix.lower() == ".pptx":
        return _slides(data, path)
    if path.suffix.lower() == ".docx":
        return word_document(data, path, heading_mark="# ").text.replace(FIGURE, "")
    from gaokao_qa.questions.formats.printed.pdf import pdf_document

    return _unwrapped(pdf_document(data, path).text.replace(FIGURE, "").split("\n"))


def _without_html(text: str) -> str:
    text = _HEADING_TAG.sub(lambda tag: "\n" + "#" * int(tag[1]) + " ", _UNSEEN.sub("", text))
    text = _TAG.sub("", _CELL_END.sub("\t", _BREAK_TAG.sub("\n", text)))
    return html.unescape(_NO_CHARACTER.sub("", text))


def _unwrapped(lines: list[str]) -> str:
    """Printed lines joined into paragraphs, so that no sentence is cut."""
    usual = sorted(map(len, lines))[len(lines) * 9 // 10]
    wrapped = (len(it) > _FULL_LINE * usual and "\t" not in it and not it.endswith(_ENDS_PARAGRAPH) for it in lines)
    return "".join(line if is_wrapped else line + "\n" for line, is_wrapped in zip(lines, wrapped, strict=True))


def _slides(data: bytes, path: Path) -> str:
    """Each slide under its title, with the speaker's notes."""
    import pptx

    stream, lines = files.open_zip(data, path), []
    try:
        for slide in pptx.Presentation(stream).slides:
            title = slide.shapes.title
            if title is not None and title.text.strip():
                lines.append("# " + " ".join(title.text.split()))
            lines += _shape_texts(shape for shape in slide.shapes if shape != title)
            if slide.has_notes_slide and slide.notes_slide.notes_text_frame:
                lines.append(slide.notes_slide.notes_text_frame.text)
    except Exception as error:  # a damaged file can fail anywhere in the zip, XML and PowerPoint layers
        raise InputError(f"{path}: not a readable .pptx file ({error})", "unreadable_document") from None
    return "\n".join(lines).replace("\v", "\n")


def _shape_texts(shapes: Iterable[Any]) -> Iterator[str]:
    for shape in sorted(shapes, key=lambda it: (it.top or 0, it.left or 0)):
        if shape.has_text_frame:
            yield shape.text_frame.text
        elif getattr(shape, "has_table", False):
            yield from ("\t".join(cell.text for cell in row.cells) for row in shape.table.rows)
        else:
            yield from _shape_texts(getattr(shape, "shapes", ()))
