"""The `solve` command."""

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gaokao_qa.cli.terminal import say, say_json
from gaokao_qa.errors import InputError

if TYPE_CHECKING:
    from gaokao_qa.solver import Solution

# What is taken for a mistyped file, not for a problem: a name with a suffix, or a path of Latin letters.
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

    A file is a worksheet (Word, PDF, a spreadsheet or text), one problem a line, or JSON with "id" and "text".

    \b
    Examples:
      gaokao-qa solve "一本书有240页，小明看了它的25%，还剩多少页没有看？"
      gaokao-qa solve "x+y=35; 2x+4y=94"
      gaokao-qa solve worksheet.docx
      gaokao-qa solve problems.jsonl --json --examples solved.jsonl
    """
    from gaokao_qa.solver import Solver, read_examples
    from gaokao_qa.solver.worksheets import Item, Worksheet, read_worksheet

    is_file = source == "-" or os.path.exists(source) or bool(_FILE_NAME.fullmatch(source))
    sheet = read_worksheet(source) if is_file else Worksheet([Item(1, source)])
    if not (sheet.items or sheet.errors):
        raise InputError(f"{source}: holds no problems")
    solver = Solver(method, read_examples(examples) if examples else (), min_confidence)
    for item in sheet.items:
        try:
            solution = solver.solve(item.text)
        except InputError as error:
            if not is_file:
                raise
            unplaced = InputError(f"{source}: problem {item.id}: {error}")
            sheet.errors.append(InputError.at(source, item.line, error) if item.line else unplaced)
            continue
        if as_json:
            say_json({"id": item.id, **solution.to_json()})
        else:
            say(f"{item.id}: {_describe(solution)}" if is_file else _describe(solution))
    for remark in (*sheet.notices, *sheet.errors):
        say(remark, err=True)
    if sheet.errors:
        raise typer.Exit(1)


def _describe(solution: "Solution") -> str:
    if solution.equation is None:
        return f"declined: {solution.reason}"
    link = "  =>  " if "=" in solution.equation or solution.parts else " = "
    return f"{solution.equation}{link}{solution.exact}  ({solution.method}, confidence {solution.confidence:.0%})"
