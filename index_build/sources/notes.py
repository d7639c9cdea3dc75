"""The user's own textbooks and notes. Each section becomes a page, titled by its heading."""

import re
from collections.abc import Iterator
from pathlib import Path

from gaokao_qa import files
from gaokao_qa.errors import InputError
from gaokao_qa.index.page import Page, Source
from gaokao_qa.questions.json_records import json_entries
from gaokao_qa.questions.reading import Entry
from gaokao_qa.word import word_lines
from index_build.sources.batch import from_text

SUFFIXES = (".txt", ".md", ".markdown", ".docx", ".jsonl", ".json")
_HEADING = re.compile(
    r"^[^\S\n]*+(?:#{1,6} +|第[\d一二三四五六七八九十百]{1,4}(?:课|課|章|节|節|单元|單元)"
    r"[^\S\n]++(?=[^\n。]{1,40}$))(.+)",
    re.M,
)


def pages(path: Path) -> Iterator[Page]:
    """The pages of one file."""
    source, suffix = Source(path.name, "notes"), path.suffix.lower()
    if suffix == ".docx":
        text = "\n".join(word_lines(files.read_bytes(path), path, heading_mark="# "))
    else:
        text = files.read_text(path)
    if suffix.startswith(".json"):
        yield from (_record(path, source, entry) for entry in json_entries(text))
        return
    opening, *parts = _HEADING.split(text)
    for title, body in zip([path.stem, *parts[::2]], [opening, *parts[1::2]], strict=True):
        if body.strip():
            page = Page(files.plain_markdown(title).strip("# ") or path.stem, source)
            yield from_text(page, body if suffix in (".txt", ".docx") else files.plain_markdown(body))


def _record(path: Path, source: Source, entry: Entry) -> Page:
    match entry.record:
        case {"title": str(title), "text": str(text)}:
            title, text = (part.encode(errors="replace").decode() for part in (title, text))  # half surrogate pairs
            return from_text(Page(title.strip() or path.stem, source), text)
        case InputError() as error:
            raise InputError.at(path, entry.line, error)
    raise InputError.at(path, entry.line, 'expected an object whose "title" and "text" are text')
