"""The `solve` command."""

import json
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from gaokao_qa.errors import InputError

if TYPE_CHECKING:
    from gaokao_qa.solver import Solution

_FILE_NAME = re.compile(r".*\.[A-Za-z]{2,6}|[./~]*[A-Za-z][A-Za-z_/\\-]+\d*")


def solve(
    source: Annotated[str, typer.Argument(metavar="FILE|TEXT", help="A problem, a file of problems, or - for stdin.")],
    method: Annotated[str, typer.Option(help="hybrid, neural, classifier, search or retrieval.")] = "hybrid",
    examples: Annotated[Path | None, typer.Option(help="Your solved problems, for retrieval.")] = None,
    min_confidence: Annotated[
        float | None, typer.Option(min=0, max=1, help="Decline below this confidence; 0 always guesses.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object a problem.")] = False,
) -> None:
    """Solve Chinese math word problems, with the equation shown.

    A file holds one problem a line, as plain text or as JSON with "id" and "text".

    \b
    Examples:
      gaokao-qa solve "一本书有240页，小明看了它的25%，还剩多少页没有看？"
      gaokao-qa solve "x+y=35; 2x+4y=94"
      gaokao-qa solve problems.jsonl --json --examples solved.jsonl
    """
    from gaokao_qa.solver import Solver, read_examples
    from gaokao_qa.solver.datasets import field, problem_text, read_records

    is_file = source == "-" or os.path.exists(source) or bool(_FILE_NAME.fullmatch(source))
    records: Iterable[tuple[int, Any]] = read_records(source) if is_file else [(1, {"text": source})]
    solver = Solver(method, read_examples(examples) if examples else (), min_confidence)
    count = failures = 0
    for count, (line, record) in enumerate(records, 1):
        try:
            solution = solver.solve(problem_text(record))
        except InputError as error:
            if not is_file:
                raise
            typer.echo(InputError.at(source, line, error), err=True)
            failures += 1
            continue
        name = count if (given := field(record, ("id",))) is None else given
        if as_json:
            output = json.dumps({"id": name, **solution.to_json()}, ensure_ascii=False)
        else:
            output = f"{name}: {_describe(solution)}" if is_file else _describe(solution)
        typer.echo(output.encode(errors="backslashreplace").decode())
    if not count:
        raise InputError(f"{source}: holds no problems")
    if failures:
        raise typer.Exit(1)


def _describe(solution: "Solution") -> str:
    if solution.equation is None:
        return f"declined: {solution.reason}"
    link = "  =>  " if "=" in solution.equation else " = "
    return f"{solution.equation}{link}{solution.exact}  ({solution.method}, confidence {solution.confidence:.0%})"
