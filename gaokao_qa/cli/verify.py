"""The `verify` command."""

from dataclasses import asdict
from typing import Annotated

import typer

from gaokao_qa.cli import options
from gaokao_qa.cli.terminal import say, say_json


def verify(
    index: options.OneIndex = None,
    repair: Annotated[bool, typer.Option("--repair", help="Rebuild what is damaged from the stored pages.")] = False,
    workers: options.Workers = None,
    as_json: options.Json = False,
) -> None:
    """Check an index against its checksums, or repair it.

    The exit status is 1 if damage remains or pages were lost.

    \b
    Examples:
      gaokao-qa verify --index zhwiki
      gaokao-qa verify --index mine --repair
    """
    from gaokao_qa.index.locate import default_folder
    from index_build import repair as repairing

    folder = (index or default_folder()).expanduser()
    verdict = repairing.repair(folder, workers=workers) if repair else repairing.verify(folder)
    if as_json:
        say_json(asdict(verdict))
    else:
        for name in verdict.damaged:
            say(f"Damaged: {name}")
        if verdict.lost:
            say(f"Stored pages are lost. After the repair, build these again: {', '.join(verdict.lost)}")
        if verdict.repaired:
            say(f"{folder}: repaired" + (", with the pages that survive" if verdict.lost else "; no page was lost"))
        elif verdict.damaged:
            say(f"{folder}: damaged; run this again with --repair")
        elif verdict.has_checksums:
            say(f"{folder}: every file is as it was written")
        else:
            say(f"{folder}: no damage was found, but it has no checksums; --repair rebuilds it with them")
    if verdict.lost or (verdict.damaged and not verdict.repaired):
        raise typer.Exit(1)
