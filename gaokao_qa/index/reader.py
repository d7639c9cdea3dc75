"""Reads an index by memory map."""

import io
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import fields
from functools import cached_property, lru_cache
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import daachorse
import numpy as np
import zstandard
from numpy.typing import NDArray

from gaokao_qa.common.ast_lock import map_array
from gaokao_qa.common.subjects import SUBJECT_WORDS
from gaokao_qa.errors import InputError
from gaokao_qa.index import layout
from gaokao_qa.index.fulltext import COLLECTIONS, FullText
from gaokao_qa.index.keys import find, keys_of, tidy_title
from gaokao_qa.index.page import Page, Source
from gaokao_qa.index.vectors import VECTOR_KINDS, VectorTable
from gaokao_qa.text import fold, words


class Passage(NamedTuple):
    """A few sentences of a page."""

    page: int
    start: int
    end: int


class Layer:
    """One data folder. Pages are numbered from 0; `page(number)` gives one.

    `facts` is what the manifest says of it: `pages`, `sources` and `sizes`, and optionally `hidden`, the
    [first, end) ranges of pages that count as absent, with `hidden_sources`, the names of their sources.
    """

    def __init__(self, data: Path, facts: dict[str, Any]) -> None:
        self.data = data
        self.facts = facts
        self.stored: int = facts["pages"]  # hidden pages included
        self.hidden = _merged(facts.get("hidden", ()))
        self.size = self.stored - sum(end - first for first, end in self.hidden)
        self._hidden_sources = frozenset(facts.get("hidden_sources", ()))
        self.sources = [Source(**source) for source in facts["sources"] if source["name"] not in self._hidden_sources]
        self.page = lru_cache(4096)(self._read_page)
        self.folded = lru_cache(4096)(lambda number: fold(self.page(number).text))
        try:  # everything is mapped now, so that a rebuild cannot take it away
            for file, size in facts["sizes"].items():
                if (data / file).stat().st_size != size:
                    raise ValueError(f"{file} has the wrong size")
            self._arrays = arrays = {path.stem: map_array(path) for path in data.glob("*.npy")}
            self._files = {
                name: np.memmap(data / name, mode="r") for name in (layout.RECORDS, layout.TRIE, layout.STUBS)
            }
            self.stop_words = frozenset((data / layout.STOP_WORDS).read_text("utf-8").split())
            self.fulltext = {name: FullText(data / name) for name in COLLECTIONS}
        except (OSError, ValueError) as error:
            problem = f"the index is damaged or cannot be opened ({error}); build it again"
            raise InputError(f"{data.parent}: {problem}") from None
        self.vectors = {
            kind: VectorTable(*(arrays[f"{kind}-{part.name}"] for part in fields(VectorTable))) for kind in VECTOR_KINDS
        }
        self.is_disambiguation: NDArray[np.bool_] = arrays["disambiguation"]

    def __reduce__(self) -> tuple[Any, ...]:
        return Layer, (self.data.absolute(), self.facts)

    def numbers(self) -> Iterator[int]:
        """The numbers of the pages that are not hidden."""
        edges = [0, *chain.from_iterable(self.hidden), self.stored]
        return chain.from_iterable(map(range, edges[::2], edges[1::2]))

    def _read_page(self, number: int) -> Page:
        start, end = self._arrays["record-starts"][number : number + 2]
        return Page.decode(zstandard.decompress(self._files[layout.RECORDS][start:end].tobytes()))

    def stored_pages(self) -> Iterator[Page]:
        """Everything the index was built from: articles, then redirects and categories."""
        yield from map(self._read_page, self.numbers())
        stubs = zstandard.ZstdDecompressor().stream_reader(self._files[layout.STUBS].data, read_across_frames=True)
        for page in map(Page.decode, io.BufferedReader(stubs)):
            if page.source.name not in self._hidden_sources:
                yield page

    def titled(self, folded_titles: Sequence[str]) -> list[list[int]]:
        """For each folded title, the pages that have it or that it redirects to."""
        table, pages, keys = self._arrays["title-keys"], self._arrays["title-pages"], keys_of(folded_titles)
        spans = zip(table.searchsorted(keys).tolist(), table.searchsorted(keys, "right").tolist(), strict=True)
        return [pages[start:end].tolist() if start < end else [] for start, end in spans]

    def find(self, title: str) -> list[int]:
        """The pages for a title as a person types it, in either script; an exact spelling comes first."""
        whole, tidy = self.titled([fold(title.strip()), fold(tidy_title(title))])
        return sorted(whole or tidy, key=lambda number: self.page(number).title != title)

    def link_counts(self, folded_titles: Sequence[str]) -> NDArray[np.int64]:
        """How many pages link to each title, spelt that way."""
        places = find(self._arrays["title-keys"], keys_of(folded_titles))
        return np.where(places >= 0, self._arrays["title-links"][places], 0)

    @cached_property
    def _trie(self) -> Any:
        return daachorse.CharwiseDoubleArrayAhoCorasick.deserialize(self._files[layout.TRIE].tobytes())

    def title_spans(self, folded: str) -> list[tuple[int, int]]:
        """The spans of the leftmost longest titles in a text."""
        return [(start, end) for start, end, _ in self._trie.find(folded)]

    def is_wiki(self, page: int) -> bool:
        """Whether a page is from a wiki, and not from the starter, a textbook or a bank."""
        return bool(self._arrays["wiki"][page])

    def in_domain(self, page: int, subject: str) -> bool:
        """Whether a page is in the subject's categories. An uncategorised page is in every domain."""
        return bool(self._arrays["domains"][page] >> list(SUBJECT_WORDS).index(subject) & 1)

    def content_words(self, folded: str) -> list[str]:
        """The words of a text that are not stop words."""
        return [word for word in words(folded) if word not in self.stop_words]

    def passage(self, number: int) -> Passage:
        """Where a passage lies."""
        return Passage(*self._arrays["passages"][number].tolist())

    def passages_of(self, page: int) -> NDArray[np.uint32]:
        """A page's passages, as rows of (page, start, end)."""
        first, last = self._arrays["passage-starts"][page : page + 2]
        rows: NDArray[np.uint32] = self._arrays["passages"][first:last]
        return rows


def _merged(ranges: Iterable[Sequence[int]]) -> tuple[tuple[int, int], ...]:
    """The same numbers as ascending ranges that neither touch nor are empty."""
    merged: list[tuple[int, int]] = []
    for first, end in sorted(map(tuple, ranges)):
        if merged and first <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        elif first < end:
            merged.append((first, end))
    return tuple(merged)


class Index(Layer):
    """The one layer of a version-1 index."""

    def __init__(self, folder: Path) -> None:
        self.manifest = layout.read_manifest(folder)
        super().__init__(folder / self.manifest["data"], self.manifest)
