"""The lines of a Word document, as its reader sees them once tracked changes are accepted."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from gaokao_qa.common.files import decode
from gaokao_qa.errors import InputError
from gaokao_qa.questions.formats import notation
from gaokao_qa.questions.formats.document import FIGURE, Document
from gaokao_qa.questions.formats.html import is_web_page, page_document
from gaokao_qa.questions.formats.notation import FORMULA, LEVEL, LOWERED, RAISED, UNKNOWN
from gaokao_qa.questions.formats.pictures import Album
from gaokao_qa.questions.formats.word.equations import equation_text, field_text
from gaokao_qa.questions.formats.word.numbering import Numbering
from gaokao_qa.questions.formats.word.package import Package, W, attribute, tag_of, value

Part = tuple[str, int]  # text, and whether it is raised or lowered
_SHOWN = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_UNSEEN = frozenset(["pPr", "rPr", "sdtPr", "tcPr", "del", "moveFrom", "rt", "rubyPr"])
_LEVELS = {"superscript": RAISED, "subscript": LOWERED}
_SPECK_POINTS = 4  # question sites hide pictures this small in their papers, as watermarks
_EMU_PER_POINT = 12_700
_POINTS_PER = {"pt": 1, "in": 72, "cm": 28.35, "mm": 2.835, "px": 0.75}
_DOT = "\ufdd2"  # a narrow picture, which after a label is its full stop
_LABELS_DOT = re.compile(rf"((?:^|\s)[A-H]|^\s*\d{{1,3}}){_DOT}(?!\s*[.．、])")
_OPTION = re.compile(r"\s*([A-H])\s*[.．、]")
_MOST_COLUMNS = 63  # Word's own limit


def word_document(data: bytes, name: object, heading_mark: str = "") -> Document:
    """One line for each paragraph or table row. With a `heading_mark`, headings are marked as in Markdown."""
    try:
        package = Package(data, name)
        reader = _Reader(package, name, heading_mark)
        reader.album.document.lines = list(map(notation.usual_characters, reader.lines(package.body)))
        return reader.album.document
    except InputError:
        raise
    except Exception as error:  # a damaged file can fail anywhere in the zip, XML and Word layers
        raise InputError(f"{name}: not a readable .docx file ({error})", "unreadable_document") from None


@dataclass
class _Field:
    code: str = ""
    shows_result: bool = False
    is_drawn: bool = False  # its code has been turned into text


class _Reader:
    def __init__(self, package: Package, name: object, heading_mark: str) -> None:
        self.album = Album(Document())
        self._package, self._name, self._heading_mark = package, name, heading_mark
        self._styles = {style.get(W + "styleId"): style for style in package.children("styles")}
        self._numbering = Numbering(package.children("numbering"))
        self._fields: list[_Field] = []
        self._floating: list[str] = []  # the lines of what is anchored in the paragraph being read

    def lines(self, parent: Any) -> list[str]:
        """The lines of the body, a cell or a text box."""
        lines: list[str] = []
        carried = ""
        outer, self._floating = self._floating, []
        for block in self._blocks(parent, "p", "tr", "altChunk"):
            if tag_of(block) == "tr":
                lines += [] if block.find(f"{W}trPr/{W}del") is not None else [self._row(block)]
            elif tag_of(block) == "altChunk":
                lines += self._embedded(self._package.part(attribute(block, "id")))
            elif _has_no_end(block):
                carried += self._text(block)
            else:
                lines.append(self._label(block) + carried + self._text(block))
                carried = ""
                place = _place_for_floating(lines) if self._floating else 0
                lines[place:place], self._floating = self._floating, []
        self._floating = outer
        return [*lines, carried] if carried else lines

    def _blocks(self, parent: Any, *tags: str) -> Iterator[Any]:
        for child in _shown_children(parent):
            yield from [child] if tag_of(child) in tags else self._blocks(child, *tags)

    def _row(self, row: Any) -> str:
        cells = []
        for cell in self._blocks(row, "tc"):
            span = min(int(value(cell, "tcPr", "gridSpan") or 1), _MOST_COLUMNS)
            cells += ["\n".join(self.lines(cell)), *[""] * (span - 1)]
        return "\t".join(cells)

    def _embedded(self, data: bytes) -> list[str]:
        """A web page or text that Word converts only on opening the file."""
        if data.startswith((b"PK\x03\x04", b"{\\rtf")):
            message = f"{self._name}: holds another document; open it in Word or WPS and save it again"
            raise InputError(message, "unreadable_document")
        text = decode(data, self._name)
        return self.album.adopt(page_document(text, self._name)) if is_web_page(text) else text.split("\n")

    def _label(self, paragraph: Any) -> str:
        style = self._styles.get(value(paragraph, "pPr", "pStyle"))
        number = self._numbering.label(paragraph, style)
        heading = self._heading_mark and re.match("(?i)heading ?([1-6]?)|title", value(style, "name") or "")
        return self._heading_mark.rjust(int(heading[1] or 1) + 1, "#") if heading else number

    def _text(self, paragraph: Any) -> str:
        text = notation.settled(notation.with_scripts(self._parts(paragraph)))
        self._fields = [it for it in self._fields if it.shows_result]  # a code left open must not hide the rest
        return _LABELS_DOT.sub(r"\1.", text).replace(_DOT, "")

    def _parts(self, parent: Any) -> Iterator[Part]:
        for child in _shown_children(parent):
            tag = tag_of(child)
            if tag == "r":
                yield from self._run(child)
            elif tag in ("oMath", "oMathPara"):
                yield equation_text(child), LEVEL
            elif tag == "fldSimple" and (drawn := field_text(child.get(W + "instr", ""))) is not None:
                yield drawn, LEVEL
            else:
                yield from self._parts(child)

    def _run(self, run: Any) -> Iterator[Part]:
        style = self._styles.get(value(run, "rPr", "rStyle"))
        level = _LEVELS.get(value(run, "rPr", "vertAlign") or value(style, "rPr", "vertAlign") or "", LEVEL)
        font = attribute(run.find(f"{W}rPr/{W}rFonts"), "ascii") or ""
        is_hidden = _is_on(run.find(f"{W}rPr/{W}vanish"))
        for child in _shown_children(run):
            tag, open_field = tag_of(child), self._fields[-1] if self._fields else None
            if tag == "fldChar":
                yield self._field_mark(child.get(W + "fldCharType")), LEVEL
            elif open_field and not open_field.shows_result:
                open_field.code += "" if open_field.is_drawn else self._content(child, font)
            elif not is_hidden and tag != "instrText":
                yield self._content(child, font), level

    def _field_mark(self, kind: str) -> str:
        """Follows a field's beginning, middle and end. Gives what its code draws, once that code is complete."""
        if kind == "begin":
            self._fields.append(_Field())
        if kind == "begin" or not self._fields:
            return ""
        current = self._fields[-1]
        outer = self._fields[-2] if len(self._fields) > 1 else None
        drawn = None if current.is_drawn or current.shows_result else field_text(current.code)
        current.is_drawn |= drawn is not None
        current.shows_result = not current.is_drawn and (outer is None or outer.shows_result)
        if kind == "end":
            self._fields.pop()
        if drawn and outer and not outer.shows_result:
            outer.code += re.sub(r"[,\\]", r"\\\g<0>", drawn)
            return ""
        return drawn or ""

    def _content(self, element: Any, font: str) -> str:
        match tag_of(element):
            case "t" | "instrText":
                return notation.in_font(element.text or "", font)
            case "sym":
                return notation.symbol(int(element.get(W + "char", "0"), 16), element.get(W + "font") or "Wingdings")
            case "symEx":
                return chr(int(code, 16)) if (code := attribute(element, "char")) else UNKNOWN
            case "ruby":
                return notation.with_scripts(self._parts(element))
            case "drawing" | "pict" | "object":
                return self._drawing(element)
        return _SHOWN.get(tag_of(element), "")

    def _drawing(self, element: Any) -> str:
        """A picture's mark, or a text box's text. What floats waits for the end of its paragraph."""
        if re.match("(?i)equation|mathtype", attribute(element.find("{*}OLEObject"), "ProgID") or ""):
            return FORMULA
        width, height = _size(element)
        inner = list(self._blocks(element, "txbxContent", "blip", "imagedata"))
        boxed = [line for it in inner if tag_of(it) == "txbxContent" for line in self.lines(it) if line.strip()]
        if not boxed and min(width, height) < _SPECK_POINTS:
            return _DOT if inner and width < _SPECK_POINTS and height < 3 * _SPECK_POINTS else ""
        pictures = [it for it in inner if tag_of(it) != "txbxContent" and _link(it)]
        marks = "".join(
            self.album.mark(self._package.part(_link(it)), width if len(pictures) == 1 else 0, _crop(it))
            for it in pictures
        )
        is_diagram = len(inner) > 2 and element.xpath(".//*[local-name()='wgp' or local-name()='group']")
        if not marks and (not inner or is_diagram):
            marks = FIGURE
        lines = [marks, *boxed] if marks else boxed
        is_floating = element.find("{*}anchor") is not None or "position:absolute" in _style(element)
        if is_floating or len(lines) > 1:
            self._floating += lines
            return ""
        return "".join(lines)


