"""The `model` commands: the language model that runs on this machine."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from gaokao_qa.cli.terminal import say, say_json

if TYPE_CHECKING:
    from gaokao_qa.score.readers.local.store import Progress, Stage

app = typer.Typer(no_args_is_help=True, help="Fetch a language model, for better answers.")
_STAGES = {"download": "Downloading", "convert": "Converting, once"}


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


@app.command()
def fetch(
    name: Annotated[
        str | None, typer.Argument(metavar="[NAME|PATH]", help="Default: Qwen3-4B, a download of 2.5 GB.")
    ] = None,
    mirror: Annotated[
        str | None, typer.Option(metavar="SITE", help="huggingface, modelscope, hf-mirror or a mirror's URL.")
    ] = None,
) -> None:
    """Download a model, or take your own file. It is used from now on.

    If it is interrupted, run it again to resume.

    \b
    Examples:
      gaokao-qa model fetch
      gaokao-qa model fetch --mirror modelscope
      gaokao-qa model fetch Qwen/Qwen3-8B-GGUF:Q4_K_M
      gaokao-qa model fetch Downloads/Qwen3-4B-Q4_K_M.gguf
    """
    from gaokao_qa.score.readers import local

    with progress_bars() as progress:
        fetched = local.fetch(name or local.DEFAULT_MODEL, mirror, progress)
    say(f"{fetched.model} is ready. answer, check, export and serve now use it; --reader none opts out.")


@app.command()
def status(as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False) -> None:
    """Say which model is used.

    \b
    Example:
      gaokao-qa model status
    """
    from gaokao_qa.score.readers import local

    found = local.status()
    if as_json:
        path = str(found.path) if found.path else None
        say_json({"ready": found.is_ready, "installed": found.is_installed, "model": found.model, "path": path})
    else:
        say(found.problem or f"{found.model} is ready, in {found.path}")


@app.command()
def remove() -> None:
    """Delete the models that were fetched. Your own files stay.

    \b
    Example:
      gaokao-qa model remove
    """
    from gaokao_qa.score.readers import local

    local.remove()
    say("No model is used now.")
