"""A source is cut into batches cheaply; workers turn each batch into pages."""

from collections.abc import Callable, Iterable, Iterator
from typing import IO, NamedTuple

from gaokao_qa.errors import InputError
from gaokao_qa.index.keys import tidy_title
from gaokao_qa.index.page import Page
from index_build.wikitext import render

BATCH_BYTES = 4 * 2**20
MAX_RECORD_BYTES = 64 * 2**20

# Called in a worker, so it must be picklable. A string among the pages is a warning for the user.
Batch = Callable[[], Iterable[Page | str]]


class DroppedTemplate(str):
    """Among the pages, the name of a template that showed nothing. These are counted, not told one by one."""


class Block(NamedTuple):
    """Whole records from a file, with the line on which they start."""

    file: str
    line: int
    data: bytes


def blocks(stream: IO[bytes], file: str, opener: bytes) -> Iterator[Block]:
    """Cut a stream just before a record's `opener`, about every BATCH_BYTES."""
    line, data = 1, b""
    while more := stream.read(BATCH_BYTES):
        data += more
        if len(more) == BATCH_BYTES and (cut := data.rfind(opener)) > 0:
            yield Block(file, line, data[:cut])
            line, data = line + data.count(b"\n", 0, cut), data[cut:]
        elif len(data) > MAX_RECORD_BYTES:
            raise InputError.at(file, line, f"one page is larger than the limit of {MAX_RECORD_BYTES >> 20} MB")
    yield Block(file, line, data)


def from_wikitext(page: Page, wikitext: str) -> Iterator[Page | str]:
    """The page with its wikitext rendered, after a warning if the markup was broken, then its regional titles."""
    rendered = render(wikitext, page.title)
    if rendered.unclosed:
        yield f"{page.title}: {rendered.unclosed} templates are unclosed or nested too deeply; their text was kept"
    page.categories = tidy_titles(rendered.categories)
    if not page.is_category:
        page.text, page.abstract_end, page.senses = rendered.text, rendered.abstract_end, rendered.senses
        page.links = tidy_titles(rendered.links)
    yield page
    if not page.is_category:
        yield from (Page(title, page.source, redirect=page.title) for title in tidy_titles(rendered.other_titles))
        yield from map(DroppedTemplate, rendered.dropped)


def from_text(page: Page, text: str) -> Page:
    """The page with plain text, whose first paragraph is its abstract."""
    page.text = "\n".join(filter(None, map(str.strip, text.split("\n"))))
    page.abstract_end = len(page.text.partition("\n")[0])
    return page


def tidy_titles(titles: Iterable[str]) -> list[str]:
    """Titles in MediaWiki's spelling, without links to a section of the same page."""
    return list(filter(None, map(tidy_title, titles)))
