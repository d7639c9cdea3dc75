"""What straight lines on a page mean: tables, fractions, blanks to fill in, or parts of a drawing."""

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np

from gaokao_qa.questions.formats.notation import fraction
from gaokao_qa.questions.formats.printed.page import Box, Piece, around, line_of, rows_of

_LEAST_FILLED = 0.25  # of a table's cells; a chart's grid is emptier
_STARTS_ITEM = re.compile(r"[A-H][.．、]|\d{1,3}[.．、](?!\d)|[①-⑩【]")


def touching(boxes: Sequence[Box], gap: float) -> list[list[Box]]:
    """Boxes in groups, within which each is linked to the rest by gaps no wider than this."""
    left, top, right, bottom = np.array([(it.left, it.top, it.right, it.bottom) for it in boxes]).reshape(-1, 4).T
    free = np.ones(len(boxes), bool)
    groups = []
    for first in range(len(boxes)):
        if not free[first]:
            continue
        free[first] = False
        group = [boxes[first]]
        for box in group:
            across = (left <= box.right + gap) & (right >= box.left - gap)
            near = np.flatnonzero(free & across & (top <= box.bottom + gap) & (bottom >= box.top - gap))
            free[near] = False
            group += [boxes[at] for at in near.tolist()]
        groups.append(group)
    return groups


def table_in(rules: Sequence[Box], pieces: Sequence[Piece], size: float) -> Piece | None:
    """The table that touching rules draw around these pieces, unless they are a frame or a chart's grid."""
    box = around(rules)
    upright = [rule for rule in rules if rule.height > rule.width]
    flat = [rule for rule in rules if rule.height <= rule.width]
    xs = _distinct([box.left, box.right, *(rule.x for rule in upright if rule.height > size / 2)], size / 4)
    ys = _distinct([box.top, box.bottom, *(rule.y for rule in flat if rule.width > size / 2)], size / 2)
    if len(xs) < 3 or len(ys) < 3:
        return None
    cells: dict[tuple[int, int], list[Piece]] = defaultdict(list)
    for piece in pieces:
        row, column = bisect(ys[1:-1], piece.y), bisect(xs[1:-1], piece.x)
        while column and not _is_ruled(upright, Box(xs[column], piece.y, xs[column], piece.y), size):
            column -= 1  # a merged cell's text goes in its first place
        while row and not _is_ruled(flat, Box(piece.x, ys[row], piece.x, ys[row]), size):
            row -= 1
        cells[row, column].append(piece)
    starts = [  # for each row, the columns at which its cells start
        [at for at, x in enumerate(xs[:-1]) if not at or _is_ruled(upright, Box(x, y, x, y), size)]
        for y in ((top + bottom) / 2 for top, bottom in pairwise(ys))
    ]
    is_closed = min(_length(flat, box.top, size), 4 * _length(flat, box.bottom, size)) > box.width / 2
    if not is_closed or len(cells) < max(3, _LEAST_FILLED * sum(map(len, starts))):
        return None
    columns = [list(range(len(xs) - 1))] * len(starts)
    if len(xs) - 1 > max(map(len, starts)) or min(right - left for left, right in pairwise(xs)) < size:
        columns = [  # several tables touch, each with columns of its own
            [at for at, after in pairwise([*row, len(xs) - 1]) if cells[y, at] or xs[after] - xs[at] > size]
            for y, row in enumerate(starts)
        ]
    rows = ["\t".join(_cell_text(cells[y, x]) for x in row) for y, row in enumerate(columns)]
    return Piece.at(box, "", size, rows)


def _distinct(places: Iterable[float], least_gap: float) -> list[float]:
    kept: list[float] = []
    for place in sorted(places):
        if not kept or place - kept[-1] > least_gap:
            kept.append(place)
    return kept


def _is_ruled(rules: Sequence[Box], point: Box, size: float) -> bool:
    return any(rule.touches(point, size / 3) for rule in rules)


def _length(flat: Sequence[Box], y: float, size: float) -> float:
    """How much of a height is ruled."""
    level = [rule for rule in flat if abs(rule.y - y) < size / 2]
    return sum(around(group).width for group in touching(level, size / 3))


def _cell_text(pieces: list[Piece]) -> str:
    """A cell's wrapped lines joined, with a new line for each item."""
    lines = [line_of(row).replace("\t", " ") for row in rows_of(pieces)]
    return "".join(("\n" if at and _STARTS_ITEM.match(line) else "") + line for at, line in enumerate(lines))


def with_bar(bar: Box, pieces: list[Piece], size: float) -> list[Piece]:
    """The pieces, once a short flat rule is read as a fraction's bar or as a blank. An underline changes nothing."""
    near = [it for it in pieces if it.left < bar.right - 1 and it.right > bar.left + 1 and not it.is_block]
    over = [it for it in near if -0.1 * size < bar.y - it.baseline < 1.0 * size and it.text.strip()]
    under = [it for it in near if 0.3 * size < it.baseline - bar.y < 1.35 * size and it.text.strip()]
    if over and under and _is_fraction(bar, around(over), around(under), size):
        parts = [line_of(sorted(part, key=lambda it: it.left)) for part in (over, under)]
        whole = Piece(
            bar.left, around(over).top, bar.right, around(under).bottom, fraction(*parts), size, bar.y + size / 4
        )
        used = set(map(id, over + under))
        return [*(it for it in pieces if id(it) not in used), whole]
    beside = [it for it in pieces if abs(it.baseline - bar.y) < 0.4 * size and it.touches(bar, size)]
    if beside and not over and bar.width > size:
        blank = Piece(bar.left, bar.y - size, bar.right, bar.y, "____", beside[0].size, beside[0].baseline)
        return [*(it for it in pieces if it.text.strip() or not blank.holds(it)), blank]
    return pieces


def _is_fraction(bar: Box, over: Box, under: Box, size: float) -> bool:
    are_centred = all(abs(part.x - bar.x) < size / 3 for part in (over, under))
    return are_centred and -size / 2 < bar.width - max(over.width, under.width) < size
