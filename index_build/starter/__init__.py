"""The embedded, model-written articles. A page starts at `@@ Title | other name | ...` and is wikitext."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from gaokao_qa.index.page import STARTER, Page
from index_build.sources.batch import from_wikitext


def starter_files() -> list[Path]:
    """The files of articles, in the order in which their pages are numbered."""
    return sorted(Path(__file__).parent.glob("*.wiki"))


def starter_pages(files: Sequence[Path] = ()) -> Iterator[Page | str]:
    """Every article, redirect and category, or those of some files."""
    for path in files or starter_files():
        for entry in re.split(r"(?m)^@@ ", path.read_text("utf-8"))[1:]:
            names, _, wikitext = entry.partition("\n")
            title, *others = map(str.strip, names.split("|"))
            page = Page(title.removeprefix("Category:"), STARTER, is_category=title.startswith("Category:"))
            yield from from_wikitext(page, wikitext)
            yield from (Page(name, STARTER, redirect=title) for name in others)
