"""Word's automatic numbers, which the text of a paragraph does not hold."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from gaokao_qa.questions.formats.word.package import W, tag_of, value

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


class Numbering:
    """The lists of a document, counted as its paragraphs go by."""

    def __init__(self, definitions: Iterable[Any]) -> None:
        self._lists = {(tag_of(it), it.get(f"{W}{tag_of(it)}Id")): it for it in definitions}
        self._counts: dict[str, dict[int, int]] = defaultdict(dict)
        self._started: set[tuple[str, int]] = set()

    def label(self, paragraph: Any, style: Any) -> str:
        """The label that Word computes for a numbered paragraph."""
        owner = paragraph if value(paragraph, "pPr", "numPr", "numId") else style
        list_id, depth = value(owner, "pPr", "numPr", "numId"), int(value(owner, "pPr", "numPr", "ilvl") or 0)
        instance = self._lists.get(("num", list_id))
        shared_id = value(instance, "abstractNumId")
        shared = self._lists.get(("abstractNum", shared_id))
        if instance is None or shared is None or list_id is None or shared_id is None:
            return ""
        levels = {int(it.get(W + "ilvl")): it for it in (*shared.iter(W + "lvl"), *instance.iter(W + "lvl"))}
        if value(levels.get(depth), "numFmt") in ("bullet", "none"):
            return ""
        counts = self._counts[shared_id]
        restart = value(instance.find(f"{W}lvlOverride[@{W}ilvl='{depth}']"), "startOverride")
        if restart and (list_id, depth) not in self._started:
            counts[depth] = int(restart) - 1
        self._started.add((list_id, depth))
        counts[depth] = counts.get(depth, int(value(levels.get(depth), "start") or 1) - 1) + 1
        for deeper in [level for level in counts if level > depth]:
            del counts[deeper]

        def numeral(slot: re.Match[str]) -> str:
            level = int(slot[1]) - 1
            count, signs = counts.get(level, 1), _NUMERALS.get(value(levels.get(level), "numFmt") or "", "")
            return signs[count - 1] if 0 < count <= len(signs) else str(count)

        return re.sub(r"%(\d)", numeral, value(levels.get(depth), "lvlText") or "") + " "
