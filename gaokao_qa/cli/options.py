"""Options that several commands share, and the objects that they stand for."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast

import typer

from gaokao_qa.cli.terminal import complain, say
from gaokao_qa.errors import InputError

if TYPE_CHECKING:
    from gaokao_qa.engine import Engine
    from gaokao_qa.plugins import Reader
    from gaokao_qa.questions import Question, Reading
    from gaokao_qa.score.readers.llm.reader import ModelReader

METHOD_HELP = "best, paper, bm25 or a plug-in, with any settings after a colon: paper:k=10,domain=off."
_OF_LANGUAGE_MODELS = ("local", "local-closed-book", "llm", "llm-closed-book")
_MOST_NOTICES = 10

Files = Annotated[list[str], typer.Argument(metavar="FILE...", help="Questions in any format, or - for stdin.")]
IndexFolder = Annotated[
    list[str] | None,
    typer.Option(
        metavar="DIR",
        help='The index, or "starter"; repeat to search several as one. '
        "Default: GAOKAO_QA_INDEX, your own, then the starter.",
    ),
]
RetrieverName = Annotated[str | None, typer.Option(metavar="NAME", help="A plug-in that finds the passages to read.")]
Model = Annotated[Path | None, typer.Option(metavar="FILE", help="A ranker written by `train`.")]
Force = Annotated[bool, typer.Option("--force", help="Replace an output even if it is not this command's own.")]
DatabaseUrl = Annotated[
    str | None,
    typer.Option(metavar="URL", help="A SQLite file or postgresql://... Default: GAOKAO_QA_DATABASE, else your own."),
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Workers = Annotated[int | None, typer.Option(min=1, max=256, metavar="N", help="Processes. Default: all cores.")]
ReaderName = Annotated[
    str | None,
    typer.Option(
        metavar="NAME",
        help="A model that reads the evidence: local, llm, encoder, none or a plug-in. Default: local, once fetched.",
    ),
]
MethodName = Annotated[str, typer.Option(help=METHOD_HELP)]
LLMUrl = Annotated[str | None, typer.Option(metavar="URL", help="An OpenAI-compatible endpoint, for the llm readers.")]
LLMModel = Annotated[
    str | None, typer.Option(metavar="NAME", help="The model at that endpoint; for local, a hub's name or a path.")
]
Prose = Annotated[bool, typer.Option("--prose", help="Have the language model write each 解析. It is slow.")]


@contextmanager
def questions_in(
    files: Sequence[str], *, need_options: bool = True, need_keys: bool = False
) -> Iterator[list["Question"]]:
    """The readable questions. The rest are reported, and make the exit status 1 once the work is done."""
    with reading_of(files, need_options=need_options, need_keys=need_keys) as reading:
        yield reading.questions


@contextmanager
def reading_of(files: Sequence[str], *, need_options: bool = True, need_keys: bool = False) -> Iterator["Reading"]:
    """The same, with what was not read and the title of the first file."""
    from gaokao_qa.questions import Reading, read_file

    whole = Reading()
    for file in files:
        try:
            reading = read_file(file, need_options=need_options)
            whole.title = whole.title if whole.questions else reading.title
            whole.questions += [it for it in reading.questions if it.answer or not need_keys]
            whole.errors += reading.errors
            whole.skipped += reading.skipped
            whole.notices += reading.notices
            for notice in reading.notices[:_MOST_NOTICES]:
                say(f"note: {notice}", err=True)
            if more := len(reading.notices[_MOST_NOTICES:]):
                say(f"note: {file}: and {more:,} more pieces of text", err=True)
            if reading.skipped:
                say(f"{file}: left out {reading.skipped} questions that are not multiple-choice", err=True)
            if need_keys and (unkeyed := [str(it.id) for it in reading.questions if not it.answer]):
                raise InputError(f"{file}: no key for {len(unkeyed)} questions, left out: {', '.join(unkeyed[:10])}")
        except InputError as error:
            whole.errors.append(error)
    for problem in whole.errors:
        complain(problem)
    if not whole.questions:
        raise typer.Exit(1)
    yield whole
    if whole.errors:
        raise typer.Exit(1)


def open_engine(index: Sequence[str] | None, model: Path | None = None, retriever: str | None = None) -> "Engine":
    """The engine that `--index`, `--model` and `--retriever` describe."""
    from gaokao_qa.engine import Engine

    return Engine.open(index, model=model, retriever=retriever)


def reader_named(name: str | None, url: str | None, model: str | None, prose: bool = False) -> "Reader | None":
    """The reader that `--reader` names."""
    from gaokao_qa import plugins

    if name in ("encoder+local", "encoder+llm"):
        second = cast("ModelReader", reader_named(name.removeprefix("encoder+"), url, model, prose))
        return second.after(plugins.named("encoder", "reader"))
    if prose and name not in _OF_LANGUAGE_MODELS:
        raise InputError("--prose needs a language model; run `gaokao-qa model fetch`, or use --reader llm")
    if name in ("llm", "llm-closed-book"):
        from gaokao_qa.score.readers.llm import LLMReader

        if not (url and model):
            raise InputError(f"--reader {name} needs --llm-url and --llm-model; there is no default endpoint")
        return LLMReader(url, model, closed_book=name != "llm", prose=prose)
    if name in ("local", "local-closed-book"):
        from gaokao_qa.cli.model import progress_bars
        from gaokao_qa.score.readers.local import LocalReader

        with progress_bars() as progress:
            reader = LocalReader(model, closed_book=name != "local", prose=prose, progress=progress)
        say(f"Reading with {reader.model.name} ({reader.model.device}); --reader none opts out.", err=True)
        return reader
    if not name or name == "none":
        return None
    if name.partition(":")[0] not in (known := dict.fromkeys([*_OF_LANGUAGE_MODELS, *plugins.names("reader"), "none"])):
        raise InputError(f"unknown reader {name!r}; choose from {', '.join(known)}")
    plugin: Reader = plugins.named(name, "reader")
    return plugin


def check_model_is_used(readers: Sequence[str], url: str | None, model: str | None) -> None:
    """Refuse `--llm-url` or `--llm-model` if none of these readers would look at it."""
    kinds = {name.removeprefix("encoder+").removesuffix("-closed-book") for name in readers}
    if url and "llm" not in kinds:
        raise InputError("--llm-url is used only with --reader llm; add that, or leave it out")
    if model and not kinds & {"local", "llm"}:
        raise InputError("--llm-model is used only with --reader local or --reader llm; add one, or leave it out")


def reader_or_default(
    name: str | None, url: str | None, model: str | None, prose: bool = False, method: str = "best"
) -> "Reader | None":
    """The reader that is named, or else the local one if there is a model for it. Other methods get none unasked."""
    from gaokao_qa.score.readers import DEFAULT_FILE, models_folder

    if not name and model:
        name = "local"
    if name != "none":  # which switches a reader off without editing the rest of a command
        check_model_is_used([name or ""], url, model)
    if not name and method == "best" and (models_folder() / DEFAULT_FILE).exists():
        from gaokao_qa.score.readers.local import status

        if problem := status().problem:
            say(f"warning: answering without the language model, because {problem}", err=True)
        else:
            name = "local"
    return reader_named(name, url, model, prose)
