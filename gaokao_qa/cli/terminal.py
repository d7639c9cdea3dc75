"""Writing to the terminal. Control characters in users' text and in articles never reach it."""

import re
from collections.abc import Sequence
from typing import Any

import typer

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def say(text: object = "", **style: Any) -> None:
    """Print a line of results."""
    typer.secho(_CONTROL.sub("", str(text)), **style)


def complain(problem: object) -> None:
    """Print an error."""
    say(f"error: {problem}", err=True)


def say_json(value: Any) -> None:
    """Print one line of JSON."""
    import json

    typer.echo(json.dumps(value, ensure_ascii=False))


def say_table(rows: Sequence[Sequence[str]], title: str | None = None) -> None:
    """Print rows under a header row, at whatever width they need."""
    from rich import box
    from rich.console import Console
    from rich.table import Table

    header, *body = ([_CONTROL.sub("", cell) for cell in row] for row in rows)
    table = Table(*header, box=box.SIMPLE_HEAD, pad_edge=False)
    for row in body:
        table.add_row(*row)
    if title:
        say(title, bold=True)
    Console(width=1000, markup=False, emoji=False, highlight=False).print(table)
