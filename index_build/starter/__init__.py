"""The embedded, model-written articles, in a folder for each subject.

A page starts at `@@ lesson Title | other name | ...` and is wikitext. A category's line has no lesson.
"""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from gaokao_qa.common.subjects import SUBJECT_WORDS
from gaokao_qa.index.page import STARTER, Page
from gaokao_qa.syllabus import lessons
from index_build.sources.batch import from_text, from_wikitext

_HEADING = re.compile(r"(?m)^@@ (?:([a-z]\d\.\d+) )?(.*)\n")


def starter_files() -> list[Path]:
    """The files of articles, in the order in which their pages are numbered."""
    return sorted(Path(__file__).parent.rglob("*.wiki"))


def starter_pages(files: Sequence[Path] = ()) -> Iterator[Page | str]:
    """Every article, redirect and category, or those of some files."""
    for path in files or starter_files():
        parts = _HEADING.split(path.read_text("utf-8"))
        for lesson, names, text in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
            title, *others = map(str.strip, names.split("|"))
            is_category = title.startswith("Category:")
            page = Page(title.removeprefix("Category:"), STARTER, is_category=is_category, lesson=lesson or "")
            if is_category or "[[" in text:
                yield from from_wikitext(page, text)
            else:  # an article without markup is in its subject's category
                page.categories = [SUBJECT_WORDS[lessons()[lesson].subject]]
                yield from_text(page, text)
            yield from (Page(name, STARTER, redirect=title, lesson=page.lesson) for name in others)
