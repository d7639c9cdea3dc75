"""The `download` command."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from gaokao_qa.cli import options
from gaokao_qa.cli.build import Starter, Subjects, run_build
from gaokao_qa.cli.terminal import say


def download(
    mirror: Annotated[
        str | None, typer.Option(metavar="URL", help="The root of a mirror.", show_default="dumps.wikimedia.org")
    ] = None,
    index: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where to build.", show_default="your default index")
    ] = None,
    dumps: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where to keep the dump.", show_default="your cache folder")
    ] = None,
    contact: Annotated[
        str | None,
        typer.Option(metavar="EMAIL|URL", help="Yours; Wikimedia requires one.", show_default="GAOKAO_QA_CONTACT"),
    ] = None,
    workers: options.Workers = None,
    subjects: Subjects = None,
    starter: Starter = None,
    no_build: Annotated[bool, typer.Option("--no-build", help="Only fetch, and print the files' paths.")] = False,
) -> None:
    """Fetch Chinese Wikipedia (over 3 GB) and index it.

    If it is interrupted, run it again to resume.

    \b
    Examples:
      gaokao-qa download --contact YOUR_EMAIL
      gaokao-qa download --dumps dumps --index zhwiki --subject history --subject geography
      gaokao-qa download --dumps dumps --no-build
    """
    from gaokao_qa.common.files import cache_folder
    from gaokao_qa.index.page import WIKIPEDIA
    from index_build import download as fetching
    from index_build.selection import subjects_named

    subjects = subjects_named(subjects or [])  # a mistake is told before the wait
    folder = dumps or cache_folder() / "dumps"
    say(f"Keeping the dump in {folder}", err=True)
    sources = fetching.download(folder, fetching.DEFAULT if mirror is None else mirror, sys.stderr.isatty(), contact)
    if no_build:
        for source in sources:
            say(str(source))
        return
    run_build(sources, index, starter=starter, workers=workers, subjects=subjects, without=[WIKIPEDIA.name])
