"""The command line: a thin shell over the library. Commands import what they need when they run, to start fast."""

import os
import sys
from collections.abc import Callable
from typing import Annotated

import typer

from gaokao_qa import __version__
from gaokao_qa.cli import (
    answer,
    bank,
    build,
    check,
    download,
    evaluate,
    inspect,
    mark,
    model,
    serve,
    solve,
    sources,
    students,
    train,
    verify,
)
from gaokao_qa.cli.terminal import complain
from gaokao_qa.errors import InputError

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
_COMMANDS: list[Callable[..., None]] = [answer.answer, check.check, check.export, serve.serve, build.build]
_COMMANDS += [download.download, inspect.page, inspect.search, evaluate.evaluate, train.train, solve.solve]
_COMMANDS += [mark.mark, students.students, inspect.text, verify.verify]
for command in _COMMANDS:
    app.command("eval" if command is evaluate.evaluate else None)(command)
app.add_typer(bank.app, name="bank")
app.add_typer(model.app, name="model")
app.add_typer(sources.app, name="sources")


def _show_version(asked: bool) -> None:
    if asked:
        typer.echo(f"gaokao-qa {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Answer gaokao multiple-choice questions from Chinese Wikipedia, with evidence."""


def main() -> None:
    """Run a command. Bad input ends in a message, not a traceback."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the matrices are small; cores go to worker processes
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    try:
        app()
    except (InputError, OSError) as error:
        complain(f"{error.filename}: {error.strerror}" if isinstance(error, OSError) and error.filename else error)
        sys.exit(1)
