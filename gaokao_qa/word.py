"""The lines of a Word document, as its reader sees them: with automatic numbers, and tables row by row."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from gaokao_qa.errors import InputError
from gaokao_qa.files import open_zip

FIGURE = "[图]"
_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_SHOWN = {
    "tab": "\t",
    "br": "\n",
    "cr": "\n",
    "noBreakHyphen": "-",
    "drawing": FIGURE,
    "pict": FIGURE,
    "object": FIGURE,
}
_HIDDEN = frozenset(["pPr", "rPr", "del", "moveFrom", "Fallback"])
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
        raise InputError(f"{name}: not a readable .docx file ({error})") from None


def _value(element: Any, *path: str) -> str | None:
    found = None if element is None else element.find("/".join(_W + step for step in path))
    return None if found is None else found.get(_W + "val")


def _text(element: Any) -> str:
    tag = str(element.tag).rpartition("}")[2]
    if tag in _HIDDEN:
        return ""
    return element.text or "" if tag == "t" else _SHOWN.get(tag) or "".join(map(_text, element))


class _Reader:
    def __init__(self, document: Any, heading_mark: str) -> None:
        self._heading_mark = heading_mark
        self._styles = {style.get(_W + "styleId"): style for style in document.styles.element}
        parts = [link.target_part for link in document.part.rels.values() if link.reltype.endswith("/numbering")]
        self._lists = [child for part in parts for child in part.element]
        self._counts: dict[str, dict[int, int]] = defaultdict(dict)
        self._started: set[tuple[str, int]] = set()

    def lines(self, parent: Any) -> Iterator[str]:
        for child in parent:
            if child.tag == _W + "p":
                style = self._styles.get(_value(child, "pPr", "pStyle"))
                is_heading = re.match("(?i)heading|title", _value(style, "name") or "")
                yield (self._heading_mark if is_heading else self._number(child, style)) + _text(child)
            elif child.tag == _W + "tr":
                yield "\t".join("\n".join(self.lines(cell)) for cell in child.iterfind(_W + "tc"))
            else:
                yield from self.lines(child)

    def _definition(self, tag: str, number: str | None) -> Any:
        return next((it for it in self._lists if it.tag == _W + tag and it.get(f"{_W}{tag}Id") == number), None)

    def _number(self, paragraph: Any, style: Any) -> str:
        """The label that Word computes for a numbered paragraph."""
        owner = paragraph if _value(paragraph, "pPr", "numPr", "numId") else style
        list_id, depth = _value(owner, "pPr", "numPr", "numId"), int(_value(owner, "pPr", "numPr", "ilvl") or 0)
        instance = self._definition("num", list_id)
        shared_id = _value(instance, "abstractNumId")
        shared = self._definition("abstractNum", shared_id)
        if shared is None or list_id is None or shared_id is None:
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
