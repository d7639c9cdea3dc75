"""The `build` command."""

import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from gaokao_qa.cli import options
from gaokao_qa.cli.terminal import complain, say
from gaokao_qa.errors import InputError

_WARNINGS_SHOWN = 20
_NAMES_SHOWN = 5
_WORTH_TELLING_MB = 10
_TEMPLATES_SHOWN = 10

Starter = Annotated[
    bool | None,
    typer.Option("--starter/--no-starter", help="Whether the embedded, model-written articles join. Remembered."),
]
Subjects = Annotated[
    list[str] | None,
    typer.Option("--subject", metavar="NAME", help="Keep only this subject's part of Wikipedia. May be repeated."),
]


def build(
    sources: Annotated[
        list[Path] | None, typer.Argument(metavar="SOURCE...", help="Dumps, notes or indexes; files or folders.")
    ] = None,
    index: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The index to make or add to. Default: your own.")
    ] = None,
    bank: Annotated[list[Path] | None, typer.Option(metavar="FILE", help="Solved questions, as evidence.")] = None,
    subjects: Subjects = None,
    starter: Starter = None,
    replace: Annotated[bool, typer.Option("--replace", help="Discard what the index holds, and start afresh.")] = False,
    workers: options.Workers = None,
) -> None:
    """Index Wikipedia dumps, textbooks and notes. An existing index is added to.

    \b
    Examples:
      gaokao-qa build zhwiki-pages-articles.xml.bz2 --index zhwiki --subject history
      gaokao-qa build textbooks/ --bank solved.xlsx --index mine
    """
    if not sources and not bank and (starter is None or replace):
        raise InputError("name at least one SOURCE or --bank")
    settings = {"starter": starter, "workers": workers, "replace": replace}
    run_build(sources or [], index, banks=bank or [], subjects=subjects or [], **settings)


def run_build(sources: Sequence[Path], index: Path | None, **settings: Any) -> None:
    """Build with the library's settings, and say what changed and what the index now holds."""
    from gaokao_qa.index.layers import open_layers
    from gaokao_qa.index.locate import default_folder
    from index_build.builder import build as build_index

    folder = (index or default_folder()).expanduser()
    started = time.monotonic()
    report = build_index(sources, folder, progress=sys.stderr.isatty(), **settings)
    for warning in [*report.notices, *report.warnings[:_WARNINGS_SHOWN]]:
        say(f"warning: {warning}", err=True)
    if len(report.warnings) > _WARNINGS_SHOWN:
        say(f"warning: and {len(report.warnings) - _WARNINGS_SHOWN:,} more pages with broken markup", err=True)
    if commonest := report.dropped_templates.most_common(_TEMPLATES_SHOWN):
        counted = ", ".join(f"{name} ({count:,})" for name, count in commonest)
        say(f"Unknown templates that were dropped most often: {counted}", err=True)
    if report.added:
        say(f"Added: {_some(report.added)}")
    for change, names in (("Added to", report.merged), ("Replaced", report.replaced), ("Removed", report.removed)):
        if names:
            say(f"{change}: {', '.join(names)}")
    layers, has_starter = open_layers(folder)
    pages, redirects = sum(layer.size for layer in layers), sum(layer.facts["redirects"] for layer in layers)
    origin = _some([source.name for layer in layers for source in layer.sources]) or "no source"
    starter = "with" if has_starter else "without"
    say(f"{folder}: {pages:,} pages and {redirects:,} redirects from {origin}, {starter} the embedded articles")
    megabytes = sum(size for layer in layers for size in layer.facts["sizes"].values()) / 1e6
    if settings.get("subjects") or megabytes >= _WORTH_TELLING_MB:
        say(f"It took {time.monotonic() - started:,.0f} s, and the index takes {megabytes:,.1f} MB")
    for error in report.unread:
        complain(error)
    if report.unread:
        raise typer.Exit(1)


def _some(names: list[str]) -> str:
    return ", ".join(names) if len(names) <= _NAMES_SHOWN else f"{len(names)} sources"
