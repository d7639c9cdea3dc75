"""Undoing page layout: the line breaks and stray spaces that a PDF leaves in text."""

import re
from itertools import pairwise

FULL_LINE = 24  # characters; a shorter line was ended by its author
NARROWEST = 26  # half-width characters in a printed column
_WIDE = "\u3400-\u9fff，。、；：？！“”‘’《》（）．"
_ENDED = tuple("。？！：:?!)）|]")
_ITEM = re.compile(r"[①-⑳|]|[(（]\d+[)）]|\d+[.．、)](?!\d)|材料[一二三四\d]")
_ROW = re.compile(r"\t|\||(?<! )(?: ++[-\d.%]++){2}$")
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


def width_of(line: str) -> int:
    """A line's printed width, in half-width characters."""
    return len(line.encode("gb18030", "replace"))


def is_broken(line: str) -> bool:
    """Whether a line stops in the middle of a sentence."""
    return bool(line) and not line.endswith((*_ENDED, "．")) and not _ROW.search(line)


def may_continue(line: str) -> bool:
    """Whether a line can be the rest of the one above: it is no statement, part, picture or row."""
    return not (_ITEM.match(line) or _ROW.search(line) or line.startswith("[图"))


def is_unfinished(line: str, below: str) -> bool:
    """Whether punctuation shows that a line goes on below."""
    is_open = any(line.count(left) > line.count(right) and right in below for left, right in ("“”", "（）", "《》"))
    return is_open or line.endswith(tuple("，、（“《—→+=")) or below.startswith((*"，。、；）”》→", "——"))


def joined(line: str, below: str) -> str:
    """A line with its rest."""
    return line + " " * (line[-1:].isascii() and below[:1].isascii()) + below


def unwrap(text: str, *, always: bool = False) -> str:
    """Text with its broken lines joined. Statements, table rows and paragraphs keep theirs, unless `always`."""
    if "\n" not in text:
        return text.strip()
    lines = [_stripped(line) for line in text.strip().split("\n") if line.strip()]
    pieces = lines[:1]
    for before, line in pairwise(lines):
        broken = is_full(before) or line[0] in "，。、；）”(（" or before[-1] in "，、（“"
        if not always and (not broken or _ITEM.match(line) or _ROW.search(before) or _ROW.search(line)):
            pieces.append("\n")
        elif before[-1].isascii() and line[0].isascii():
            pieces.append(" ")
        pieces.append(line)
    return "".join(pieces)


def _stripped(line: str) -> str:
    has_empty_corner = line.startswith("\t") and "\t" in line.strip()
    return "\t" * has_empty_corner + line.strip()


def tidy(text: str) -> str:
    """Text without spaces inside its sentences, and with one spelling of the answer blank."""
    return BLANK.sub("（ ）", _STRAY_SPACE.sub("", text) if " " in text else text)
