"""The `train` command."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from gaokao_qa.cli import options
from gaokao_qa.cli.readers import check_model_is_used, reader_named
from gaokao_qa.cli.terminal import say, say_json
from gaokao_qa.common.outputs import Output
from gaokao_qa.errors import InputError

_RANKER_FILE = Path("ranker.npz")


def train(
    banks: Annotated[list[str], typer.Argument(metavar="BANK...", help="Questions with keys, in any format.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="Where to write.")] = _RANKER_FILE,
    force: options.Force = False,
    index: options.IndexFolder = None,
    retriever: options.RetrieverName = None,
    reader: Annotated[
        str | None, typer.Option(metavar="NAME", help="local or llm: fit that model's mix instead of the ranker.")
    ] = None,
    llm_url: options.LLMUrl = None,
    llm_model: options.LLMModel = None,
    workers: options.Workers = None,
    as_json: options.Json = False,
) -> None:
    """Fit the ranker to your solved questions. With --reader, fit how far a language model is trusted beside it.

    \b
    Examples:
      gaokao-qa train solved.xlsx -o mine.npz
      gaokao-qa answer paper.docx --model mine.npz
      gaokao-qa train solved.xlsx --reader local
    """
    check_model_is_used([reader or ""], llm_url, llm_model)
    if reader and output != _RANKER_FILE:
        raise InputError("a mix is kept with the models and used by itself, so --reader takes no --output")
    if reader:
        _train_mix(banks, index, retriever, reader, llm_url, llm_model, as_json)
        return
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


def _train_mix(
    banks: list[str],
    index: list[str] | None,
    retriever: str | None,
    name: str,
    llm_url: str | None,
    llm_model: str | None,
    as_json: bool,
) -> None:
    from gaokao_qa.score.readers.llm.reader import ModelReader
    from gaokao_qa.training.mixing import train_mix

    with options.questions_in(banks) as questions:
        reader = reader_named(name, llm_url, llm_model) if name in ("local", "llm") else None
        if not isinstance(reader, ModelReader):
            raise InputError("only --reader local and --reader llm have a mix to fit")
        engine = options.open_engine(index, retriever=retriever)
        done = train_mix(engine, questions, reader, progress=sys.stderr.isatty())
        path, count, figures = done.mix.save(reader.model.name), len(done.cases), done.accuracies
        if as_json:
            say_json({"mix": str(path), "index": engine.index.name, "questions": count} | figures)
            return
        say(f"Fitted on {count:,} of {len(questions):,} questions (index: {engine.index.name}).")
        say(
            f"Cross-validated accuracy {figures['accuracy']:.1%}; the model alone gets "
            f"{figures['model_accuracy']:.1%}, and the ranker {figures['ranker_accuracy']:.1%}."
        )
        say(f"{reader.model.name} is read with this mix from now on. To undo that, delete {path}")
