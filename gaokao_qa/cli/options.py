"""Options that several commands share, and the objects that they stand for."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gaokao_qa.cli.terminal import complain, say
from gaokao_qa.errors import InputError

if TYPE_CHECKING:
    from gaokao_qa.engine import Engine
    from gaokao_qa.questions import Question, Reading

METHOD_HELP = "best, paper, bm25 or a plug-in, with any settings after a colon: paper:k=10,domain=off."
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
OneIndex = Annotated[Path | None, typer.Option(metavar="DIR", help="The index. Default: your own.")]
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
        except InputError as error:
            whole.errors.append(error)
            continue
        _say_what_was_left_out(file, reading)
        if need_keys:
            _leave_out_unkeyed(file, reading)
        if not whole.questions:
            whole.title = reading.title
        whole.questions += reading.questions
        whole.errors += reading.errors
        whole.skipped += reading.skipped
        whole.notices += reading.notices
    for problem in whole.errors:
        complain(problem)
    if not whole.questions:
        raise typer.Exit(1)
    yield whole
    if whole.errors:
        raise typer.Exit(1)


def _say_what_was_left_out(file: str, reading: "Reading") -> None:
    for notice in reading.notices[:_MOST_NOTICES]:
        say(f"note: {notice}", err=True)
    if more := len(reading.notices[_MOST_NOTICES:]):
        say(f"note: {file}: and {more:,} more pieces of text", err=True)
    if reading.skipped:
        say(f"{file}: left out {reading.skipped} questions that are not multiple-choice", err=True)


def _leave_out_unkeyed(file: str, reading: "Reading") -> None:
    if unkeyed := [str(it.id) for it in reading.questions if not it.answer]:
        reading.questions = [it for it in reading.questions if it.answer]
        message = f"{file}: no key for {len(unkeyed)} questions, left out: {', '.join(unkeyed[:10])}"
        reading.errors.append(InputError(message))


def open_engine(index: Sequence[str] | None, model: Path | None = None, retriever: str | None = None) -> "Engine":
    """The engine that `--index`, `--model` and `--retriever` describe."""
    from gaokao_qa.engine import Engine

    return Engine.open(index, model=model, retriever=retriever)
