"""The `eval` command."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from gaokao_qa.cli import options
from gaokao_qa.cli.readers import check_model_is_used, reader_named
from gaokao_qa.cli.terminal import exit_if_failed, say, say_json, say_table
from gaokao_qa.common.outputs import Output
from gaokao_qa.errors import InputError


def evaluate(
    files: options.Files,
    index: options.IndexFolder = None,
    method: Annotated[list[str] | None, typer.Option(help=f"{options.METHOD_HELP} Repeat to compare.")] = None,
    reader: Annotated[list[str] | None, typer.Option(help="Also compare a reader, such as local or encoder.")] = None,
    predictions: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help='Also compare answers given as {"id", "answer"} lines.')
    ] = None,
    run: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="Also compare a TREC run against the gold pages.")
    ] = None,
    depth: Annotated[
        int | None, typer.Option(min=1, metavar="K", help="Score only the first K pages of each ranking.")
    ] = None,
    retriever: options.RetrieverName = None,
    llm_url: options.LLMUrl = None,
    llm_model: options.LLMModel = None,
    model: options.Model = None,
    report: Annotated[
        Path | None, typer.Option(metavar="DIR", file_okay=False, help="Write an HTML page, predictions and runs.")
    ] = None,
    force: options.Force = False,
    examples: Annotated[Path | None, typer.Option(metavar="FILE", help="Solved math problems, for retrieval.")] = None,
    workers: options.Workers = None,
    as_json: options.Json = False,
) -> None:
    """Measure methods on questions with keys. Solved math problems measure the solver.

    \b
    Examples:
      gaokao-qa eval qs-a.jsonl qs-b.jsonl --method best --method paper --method bm25 --report out
      gaokao-qa eval qs-a.jsonl --method paper --method paper:centrality=links,k=10
      gaokao-qa eval qs-a.jsonl --method bm25 --run dense.trec --predictions mine.jsonl --depth 6
    """
    from gaokao_qa import solver

    check_model_is_used(reader or [], llm_url, llm_model)
    if all(file != "-" and solver.is_math_file(file) for file in files):
        if report:
            raise InputError("--report is for multiple-choice questions; use --json for math problems")
        if predictions or run or reader:
            raise InputError("--predictions, --run and --reader are for multiple-choice questions")
        _evaluate_solver(files, method or ["hybrid"], examples, as_json)
        return
    from gaokao_qa import evaluation

    inputs = [*files, *(predictions or []), *(run or []), model]
    output = Output(report, "eval", inputs, force) if report else None
    if output:
        from gaokao_qa.evaluation.report import REPORT_FILES

        output.check_folder(REPORT_FILES)
    only_runs = run and not (method or reader or predictions or retriever)
    with options.questions_in(files, need_keys=not only_runs) as questions:
        readers = [it for name in reader or [] if (it := reader_named(name, llm_url, llm_model))]
        engine = options.open_engine(index, model, retriever)
        done = evaluation.evaluate(
            engine,
            questions,
            method or (["best"] if retriever else None),
            readers=readers,
            predictions=predictions or [],
            runs=run or [],
            depth=depth,
            workers=workers,
            progress=sys.stderr.isatty(),
        )
        _show(done.figures, as_json)
        if output:
            from gaokao_qa.evaluation.report import write_report

            say(f"report: {write_report(done, output)}", err=True)
        exit_if_failed(it for name, found in done.answers.items() if name not in done.from_files for it in found)


def _evaluate_solver(files: list[str], methods: list[str], examples: Path | None, as_json: bool) -> None:
    from gaokao_qa.solver import evaluate_files

    figures, rows = evaluate_files(files, methods, examples)
    if as_json:
        say_json(figures)
    else:
        say_table(rows)


def _show(figures: dict[str, Any], as_json: bool) -> None:
    from gaokao_qa.evaluation.tables import tables

    for warning in figures["warnings"]:
        say(f"warning: {warning}", err=True)
    if as_json:
        say_json(figures)
        return
    say(f"{figures['questions']:,} questions; index: {figures['index']} ({figures['pages']:,} pages)\n")
    for caption, rows in tables(figures).items():
        say_table(rows, caption)
