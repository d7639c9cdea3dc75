"""Writing to the terminal. Control characters in users' text and in articles never reach it."""

import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import typer

if TYPE_CHECKING:
    from gaokao_qa.answer import Answer

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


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
