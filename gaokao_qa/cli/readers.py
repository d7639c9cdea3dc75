"""The reader that `--reader`, `--llm-url`, `--llm-model` and `--prose` describe."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, cast

from gaokao_qa.cli.terminal import say
from gaokao_qa.errors import InputError

if TYPE_CHECKING:
    from gaokao_qa.plugins import Reader
    from gaokao_qa.score.readers.llm.reader import ModelReader
    from gaokao_qa.score.readers.local.store import Progress, Stage

_OF_LANGUAGE_MODELS = ("local", "local-closed-book", "llm", "llm-closed-book")
_STAGES = {"download": "Downloading", "convert": "Converting, once"}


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
        from gaokao_qa.score.readers.local import LocalReader

        with progress_bars() as progress:
            reader = LocalReader(model, closed_book=name != "local", prose=prose, progress=progress)
        say(f"Reading with {reader.model.name} ({reader.model.device}); --reader none opts out.", err=True)
        return reader
    if not name or name == "none":
        return None
    known = dict.fromkeys([*_OF_LANGUAGE_MODELS, *plugins.names("reader"), "none"])
    if name.partition(":")[0] not in known:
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


@contextmanager
def progress_bars() -> Iterator["Progress"]:
    """A bar for each stage of a fetch or, away from a terminal, a line."""
    from tqdm import tqdm

    bars: dict[str, tqdm] = {}

    def show(stage: "Stage", done: int, total: int) -> None:
        if stage not in bars:
            for earlier in bars.values():
                earlier.close()
            if not sys.stderr.isatty():
                say(f"{_STAGES[stage]}: {total / 1e9:.1f} GB", err=True)
            bars[stage] = tqdm(desc=_STAGES[stage], total=total, unit="B", unit_scale=True, disable=None)
        bars[stage].update(done - bars[stage].n)

    try:
        yield show
    finally:
        for bar in bars.values():
            bar.close()
