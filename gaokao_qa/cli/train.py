"""The `train` command."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from gaokao_qa.cli import options
from gaokao_qa.cli.terminal import say, say_json
from gaokao_qa.common.outputs import Output


def train(
    banks: Annotated[list[str], typer.Argument(metavar="BANK...", help="Questions with keys, in any format.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="Where to write.")] = Path(
        "ranker.npz"
    ),
    force: options.Force = False,
    index: options.IndexFolder = None,
    retriever: options.RetrieverName = None,
    workers: options.Workers = None,
    as_json: options.Json = False,
) -> None:
    """Fit the ranker to your solved questions.

    \b
    Example:
      gaokao-qa train solved.xlsx -o mine.npz
      gaokao-qa answer paper.docx --model mine.npz
    """
    from gaokao_qa import training
    from gaokao_qa.score.ranker import shipped

    target = Output(output, "train", banks, force).check()
    with options.questions_in(banks) as questions:
        engine = options.open_engine(index, retriever=retriever)
        done = training.train(engine, questions, workers=workers, progress=sys.stderr.isatty())
        done.ranker.save(target)
        count, before = len(done.examples), done.accuracy_of(shipped())
        if as_json:
            figures = {"questions": count, "accuracy": done.accuracy, "shipped_accuracy": before}
            say_json({"model": str(output), "index": engine.index.name} | figures)
        else:
            say(f"Trained on {count:,} of {len(questions):,} questions (index: {engine.index.name}).")
            say(f"Cross-validated accuracy {done.accuracy:.1%}; the shipped ranker gets {before:.1%}.")
            say(f"Use it with: gaokao-qa answer FILE --model {output}")
