"""Reading order: running heads left out, columns one after the other, and each picture with its question."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise, takewhile

from gaokao_qa.questions.formats.printed.page import Page, Piece, around, body_size, line_of, rows_of

_MARGIN = 0.13  # the share of a page's height, at its top and at its bottom, where running heads may stand
_OUTER_MARGIN = 0.07
_MOST_HEAD_LINES = 3
_LEAST_COLUMN_LINES = 5
_LEAST_GUTTER = 0.3  # in ems
_TITLE_SIZE = 1.2  # times the page's type
_LEAST_FULL_LINES = 3  # that show where a column's margin is
_MOST_SPLITS = 3
_PAGE_WORDS = re.compile(r".{0,40}第\s*\d+\s*页[^。]{0,30}|(?i:page) \d+.{0,9}")
_PAGE_NUMBER = re.compile(r"[-—–· ]*\d{1,3}(?: ?/ ?\d{1,3})?[-—–· ]*")
_NUMBERED = re.compile(r"\d{1,3}\s*[.．、](?!\d+\b[^年世])")
_OPTION = re.compile(r"(?<![A-Za-z])([A-H])\s*[.．、]")
_HAN = re.compile("[\u4e00-\u9fff]")
_OPENS_PART = re.compile(
    r"^(?:[一二三四五六七八九十][、.．]|第.{1,3}(?:卷|部分)|阅?读|材料|[下如右]图)|答案|解析|回答|完成|选择题"
)
_CONTENT = re.compile(
    r"[(（]?(?:[A-H]|\d{1,3})\s*[.．、)）]|[【\[]?(?:答案|解析|分析|详解|解答|点评|点睛|考点)|故选|[①-⑩]|[(（)）\s]+$"
)


def lines_of(pages: Sequence[Page]) -> list[str]:
    """The lines of the pages, as a person reads them."""
    return [line for pieces in _without_heads(pages) for column in _columns(pieces) for line in _column_lines(column)]


def _without_heads(pages: Sequence[Page]) -> Iterator[list[Piece]]:
    """Each page's pieces, less page numbers and whatever recurs in the margins."""
    edges = [_edge_rows(page) for page in pages]
    seen = Counter(
        key for page, sides in zip(pages, edges, strict=True) for key in {_key(r, page) for s in sides for r in s}
    )
    enough = max(2, len(pages) // 3)  # odd and even pages may differ, and so may the pages of keys
    for page, sides in zip(pages, edges, strict=True):
        size = body_size(page.pieces)
        heads: set[int] = set()
        for side in sides:
            for row in side:
                text, box = line_of(row), around(row)
                is_outermost = min(box.y, page.height - box.y) < _OUTER_MARGIN * page.height
                is_small_print = is_outermost and max(piece.size for piece in row) < 0.92 * size
                is_numbering = _PAGE_NUMBER.fullmatch(text) or any(map(_PAGE_WORDS.fullmatch, text.split("\t")))
                if _CONTENT.match(text) or not (is_numbering or is_small_print or seen[_key(row, page)] >= enough):
                    break
                heads.update(map(id, row))
        yield [piece for piece in page.pieces if id(piece) not in heads]


def _edge_rows(page: Page) -> tuple[list[list[Piece]], list[list[Piece]]]:
    """The lines in the top margin and those in the bottom one, from the edge inwards."""
    loose = [piece for piece in page.pieces if not piece.rows]
    top = rows_of(piece for piece in loose if piece.bottom < _MARGIN * page.height)
    bottom = rows_of(piece for piece in loose if piece.top > (1 - _MARGIN) * page.height)
    return top[:_MOST_HEAD_LINES], bottom[::-1][:_MOST_HEAD_LINES]


def _key(row: list[Piece], page: Page) -> tuple[str, int]:
    """What a running head keeps from page to page: its words without numbers, and roughly its height."""
    words = re.sub(r"[\d\s\U000f0000-\U000fffff]", "", "".join(piece.text for piece in row))
    return words, round(50 * around(row).y / page.height)


def _columns(pieces: list[Piece], splits: int = 0) -> Iterator[list[Piece]]:
    """The parts of a page that are each read from top to bottom. A title may span columns."""
    gutters = _gutters(pieces) if pieces and splits < _MOST_SPLITS else []
    cuts = [[(band, _sides(band, gutter)) for band in _bands(pieces, gutter)] for gutter in gutters]
    best = max(cuts, key=lambda cut: sum(len(band) for band, sides in cut if sides), default=[])
    if not any(sides for _, sides in best):
        yield pieces
        return
    for are_split, group in groupby(best, lambda pair: bool(pair[1])):
        if are_split:
            parts = [side for _, sides in group for side in sides]
        else:
            parts = [[piece for band, _ in group for piece in band]]
        for part in parts:
            yield from _columns(part, splits + 1)


def _gutters(pieces: list[Piece]) -> list[float]:
    """Places across the page that few lines cross, the clearest first."""
    whole, size = around(pieces), body_size(pieces)
    places = [whole.left + whole.width * step / 200 for step in range(40, 190)]
    crossings = [sum(piece.left - size / 3 < x < piece.right + size / 3 for piece in pieces) for x in places]
    stretches = [
        (count, [x for x, _ in same][-1])
        for count, same in groupby(zip(places, crossings, strict=True), lambda p: p[1])
    ]
    dips = [
        (count, x)
        for (before, _), (count, x), (after, _) in zip(stretches, stretches[1:], stretches[2:], strict=False)
        if before > count < after
    ]
    if len(stretches) > 1 and stretches[0][0] < stretches[1][0]:
        dips.append(stretches[0])
    return [x for _, x in sorted(dips)[:6]]


def _bands(pieces: list[Piece], gutter: float) -> list[list[Piece]]:
    """The page cut across into stretches whose lines all cross a gutter, or all leave it clear."""

    def crosses(row: list[Piece]) -> bool:
        if id(row) in titles:
            return True
        start = row[0].left
        for last, piece in pairwise([row[0], *row]):
            start = piece.left if piece.left - last.right > _LEAST_GUTTER * piece.size else start
            if start < gutter - piece.size and piece.right > gutter + piece.size:  # a comma may hang into it
                return True
        return False

    rows = rows_of(piece for piece in pieces if not piece.is_block) + [[it] for it in pieces if it.is_block]
    rows.sort(key=lambda row: around(row).top)
    least = _TITLE_SIZE * body_size(pieces)
    titles = set(map(id, takewhile(lambda row: all(piece.size > least for piece in row), rows)))
    return [[piece for row in band for piece in row] for _, band in groupby(rows, crosses)]


def _sides(band: list[Piece], gutter: float) -> tuple[list[Piece], ...]:
    """The two columns of a band, or none if what stands side by side is options, cells or captions."""
    left, right = [it for it in band if it.left < gutter], [it for it in band if it.left >= gutter]
    if not left or not right or around(left).right > gutter + 1.5 * body_size(band):
        return ()
    size = body_size(band)
    left_rows, right_rows = rows_of(left), rows_of(right)
    if len(left_rows) < _LEAST_COLUMN_LINES or around(right).top - around(left).top > 8 * size:
        return ()
    left_lines = [*map(line_of, left_rows), ""]
    beside = [(line_of(row), at) for row in right_rows if (at := _row_beside(row, left_rows)) is not None]
    paired = sum(
        _continues(left_lines[at], line) and not _continues(left_lines[at], left_lines[at + 1]) for line, at in beside
    )
    starts = sum(bool(_NUMBERED.match(line) or _OPTION.match(line)) for line in map(line_of, right_rows))
    is_full = max(around(row).width for row in left_rows) > 0.6 * (around(right).left - around(left).left)
    is_prose = len(right_rows) >= 2 * _LEAST_COLUMN_LINES or len(left_rows) >= 3 * _LEAST_COLUMN_LINES
    has_words = any(it.rows or (re.search(r"\w.*\w", it.text) and not it.text.startswith("[图")) for it in right)
    is_column = starts > 2 * paired or (not paired and is_full and is_prose and has_words)
    return (left, right) if is_column else ()


def _row_beside(row: list[Piece], others: list[list[Piece]]) -> int | None:
    return next((at for at, it in enumerate(others) if abs(it[0].baseline - row[0].baseline) < row[0].size / 2), None)


def _continues(left: str, right: str) -> bool:
    """Whether a line goes on with the option, or the numbered key, that follows the last one to its left."""
    if (label := _OPTION.match(right)) and (labels := _OPTION.findall(left)):
        return ord(label[1]) == ord(labels[-1]) + 1
    numbers = re.findall(r"(\d{1,3})\s*[.．、]", left)
    return bool(numbers and re.match(rf"{int(numbers[-1]) + 1}\s*[.．、]", right))


def _column_lines(pieces: list[Piece]) -> Iterator[str]:
    rows = rows_of(piece for piece in pieces if not piece.is_block)
    apart: list[Piece] = []
    for block in (piece for piece in pieces if piece.is_block):
        if not block.rows and (row := _labelled_row(block, rows)):
            row.append(block)
            row.sort(key=lambda piece: piece.left)
        else:
            apart.append(block)
    lines = [line_of(row) for row in rows]
    heights = [min(piece.baseline for piece in row if not piece.is_block) for row in rows]
    before: dict[int, list[Piece]] = {}
    for block in apart:
        before.setdefault(_place(block, lines, heights), []).append(block)
    edges = sorted(around(row).right for row in rows)[-_LEAST_FULL_LINES:]
    held = ""
    for at, (line, row) in enumerate(zip(lines, rows, strict=True)):
        yield from _block_lines(before.get(at, []))
        is_full = len(rows) > 2 * _LEAST_FULL_LINES and min(around(row).right, edges[0]) > edges[-1] - 1.1 * row[0].size
        if is_full and at + 1 < len(lines) and at + 1 not in before and _is_cut_option(held + line, lines[at + 1]):
            held += line
        else:
            yield held + line
            held = ""
    yield from _block_lines(before.get(len(lines), []))


def _is_cut_option(line: str, following: str) -> bool:
    """Whether options side by side run on past the margin. Their tabs hide from the parser that the line is full."""
    is_mid_word = _HAN.match(line[-1:]) and _HAN.match(following)
    return bool(is_mid_word and re.search(r"\t[B-H]\s*[.．、]", line) and not _OPENS_PART.search(following))


def _labelled_row(picture: Piece, rows: list[list[Piece]]) -> list[Piece] | None:
    """The line in which a picture is an option: a bare label stands just to its left."""
    for row in rows:
        before = [piece for piece in row if piece.x < picture.left]
        if before and picture.top < before[-1].baseline < picture.bottom + picture.size:
            is_near = picture.left - before[-1].right < 3 * picture.size
            if is_near and re.search(r"(?:^|\s)[A-H]\s*[.．、]$", line_of(before)):
                return row
    return None


def _place(block: Piece, lines: list[str], baselines: list[float]) -> int:
    """The line before which a block is read. One that floats beside text goes between that stem and its options."""
    beside = [at for at, baseline in enumerate(baselines) if block.top + block.size / 2 < baseline < block.bottom]
    if not beside:
        return sum(baseline < block.y for baseline in baselines)
    middle = beside[(len(beside) - 1) // 2]
    start = next((at for at in range(middle, -1, -1) if _NUMBERED.match(lines[at])), -1)
    for at in range(start + 1, len(lines)):
        if re.match(r"A\s*[.．、]", lines[at]) or (at > middle and _NUMBERED.match(lines[at])):
            return at
    return beside[-1] + 1


def _block_lines(blocks: list[Piece]) -> Iterator[str]:
    """Tables row by row, and pictures that stand side by side on one line."""
    shelves: list[list[Piece]] = []
    for block in sorted(blocks, key=lambda it: it.top):
        if shelves and block.top < shelves[-1][0].y:
            shelves[-1].append(block)
        else:
            shelves.append([block])
    for shelf in shelves:
        shelf.sort(key=lambda it: it.left)
        if marks := "".join(block.text for block in shelf):
            yield marks
        yield from (row for block in shelf for row in block.rows)
