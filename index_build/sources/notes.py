"""The user's own textbooks and notes. Each section becomes a page, titled by its heading."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from gaokao_qa import files
from gaokao_qa.index.page import Page, Source
from gaokao_qa.word import word_lines
from index_build.sources.batch import Block, from_text
from index_build.sources.extracts import json_pages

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
        yield from json_pages(Block(str(path), 1, text.encode()), partial(_record, source))
        return
    opening, *parts = _HEADING.split(text)
    for title, body in zip([path.stem, *parts[::2]], [opening, *parts[1::2]], strict=True):
        if body.strip():
            page = Page(files.plain_markdown(title).strip("# ") or path.stem, source)
            yield from_text(page, body if suffix in (".txt", ".docx") else files.plain_markdown(body))


def _record(source: Source, record: dict[str, Any]) -> list[Page]:
    return [from_text(Page(record["title"].strip() or source.name, source), record["text"])]
