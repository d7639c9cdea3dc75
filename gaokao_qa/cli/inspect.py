"""The `page`, `search` and `text` commands."""

from pathlib import Path
from typing import Annotated

import typer

from gaokao_qa.cli import options
from gaokao_qa.cli.answer import show_evidence
from gaokao_qa.cli.terminal import say, say_json
from gaokao_qa.errors import InputError

_HIT_FIELDS = ("title", "text", "source", "url", "licence")


def page(title: str, index: options.IndexFolder = None, as_json: options.Json = False) -> None:
    """Show a page of the index, following redirects.

    \b
    Example:
      gaokao-qa page 郡县制
    """
    engine = options.open_engine(index)
    if not (pages := engine.page(title)):
        near = ", ".join(hit.title for hit in engine.search(title, 5))
        raise InputError(f"index {engine.index.name} has no page {title!r}" + (f"; related: {near}" if near else ""))
    if as_json:
        first, *others = (found.to_json() for found in pages)
        say_json(first | {"index": engine.index.name, "others": others})
        return
    for found in pages:
        say(found.title, bold=True)
        say(" | ".join(filter(None, [found.source.name, found.url, found.source.licence])), dim=True)
        say(found.text)
        for name, titles in (("Links", found.links), ("Categories", found.categories)):
            if titles:
                say(f"{name}: {', '.join(dict.fromkeys(titles))}", dim=True)
        say()
    say(f"index: {engine.index.name}", dim=True)


def search(
    query: str,
    index: options.IndexFolder = None,
    limit: Annotated[int, typer.Option(min=1, max=1000, metavar="N", help="How many pages.")] = 10,
    as_json: options.Json = False,
) -> None:
    """Search the index by title, phrase and words.

    \b
    Example:
      gaokao-qa search 师夷长技以制夷
    """
    engine = options.open_engine(index)
    hits = engine.search(query, limit)
    for rank, hit in enumerate(hits, 1):
        if as_json:
            say_json({name: getattr(hit, name) for name in _HIT_FIELDS} | {"index": engine.index.name})
        else:
            show_evidence(f"[{rank}]", hit)
    if not as_json:
        say(f"{len(hits)} pages in index: {engine.index.name}", dim=True)


def text(
    files: Annotated[list[str], typer.Argument(metavar="FILE...", help="Photos, PDFs or Word files, in page order.")],
    out: Annotated[Path | None, typer.Option("--out", "-o", metavar="FILE", help="Save it as a text file.")] = None,
    force: options.Force = False,
) -> None:
    """Show the text read from photos, PDFs or Word files. You can then check or correct it.

    \b
    Example:
      gaokao-qa text page1.jpg page2.jpg -o paper.txt
    """
    from gaokao_qa.common.files import MAX_FILE_BYTES, decode, read_bytes
    from gaokao_qa.common.outputs import Output
    from gaokao_qa.questions.formats.binary import cautions, document_in

    output = out and Output(out, "text", files, force).check()
    texts = []
    for name in files:
        data = read_bytes(name)
        document = document_in(data, name, MAX_FILE_BYTES)
        texts.append(document.text if document else decode(data, name))
        for notice in cautions(document, name) if document else ():
            if notice.code != "recognised":
                say(f"note: {notice}", err=True)
    if output:
        output.write("\n".join([*texts, ""]).encode())
    else:
        say("\n".join(texts))
