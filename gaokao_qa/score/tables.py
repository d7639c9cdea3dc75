"""Checks what claims say of a trend against a table of figures typed in the stem."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from gaokao_qa.common.probability import Floats
from gaokao_qa.questions.logic import Logic
from gaokao_qa.score.polarity import NEGATED, QUANTITY, directions
from gaokao_qa.text import fold

# Log odds that we set, since the training banks have no typed tables. A true description is often not the point asked.
BORNE_OUT, CONTRADICTED = 0.4, -2.0
_CELL = re.compile(r"[^\s|]+")
_YEAR = re.compile(r"(?:1\d|20)\d\d(?!\d)")
_FIGURE = re.compile(r"约?(-?\d+(?:,\d{3})*(?:\.\d+)?)[%‰]?")
_UNIT = re.compile(r"[(/].*")
_THROUGHOUT = re.compile("持续|不断|逐年|一直|始终|连年|稳步")
_ANOTHER_MEASURE = re.compile(r"比重|比例|占比|增速|速度|增幅|降幅|率|人均|差距|效益|质量|地位|\d")
_CLAUSE = re.compile(r"[,;。]")


class Series(NamedTuple):
    """A row or column of figures, from the earliest year to the latest."""

    name: str
    figures: Floats


def series_in(stem: str) -> list[Series]:
    """The named figures of a table whose first row or first column holds years."""
    rows = [_CELL.findall(line) for line in fold(stem).split("\n")]
    rows = [row for row in rows if len(row) > 1 and not set("".join(row)) <= set("-:")]
    width = max(map(len, rows), key=[len(row) for row in rows].count, default=0)
    table = [row if len(row) == width else ["", *row] for row in rows if len(row) in (width, width - 1)]
    return [*_along_rows(table), *_along_rows(list(zip(*table, strict=True)))]


def _along_rows(table: Sequence[Sequence[str]]) -> Iterator[Series]:
    years = [_YEAR.match(cell) for cell in table[0][1:]] if table else []
    if len(years) < 2 or not all(years):
        return
    order = np.argsort([int(year[0]) for year in years if year], kind="stable")
    for name, *cells in table[1:]:
        figures = [float(figure[1].replace(",", "")) for cell in cells if (figure := _FIGURE.fullmatch(cell))]
        if len(figures) == len(cells) and len(name := _UNIT.sub("", name)) > 1:
            yield Series(name, np.array(figures)[order])


def verdict(claim: str, table: Sequence[Series]) -> int:
    """1 if the table bears out the rise or fall that a claim states, -1 if it shows otherwise, else 0."""
    verdicts = [_clause_verdict(clause, table) for clause in _CLAUSE.split(fold(claim))]
    return -1 if -1 in verdicts else max(verdicts)


def _clause_verdict(clause: str, table: Sequence[Series]) -> int:
    """Only a clause that opens with one series' name and says that it rose or fell is judged."""
    named = [series for series in table if series.name in clause]
    if len(named) != 1 or not clause.startswith(named[0].name):
        return 0
    said = clause.removeprefix(named[0].name)
    direction = directions(said)[0, QUANTITY]
    if not direction or NEGATED.search(said) or _ANOTHER_MEASURE.search(said):
        return 0
    steps = direction * np.diff(named[0].figures)
    if (steps > 0).all():
        return 1
    return -1 if (steps <= 0).all() or (_THROUGHOUT.search(said) and (steps < 0).any()) else 0


def table_log_odds(logic: Logic) -> Floats:
    """What the stem's table adds to each option's log odds."""
    if "\n" not in logic.stem or logic.kind == "ordering" or not (table := series_in(logic.stem)):
        return np.zeros(len(logic.options))
    by_verdict = {1: BORNE_OUT, 0: 0.0, -1: CONTRADICTED}
    return logic.by_option(np.array([by_verdict[verdict(claim, table)] for claim in logic.claims]))
