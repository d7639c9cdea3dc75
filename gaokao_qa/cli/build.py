"""The `build` command."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from gaokao_qa.cli import options
from gaokao_qa.cli.terminal import complain, say
from gaokao_qa.errors import InputError

_WARNINGS_SHOWN = 20


def build(
    sources: Annotated[
        list[Path] | None, typer.Argument(metavar="SOURCE...", help="Dumps, notes or indexes; files or folders.")
    ] = None,
    index: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The index to write. Default: add to your own.")
    ] = None,
    bank: Annotated[list[Path] | None, typer.Option(metavar="FILE", help="Solved questions, as evidence.")] = None,
    starter: Annotated[bool, typer.Option(help="Add the embedded, model-written articles.")] = True,
    workers: options.Workers = None,
) -> None:
    """Build an index from Wikipedia dumps, textbooks and notes.

    \b
    Examples:
      gaokao-qa build zhwiki-pages-articles.xml.bz2 --index zhwiki
      gaokao-qa build zhwiki textbooks/ --bank solved.xlsx --index mine
    """
    if not sources and not bank:
        raise InputError("name at least one SOURCE or --bank")
    run_build(sources or [], index, starter=starter, workers=workers, banks=bank or [])


def run_build(
    sources: Sequence[Path],
    index: Path | None,
    *,
    starter: bool,
    workers: int | None,
    banks: Sequence[Path] = (),
    without: Sequence[str] = (),
) -> None:
    """Build, and say what was made. A named index is replaced; the default one is added to."""
    from gaokao_qa.index.layout import is_index
    from gaokao_qa.index.locate import default_folder
    from index_build.builder import build as build_index

    folder, progress = index or default_folder(), sys.stderr.isatty()
    if index is None and is_index(folder):
        say(f"Adding to {folder}; to replace it instead, name it with --index.", err=True)
        sources = [*sources, folder]
    report = build_index(
        sources, folder, banks=banks, without=without, starter=starter, workers=workers, progress=progress
    )
    for warning in report.warnings[:_WARNINGS_SHOWN]:
        say(f"warning: {warning}", err=True)
    if len(report.warnings) > _WARNINGS_SHOWN:
        say(f"warning: and {len(report.warnings) - _WARNINGS_SHOWN:,} more pages with broken markup", err=True)
    facts = report.manifest
    names = [source["name"] for source in facts["sources"]]
    origin = ", ".join(names) if len(names) < 6 else f"{len(names)} sources"
    say(f"{folder}: {facts['pages']:,} pages and {facts['redirects']:,} redirects from {origin}")
    for error in report.unread:
        complain(error)
    if report.unread:
        raise typer.Exit(1)
