"""The `model` commands: the language model that runs on this machine."""

from typing import Annotated

import typer

from gaokao_qa.cli.options import Json
from gaokao_qa.cli.readers import progress_bars
from gaokao_qa.cli.terminal import say, say_json

app = typer.Typer(no_args_is_help=True, help="Fetch a language model, for better answers.")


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
def status(as_json: Json = False) -> None:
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
