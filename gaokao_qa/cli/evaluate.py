"""The `eval` command."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from gaokao_qa.cli import options
from gaokao_qa.cli.terminal import exit_if_failed, say, say_json, say_table
from gaokao_qa.errors import InputError


def evaluate(
    files: options.Files,
    index: options.IndexFolder = None,
    method: Annotated[list[str] | None, typer.Option(help=f"{options.METHOD_HELP} Repeat to compare.")] = None,
    reader: Annotated[list[str] | None, typer.Option(help="Also compare encoder, llm or llm-closed-book.")] = None,
    llm_url: options.LLMUrl = None,
    llm_model: options.LLMModel = None,
    model: options.Model = None,
    report: Annotated[
        Path | None, typer.Option(metavar="DIR", file_okay=False, help="Write an HTML page, predictions and runs.")
    ] = None,
    examples: Annotated[Path | None, typer.Option(metavar="FILE", help="Solved math problems, for retrieval.")] = None,
    workers: options.Workers = None,
    as_json: options.Json = False,
) -> None:
    """Measure methods on questions with keys, or the solver on solved math problems.

    \b
    Examples:
      gaokao-qa eval qs-a.jsonl qs-b.jsonl --method best --method paper --method bm25 --report out
      gaokao-qa eval qs-a.jsonl --method paper --method paper:centrality=links,k=10
    """
    from gaokao_qa import solver

    if all(file != "-" and solver.is_math_file(file) for file in files):
        if report:
            raise InputError("--report is for multiple-choice questions; use --json for math problems")
        figures, rows = solver.evaluate_files(files, method or ["hybrid"], examples)
        say_json(figures) if as_json else say_table(rows)
        return
    from gaokao_qa import evaluation
    from gaokao_qa.engine import Engine
    from gaokao_qa.evaluation.tables import tables

    with options.questions_in(files, need_keys=True) as questions:
        readers = [it for name in reader or [] if (it := options.reader_named(name, llm_url, llm_model))]
        engine, progress = Engine.open(index, model=model), sys.stderr.isatty()
        done = evaluation.evaluate(
            engine, questions, method or ["best"], readers=readers, workers=workers, progress=progress
        )
        if as_json:
            say_json(done.figures)
        else:
            say(f"{len(questions):,} questions; index: {engine.index.name} ({engine.index.size:,} pages)\n")
            for caption, rows in tables(done.figures).items():
                say_table(rows, caption)
        if report:
            from gaokao_qa.evaluation.report import write_report

            say(f"report: {write_report(done, report)}", err=True)
        exit_if_failed(it for found in done.answers.values() for it in found)
