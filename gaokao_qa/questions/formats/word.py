"""The lines of a Word document, as its reader sees them: with automatic numbers, and tables row by row."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from gaokao_qa.common.files import open_zip
from gaokao_qa.errors import InputError
from gaokao_qa.questions.formats.document import FIGURE

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_SHOWN = {
    "tab": "\t",
    "br": "\n",
    "cr": "\n",
    "noBreakHyphen": "-",
}
_DRAWN = frozenset(["drawing", "pict", "object"])
_SPECK_POINTS = 4  # question sites hide pictures this small in their papers, as watermarks
_EMU_PER_POINT = 12_700
_SYMBOLS = dict(zip([f"F0{code:X}" for code in (*range(0x81, 0x8B), 0xAE, 0xB0, 0xB4)], "①②③④⑤⑥⑦⑧⑨⑩→°×", strict=True))
_HIDDEN = frozenset(["pPr", "rPr", "del", "moveFrom", "Fallback"])
_RAISED = str.maketrans("0123456789+-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻")
_HAN_DIGITS = "一二三四五六七八九十"
_NUMERALS = {
    "upperLetter": "ABCDEFGHIJKLMNOPQRSTUVWXYZ",
    "lowerLetter": "abcdefghijklmnopqrstuvwxyz",
    "decimalEnclosedCircle": "①②③④⑤⑥⑦⑧⑨⑩",
    "decimalEnclosedCircleChinese": "①②③④⑤⑥⑦⑧⑨⑩",
    "chineseCounting": _HAN_DIGITS,
    "chineseCountingThousand": _HAN_DIGITS,
    "japaneseCounting": _HAN_DIGITS,
}


def word_lines(data: bytes, name: object, heading_mark: str = "") -> list[str]:
    """One line for each paragraph or table row. A picture shows as FIGURE."""
    import docx

    try:
        document = docx.Document(open_zip(data, name))
        return list(_Reader(document, heading_mark).lines(document.element.body))
    except InputError:
        raise
    except Exception as error:  # a damaged file can fail anywhere in the zip, XML and Word layers
        raise InputError(f"{name}: not a readable .docx file ({error})", "unreadable_document") from None


def _value(element: Any, *path: str) -> str | None:
    found = None if element is None else element.find("/".join(_W + step for step in path))
    return None if found is None else found.get(_W + "val")


def _text(element: Any) -> str:
    tag = str(element.tag).rpartition("}")[2]
    if tag in _HIDDEN or (tag == "r" and _is_invisible(element)):
        return ""
    if tag in _DRAWN:
        return _drawn(element)
    if tag == "sym":
        return _SYMBOLS.get(element.get(_W + "char", "").upper(), "")
    if tag == "f":  # a fraction in an equation
        return "/".join(part if part.isalnum() else f"({part})" for part in map(_text, element) if part)
    inner = element.text or "" if tag == "t" else _SHOWN.get(tag) or "".join(map(_text, element))
    is_power = tag == "sup" or (tag == "r" and _value(element, "rPr", "vertAlign") == "superscript")
    return inner.translate(_RAISED) if is_power else inner


def _is_invisible(run: Any) -> bool:
    hidden = run.find(f"{_W}rPr/{_W}vanish")
    return hidden is not None and hidden.get(_W + "val") not in ("0", "false")


def _drawn(element: Any) -> str:
    """The text of a text box, nothing for a rule or a speck, and FIGURE for a picture."""
    if boxed := element.findall(f".//{_W}txbxContent/{_W}p"):
        return "\n".join(map(_text, boxed))
    sizes = [int(extent.get("cy")) / _EMU_PER_POINT for extent in element.iterfind(".//{*}extent")]
    for shape in element.iterfind("{*}*[@style]"):
        sizes += map(float, re.findall(r"height:(\d*\.?\d+)pt", shape.get("style")))
    return "" if sizes and max(sizes) < _SPECK_POINTS else FIGURE


class _Reader:
    def __init__(self, document: Any, heading_mark: str) -> None:
        self._heading_mark = heading_mark
        self._styles = {style.get(_W + "styleId"): style for style in document.styles.element}
        parts = [link.target_part for link in document.part.rels.values() if link.reltype.endswith("/numbering")]
        self._lists = {
            (tag, child.get(f"{_W}{tag}Id")): child
            for part in parts
            for tag in ("num", "abstractNum")
            for child in part.element.iterfind(_W + tag)
        }
        self._counts: dict[str, dict[int, int]] = defaultdict(dict)
        self._started: set[tuple[str, int]] = set()

    def lines(self, parent: Any) -> Iterator[str]:
        for child in parent:
            if child.tag == _W + "p":
                style = self._styles.get(_value(child, "pPr", "pStyle"))
                is_heading = re.match("(?i)heading ?([1-6]?)|title", _value(style, "name") or "")
                number = self._number(child, style)
                mark = is_heading and self._heading_mark and self._heading_mark.rjust(int(is_heading[1] or 1) + 1, "#")
                yield (mark or number) + _text(child)
            elif child.tag == _W + "tr":
                yield "\t".join("\n".join(self.lines(cell)) for cell in child.iterfind(_W + "tc"))
            else:
                yield from self.lines(child)

    def _number(self, paragraph: Any, style: Any) -> str:
        """The label that Word computes for a numbered paragraph."""
        owner = paragraph if _value(paragraph, "pPr", "numPr", "numId") else style
        list_id, depth = _value(owner, "pPr", "numPr", "numId"), int(_value(owner, "pPr", "numPr", "ilvl") or 0)
        instance = self._lists.get(("num", list_id))
        shared_id = _value(instance, "abstractNumId")
        shared = self._lists.get(("abstractNum", shared_id))
        if instance is None or shared is None or list_id is None or shared_id is None:
            return ""
        levels = {int(it.get(_W + "ilvl")): it for it in (*shared.iter(_W + "lvl"), *instance.iter(_W + "lvl"))}
        if _value(levels.get(depth), "numFmt") in ("bullet", "none"):
            return ""
        counts = self._counts[shared_id]
        restart = _value(instance.find(f"{_W}lvlOverride[@{_W}ilvl='{depth}']"), "startOverride")
        if restart and (list_id, depth) not in self._started:
            counts[depth] = int(restart) - 1
        self._started.add((list_id, depth))
        counts[depth] = counts.get(depth, int(_value(levels.get(depth), "start") or 1) - 1) + 1
        for deeper in [level for level in counts if level > depth]:
            del counts[deeper]

        def numeral(slot: re.Match[str]) -> str:
            level = int(slot[1]) - 1
            count, signs = counts.get(level, 1), _NUMERALS.get(_value(levels.get(level), "numFmt") or "", "")
            return signs[count - 1] if 0 < count <= len(signs) else str(count)

        return re.sub(r"%(\d)", numeral, _value(levels.get(depth), "lvlText") or "") + " "
