"""The pieces on a page, and the printed lines that they make."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from gaokao_qa.questions.formats.notation import LEVEL, LOWERED, RAISED, settled, with_scripts

# Distances are in ems of the line's type.
_TAB_GAP = 0.9
_OPTION_GAP = 0.4
_WORD_GAP = 0.17
_SCRIPT_SIZE = 0.86  # a power or an index is set smaller than this
_RAISED_BY, _LOWERED_BY = 0.18, 0.06
_SAME_LINE = 0.55
_ENDS_WORD = re.compile(r"[!-~]")
_STARTS_WORD = re.compile(r"[0-9A-Za-z(\"']")
_HAN_WORDS = re.compile("[\u4e00-\u9fff]{3}")
_OPTION = re.compile(r"[A-H][.．、]")


@dataclass(slots=True)
class Box:
    """A rectangle, measured from the page's top left corner."""

    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def x(self) -> float:
        return (self.left + self.right) / 2

    @property
    def y(self) -> float:
        return (self.top + self.bottom) / 2

    def holds(self, other: "Box") -> bool:
        """Whether the other's centre is inside."""
        return self.left <= other.x <= self.right and self.top <= other.y <= self.bottom

    def touches(self, other: "Box", gap: float = 0) -> bool:
        """Whether the two overlap, or come within a gap of each other."""
        across = self.left - gap <= other.right and other.left - gap <= self.right
        return across and self.top - gap <= other.bottom and other.top - gap <= self.bottom


def around(boxes: Iterable[Box]) -> Box:
    """The smallest box that holds them all."""
    lefts, tops, rights, bottoms = zip(*((box.left, box.top, box.right, box.bottom) for box in boxes), strict=True)
    return Box(min(lefts), min(tops), max(rights), max(bottoms))


@dataclass(slots=True)
class Piece(Box):
    """Text in one size on one baseline, or a block: a picture's mark, or a table's rows."""

    text: str
    size: float
    baseline: float
    rows: Sequence[str] = ()  # a table's
    is_block: bool = False

    @classmethod
    def at(cls, box: Box, text: str, size: float, rows: Sequence[str] = ()) -> "Piece":
        """Something that fills a box, on a page whose type has this size. It stands in a line if it is low enough."""
        is_block = bool(rows) or box.height > 3 * size
        return cls(box.left, box.top, box.right, box.bottom, text, size, box.y + 0.35 * size, rows, is_block)


@dataclass
class Page:
    """A page's size, and what is printed on it."""

    width: float
    height: float
    pieces: list[Piece] = field(default_factory=list)


def body_size(pieces: Sequence[Piece]) -> float:
    """The size of the type in which the median character is set."""
    sizes = sorted(piece.size for piece in pieces for _ in piece.text)
    return sizes[len(sizes) // 2] if sizes else 10.5


def rows_of(pieces: Iterable[Piece]) -> list[list[Piece]]:
    """Pieces by printed line, from the top, each line from the left. Small type joins the nearest line of larger."""
    baselines: list[float] = []
    rows: list[list[Piece]] = []
    for piece in sorted(pieces, key=lambda it: (-round(it.size), it.text.startswith("["), -len(it.text))):
        place = bisect_left(baselines, piece.baseline)
        beside = [at for at in (place - 1, place) if 0 <= at < len(rows)]
        nearest = min(beside, key=lambda at: abs(baselines[at] - piece.baseline), default=None)
        if nearest is not None and _is_on_line(piece, rows[nearest][0]):
            rows[nearest].append(piece)
        else:
            baselines.insert(place, piece.baseline)
            rows.insert(place, [piece])
    return [sorted(row, key=lambda it: (round(it.left), -it.baseline)) for row in rows]


def _is_on_line(piece: Piece, first: Piece) -> bool:
    is_tall = piece.height > 1.5 * piece.size
    return abs(piece.baseline - first.baseline) < (piece.height / 2 if is_tall else _SAME_LINE * first.size)


def line_of(row: Sequence[Piece]) -> str:
    """A printed line. A wide gap is a tab; the thin one that Word leaves between Chinese and Latin is nothing."""
    words = [piece for piece in row if _HAN_WORDS.search(piece.text)]  # these are seldom powers or indices
    size = body_size(words) if words else max(piece.size for piece in row)
    parts: list[tuple[str, int]] = []
    base = min(row, key=lambda piece: abs(piece.size - size))
    for last, piece in pairwise([row[0], *row]):
        gap = (piece.left - last.right) / size
        if gap > _TAB_GAP:
            parts.append(("\t", LEVEL))
        elif _is_word_break(last.text, piece.text, gap):
            parts.append((" ", LEVEL))
        level = _level(piece, base)
        base = piece if _SCRIPT_SIZE < piece.size / size < 1 / _SCRIPT_SIZE else base
        parts.append((piece.text, level))
    line = re.sub(r"[ \u3000]*\t[ \t\u3000]*", "\t", settled(with_scripts(parts)))
    return re.sub(r"(?<=[(（])\t(?=[)）])", "  ", line).strip()


def _is_word_break(before: str, after: str, gap: float) -> bool:
    if gap > _OPTION_GAP and _OPTION.match(after):
        return True
    return gap > _WORD_GAP and bool(_ENDS_WORD.match(before[-1:]) and _STARTS_WORD.match(after))


def _level(piece: Piece, base: Piece) -> int:
    if piece.size >= _SCRIPT_SIZE * base.size:
        return LEVEL
    rise = (base.baseline - piece.baseline) / base.size
    return RAISED if rise > _RAISED_BY else LOWERED if rise < -_LOWERED_BY else LEVEL
