"""The `sources` commands."""

from dataclasses import asdict
from typing import Annotated

import typer

from gaokao_qa.cli import options
from gaokao_qa.cli.terminal import say, say_json, say_table

app = typer.Typer(no_args_is_help=True, rich_markup_mode=None, help="List and remove what an index holds.")


@app.command("list")
def list_(index: options.OneIndex = None, as_json: options.Json = False) -> None:
    """List the sources of an index. Each comes with its number of pages and where it came from.

    \b
    Example:
      gaokao-qa sources list --index mine --json
    """
    from index_build.contents import list_sources

    sources = list_sources(index)
    if as_json:
        for source in sources:
            say_json(asdict(source))
        return
    rows = [["Name", "Kind", "Pages", "From"]]
    for source in sources:
        files = f"{len(source.origins)} files" if len(source.origins) > 1 else "".join(source.origins)
        rows.append([source.name, source.kind, f"{source.pages:,}", ", ".join(filter(None, [files, source.dump_date]))])
    say_table(rows)


@app.command()
def remove(
    names: Annotated[list[str], typer.Argument(metavar="NAME...", help="A listed name, or a file or folder's path.")],
    index: options.OneIndex = None,
    as_json: options.Json = False,
) -> None:
    """Remove sources from an index. Your own files are not touched.

    \b
    Examples:
      gaokao-qa sources remove 地理/笔记.md
      gaokao-qa sources remove textbooks/ starter --index mine
    """
    from index_build.contents import remove_sources

    removed = remove_sources(names, index).removed
    if as_json:
        say_json({"removed": removed})
    else:
        say(f"Removed: {', '.join(removed)}")
