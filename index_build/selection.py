"""Keeps only some subjects' part of a wiki.

The category graph is whole only at a dump's end, so pages are rendered and set aside first, and only the chosen ones
are then segmented and indexed.
"""

from collections.abc import Collection, Iterable, Iterator
from functools import partial
from pathlib import Path

import zstandard
from xxhash import xxh3_64_hexdigest

from gaokao_qa.common.processes import ordered_map
from gaokao_qa.common.subjects import SUBJECT_WORDS, subject_in
from gaokao_qa.errors import InputError
from gaokao_qa.index.keys import SUBJECT_BITS, Keys, find, keys_of
from gaokao_qa.index.page import Page
from gaokao_qa.text import fold
from index_build.categories import CategoryGraph
from index_build.chunks import category_lists
from index_build.sources.batch import Batch

Job = tuple[Path, Batch]  # a chunk file, and the pages to make it of


def subjects_named(names: Iterable[str]) -> list[str]:
    """The subjects of these English or Chinese names. One name may list several, with commas."""
    subjects = []
    for name in (part.strip() for listed in names for part in fold(listed).replace("、", ",").split(",")):
        if not (subject := subject_in(name)):
            raise InputError(f"{name!r} is not a subject; choose from {', '.join(SUBJECT_WORDS)}")
        subjects.append(subject)
    return subjects


def within_subjects(jobs: Iterable[Job], subjects: Collection[str], workers: int) -> Iterator[Job]:
    """The same jobs, less the wiki articles that the domain filter would reject for every one of these subjects."""
    rendered = list(ordered_map(_set_aside, jobs, workers))
    graph = CategoryGraph(lists for _, lists, _ in rendered)
    wanted = graph.keys[graph.domains[:, [SUBJECT_BITS[subject] for subject in subjects]].any(1)]
    choice = xxh3_64_hexdigest(wanted.tobytes())
    for path, _, remarks in rendered:
        yield path.with_suffix(f".{choice}.npz"), partial(_chosen, path, wanted, remarks)


def _set_aside(job: Job) -> tuple[Path, list[list[str]], list[str]]:
    """Write a batch's pages to a file named for its chunk and content; also return its categories and remarks."""
    chunk, batch = job
    found = list(batch())
    pages = [page for page in found if isinstance(page, Page)]
    lines = b"\n".join(map(Page.encode, pages))
    path = chunk.with_suffix(f".{xxh3_64_hexdigest(lines)}.pages")
    path.write_bytes(zstandard.compress(lines, 1))
    return path, category_lists(pages), [remark for remark in found if isinstance(remark, str)]


def _chosen(path: Path, wanted: Keys, remarks: list[str]) -> Iterator[Page | str]:
    for page in map(Page.decode, zstandard.decompress(path.read_bytes()).splitlines()):
        is_article = page.source.kind == "wiki" and not page.is_category and page.senses is None
        if not (is_article and page.categories) or (find(wanted, keys_of(map(fold, page.categories))) >= 0).any():
            yield page
    yield from remarks
