"""Writing to the terminal. Control characters in users' text and in articles never reach it."""

import json
import re
import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

import typer

if TYPE_CHECKING:
    from gaokao_qa.answer import Answer

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_GAP = "   "  # between columns
_NARROWEST_CUT = 14
_SIZE_OF_A_PIPE = (120, 24)


def say(text: object = "", **style: Any) -> None:
    """Print a line of results."""
    typer.secho(_CONTROL.sub("", str(text)), **style)


def complain(problem: object) -> None:
    """Print an error."""
    say(f"error: {problem}", err=True)


def exit_if_failed(answers: Iterable["Answer"]) -> None:
    """Name each answer that a reader failed on, then make the exit status 1 if there was any."""
    failed = False
    for answer in answers:
        if answer.status == "failed":
            complain(f"question {answer.id} ({answer.method}): {answer.explanation}")
            failed = True
    if failed:
        raise typer.Exit(1)


def say_json(value: Any) -> None:
    """Print one line of JSON."""
    typer.echo(json.dumps(value, ensure_ascii=False))


def with_progress(answers: Iterator["Answer"], total: int) -> Iterator["Answer"]:
    """The same answers, counted by a bar if someone is watching."""
    if sys.stderr.isatty():
        from tqdm import tqdm

        answers = iter(tqdm(answers, total=total, unit=" questions"))
    return answers


def say_table(rows: Sequence[Sequence[str]], title: str | None = None, *, is_cut_to_fit: bool = False) -> None:
    """Print rows under a header row. With `is_cut_to_fit`, long cells are cut, except those of the first column.

    Rich's own tables take seconds to lay out a whole bank.
    """
    from rich.cells import cell_len

    rows = [[_CONTROL.sub("", cell) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    if is_cut_to_fit:
        widths = _narrowed(widths, shutil.get_terminal_size(_SIZE_OF_A_PIPE).columns)
    heading, *body = (" " + _GAP.join(map(_fitted, row, widths)) for row in rows)
    rule = " " + "─" * (cell_len(heading) - 1)
    if title:
        say(title, bold=True)
    say("\n".join(line.rstrip() for line in ["", heading, rule, *body, ""]))


def _narrowed(widths: Sequence[int], line_width: int) -> list[int]:
    """The columns' widths, with the widest cut down until they fit a line."""
    first, *others = widths
    room = line_width - 1 - first - len(_GAP) * len(others)
    limit = max(others, default=0)
    while limit > _NARROWEST_CUT and sum(min(width, limit) for width in others) > room:
        limit -= 1
    return [first, *(min(width, limit) for width in others)]


def _fitted(cell: str, width: int) -> str:
    from rich.cells import cell_len, set_cell_size

    return set_cell_size(cell, width) if cell_len(cell) <= width else set_cell_size(cell, width - 1) + "…"
