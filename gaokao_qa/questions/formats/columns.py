"""The columns of a table whose headings are missing or unknown, made out from what they hold."""

import re
from collections.abc import Callable, Sequence
from itertools import dropwhile, zip_longest
from string import ascii_uppercase as LETTERS

from gaokao_qa.questions.fields import field_of
from gaokao_qa.questions.labels import option_labels

Row = tuple[int, list[str]]  # its line, and its cells
Column = Sequence[str]
OPTION_A = re.compile(r"\s*[(（]?[AＡ]\s?[.．、)）](?![B-D])")
_SAMPLE = 60  # rows
_SOME, _MOST = 0.2, 0.7  # shares of the rows
_LONGEST_HEADING = 30
_SHORTEST_STEM = 4
_KEY = re.compile(r"[A-H](?:[,，、]?[A-H])*")
_NO_HEADING = re.compile(r"^[\d.]+$|[？?，。]|[(（]\s*[)）]|^[A-D][.．、]")


def table_body(rows: Sequence[Row]) -> list[list[str]]:
    """The first rows below any title, if they are laid out as a table and not as a paper's lines."""
    filled = [[cell.strip() for cell in cells] for _, cells in rows[: 4 * _SAMPLE] if any(cells)]
    body = list(dropwhile(lambda cells: not _is_wide(cells), filled))[:_SAMPLE]
    if any(OPTION_A.match(next(filter(None, cells), "")) for cells in filled):
        return []
    return body if sum(map(_is_wide, body)) > _MOST * len(body) else []


def is_heading_row(cells: list[str]) -> bool:
    """Whether a row could name columns: it holds no sentence, number or key."""
    keys = [cell for cell in cells if _KEY.fullmatch(cell)]
    is_brief = all(len(cell) <= _LONGEST_HEADING and not _NO_HEADING.search(cell) for cell in cells)
    return is_brief and (not keys or keys[:2] == ["A", "B"])


def with_headings(rows: Sequence[Row]) -> list[Row] | None:
    """A table's rows under headings that are understood, if its cells show where the stems and options are."""
    body = table_body(rows)
    if not body:
        return None
    given = body[0] if is_heading_row(body[0]) else []
    columns = list(zip_longest(*body[bool(given) :], fillvalue=""))
    roles = _roles(columns)
    if not roles:
        return None
    names = list(given) + [""] * (len(columns) - len(given))
    for place, role in roles.items():
        known = field_of(names[place])
        if known and known[0] != role:
            return None
        if not (given and role in ("answer", "id")):  # under an unknown heading, letters may be a student's
            names[place] = role
    top = next(at for at, (_, cells) in enumerate(rows) if [cell.strip() for cell in cells] == body[0])
    return [*rows[:top], (rows[top][0], names), *rows[top + bool(given) :]]


def _is_wide(cells: list[str]) -> bool:
    return len(cells) - cells.count("") > 1


def _mostly(column: Column, test: Callable[[str], object]) -> bool:
    return sum(bool(test(cell)) for cell in column) > _MOST * len(column)


def _run_start(cell: str) -> int | None:
    run = option_labels(cell[:2000])
    return run[0].start if run else None


def _roles(columns: Sequence[Column]) -> dict[int, str]:
    def first(test: Callable[[str], object], start: int = 0) -> int | None:
        return next((at for at in range(start, len(columns)) if _mostly(columns[at], test)), None)

    def longest(end: int) -> int:
        return max(range(end), key=lambda at: sum(map(len, columns[at])))

    whole = [sum(bool(_run_start(cell)) for cell in column) for column in columns]  # cells with a stem and options
    if columns and max(whole) > _SOME * len(columns[0]):
        roles = {whole.index(max(whole)): "stem"}
    elif listed := first(lambda cell: _run_start(cell) == 0):
        roles = {longest(listed): "stem", listed: "options"}
    elif start := first(OPTION_A.match):
        roles = {longest(start): "stem"}
        for at, letter in zip(range(start, len(columns)), LETTERS, strict=False):
            if not any(re.match(rf"[(（]?{letter}\s?[.．、)）]", cell) for cell in columns[at]):
                break
            roles[at] = letter
    elif (end := first(_KEY.fullmatch, 5)) and (stem := longest(end - 4)) >= end - 6:  # four or five options
        if not _mostly(columns[stem], lambda cell: len(cell) >= _SHORTEST_STEM):
            return {}
        roles = {stem: "stem"} | dict(zip(range(stem + 1, end), LETTERS, strict=False))
    else:
        return {}
    if key := first(_KEY.fullmatch, max(roles) + 1):
        roles[key] = "answer"
    return ({0: "id"} if _mostly(columns[0], str.isdigit) else {}) | roles