def _shown_children(parent: Any) -> Iterator[Any]:
    """An element's children, less deletions and settings, and with one of any alternatives."""
    for child in parent:
        tag = tag_of(child)
        if tag == "AlternateContent":
            choice, fallback = child.find("{*}Choice"), child.find("{*}Fallback")
            is_known = choice is not None and any(tag_of(it) in ("drawing", "p", "r", "oMath") for it in choice)
            chosen = choice if is_known or fallback is None else fallback
            yield from () if chosen is None else _shown_children(chosen)
        elif tag not in _UNSEEN:
            yield child


def _is_on(switch: Any) -> bool:
    return switch is not None and switch.get(W + "val") not in ("0", "false", "off")


def _has_no_end(paragraph: Any) -> bool:
    """Whether a paragraph's mark is deleted, so that it has no number and runs on into the next."""
    mark = paragraph.find(f"{W}pPr/{W}rPr")
    return mark is not None and any(tag_of(it) in ("del", "moveFrom") for it in mark)


def _place_for_floating(lines: list[str]) -> int:
    """After the paragraph that anchors it; but what floats beside options belongs to their stem."""
    for at in range(len(lines) - 1, -1, -1):
        option = _OPTION.match(lines[at])
        if not option or not lines[at][option.end() :].strip():
            break
        if option[1] == "A":
            return at
    return len(lines)


def _style(drawing: Any) -> str:
    return "".join(shape.get("style") for shape in drawing.iterfind("{*}*[@style]"))


def _size(drawing: Any) -> tuple[float, float]:
    """A drawing's width and height in points; an inch where it does not say."""
    if (extent := drawing.find("{*}*/{*}extent")) is not None:
        return int(extent.get("cx")) / _EMU_PER_POINT, int(extent.get("cy")) / _EMU_PER_POINT
    given = re.findall(r"(?<![\w-])(width|height):(\d*\.?\d+)(pt|in|cm|mm|px|)", _style(drawing))
    points = {side: float(amount) * _POINTS_PER.get(unit, 1) for side, amount, unit in given}
    return points.get("width", 72), points.get("height", 72)


def _link(picture: Any) -> str | None:
    return attribute(picture, "embed") or attribute(picture, "id") or attribute(picture, "link")


def _crop(picture: Any) -> tuple[float, ...]:
    """The shares cut from a picture's left, top, right and bottom."""
    cut = picture.getparent().find("{*}srcRect")
    return tuple(max(0, float((attribute(cut, side) or "0").rstrip("%"))) / 100_000 for side in "ltrb")
