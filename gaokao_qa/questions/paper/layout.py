"""Undoing page layout: the line breaks and stray spaces that a PDF leaves in text."""

import re
from itertools import pairwise

FULL_LINE = 24  # characters; a shorter line was ended by its author
_WIDE = "\u3400-\u9fff，。、；：？！“”‘’《》（）．"
_ENDED = tuple("。？！：:?!)）|]")
_ITEM = re.compile(r"[①-⑳|]|[(（]\d+[)）]|\d+[.．、)](?!\d)|材料[一二三四\d]")
_ROW = re.compile(r"\t|\||(?: +[-\d.%]+){2}$")
BLANK = re.compile(r"[(（]\s*+[)）]")
_STRAY_SPACE = re.compile(
    rf""" [ ](?: (?<=[{_WIDE}]{{8}}[ ])(?=[{_WIDE}]) | (?<=[{_WIDE}][ ])(?=[{_WIDE}]{{8}})
    | (?<=[，。、；“《（][ ]) | (?=[，。、；：”》）]) | (?<=\d[ ])(?=[年月日万亿]|世纪)
    | (?<=[年月][ ])(?=\d+[ ]?[月日]) )""",
    re.VERBOSE,
)


def is_full(line: str) -> bool:
    """Whether a line may have been broken by the page's edge."""
    return len(line) >= FULL_LINE and not line.endswith(_ENDED)


def unwrap(text: str, *, always: bool = False) -> str:
    """Text with its broken lines joined. Statements, table rows and paragraphs keep theirs, unless `always`."""
    lines = [stripped for line in text.split("\n") if (stripped := line.strip())]
    pieces = lines[:1]
    for before, line in pairwise(lines):
        broken = is_full(before) or line[0] in "，。、；）”(（" or before[-1] in "，、（“"
        if not always and (not broken or _ITEM.match(line) or _ROW.search(before) or _ROW.search(line)):
            pieces.append("\n")
        elif before[-1].isascii() and line[0].isascii():
            pieces.append(" ")
        pieces.append(line)
    return "".join(pieces)


def tidy(text: str) -> str:
    """Text without spaces inside its sentences, and with one spelling of the answer blank."""
    return BLANK.sub("（ ）", _STRAY_SPACE.sub("", text))
