"""Reads one layer of an index. Its tables are mapped; the trie is loaded when a title is first sought."""

import io
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, starmap
from pathlib import Path
from typing import Any

import daachorse
import numpy as np
import zstandard
from numpy.typing import NDArray
from xxhash import xxh3_64_hexdigest

from gaokao_qa.common.ast_lock import map_array
from gaokao_qa.errors import InputError
from gaokao_qa.index import layout
from gaokao_qa.index.frames import unpacked
from gaokao_qa.index.fulltext import OTHER_PASSAGES, PAGES, PHRASES, WIKI_PASSAGES, Collection
from gaokao_qa.index.integrity import damaged_files
from gaokao_qa.index.keys import SUBJECT_BITS, Counted, Keys, counts_of, find, keys_of
from gaokao_qa.index.page import Page, Source
from gaokao_qa.index.vectors import VECTOR_KINDS, Format1Vectors, VectorTable
from gaokao_qa.text import cut, fold

Spans = Sequence[tuple[int, int]]  # each is [first, end)


class Layer:
    """One data folder, whose pages and passages are numbered from 0. A Corpus searches it.

    `facts` is what the manifest says of it: `pages`, `sources` and `sizes`, and optionally `checksums` and `hidden`,
    the [first, end) ranges of pages that count as absent, with `hidden_sources`, the names of their sources.
    """

    def __init__(self, data: Path, facts: dict[str, Any]) -> None:
        self.data = data.absolute()
        self.facts = facts
        # The same for a copy of the folder. Full-text files have random names, so no two builds share it.
        self.identity = xxh3_64_hexdigest(ascii([data.name, sorted(facts["sizes"].items())]).encode())
        self.stored: int = facts["pages"]  # hidden pages included
        self.hidden = _merged(facts.get("hidden", ()))
        edges = [0, *chain.from_iterable(self.hidden), self.stored]
        self._visible = list(zip(edges[::2], edges[1::2], strict=True))
        self.size = sum(end - first for first, end in self._visible)
        self._hidden_sources = frozenset(facts.get("hidden_sources", ()))
        self.sources = [Source(**source) for source in facts["sources"] if source["name"] not in self._hidden_sources]
        try:  # everything is mapped now, so that a rebuild cannot take it away
            if damaged := damaged_files(data, facts):
                raise ValueError(f"{damaged[0]} is missing or has changed")
            self._arrays = arrays = {path.stem: map_array(path) for path in data.glob("*.npy")}
            self._files = {
                name: np.memmap(data / name, mode="r") for name in (layout.RECORDS, layout.TRIE, layout.STUBS)
            }
            self.stop_words = frozenset((data / layout.STOP_WORDS).read_text("utf-8").split())
            pages, passages = self.hidden, [arrays["passage-starts"][list(span)].tolist() for span in self.hidden]
            hidden = {PAGES: pages, PHRASES: pages, WIKI_PASSAGES: passages, OTHER_PASSAGES: passages}
            self.collections = {name: Collection(data / name, numbers) for name, numbers in hidden.items()}
        except PermissionError as error:
            raise InputError(f"{data.parent}: the index cannot be opened ({error})") from None
        except (OSError, ValueError, EOFError) as error:
            raise layout.Damaged(data.parent, error) from None
        table = Format1Vectors if "words-weights" in arrays else VectorTable
        self.vectors = {
            kind: table(arrays, kind, self._words if kind == "words" else lambda _: []) for kind in VECTOR_KINDS
        }
        self.is_disambiguation: NDArray[np.bool_] = arrays["disambiguation"]
        self.passages: NDArray[np.uint32] = arrays["passages"]  # rows of (page, start, end)
        # A large wiki has these counts in place of a phrase index.
        self.pairs: Counted | None = (
            (arrays["pairs-keys"], arrays["pairs-frequency"]) if "pairs-keys" in arrays else None
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return Layer, (self.data, self.facts)

    def numbers(self) -> Iterator[int]:
        """The numbers of the pages that are not hidden."""
        return _numbers(self._visible)

    def hides(self, page: int) -> bool:
        """Whether a page counts as absent."""
        return any(first <= page < end for first, end in self.hidden)

    def page(self, number: int) -> Page:
        """Read a page, even a hidden one."""
        start, end = self._arrays["record-starts"][number : number + 2].tolist()
        try:
            return Page.decode(unpacked(self._files[layout.RECORDS].data[start:end]))
        except (zstandard.ZstdError, ValueError):
            raise layout.Damaged(self.data.parent, f"page {number} cannot be read") from None

    def _words(self, number: int) -> list[str]:
        """A page's words and punctuation, cut as they were for the index: the title and each passage apart."""
        page = self.page(number)
        pieces = [page.title, *(page.text[start:end] for _, start, end in self.passages_of(number).tolist())]
        return cut(fold("\n".join(pieces)))

    def stored_pages(self) -> Iterator[Page]:
        """What the layer was built from, less what is hidden: articles, then redirects and categories."""
        yield from map(self.page, self.numbers())
        stubs = zstandard.ZstdDecompressor().stream_reader(self._files[layout.STUBS].data, read_across_frames=True)
        for page in map(Page.decode, io.BufferedReader(stubs)):
            if page.source.name not in self._hidden_sources:
                yield page

    def is_wiki(self, page: int) -> bool:
        """Whether a page is from a wiki."""
        return bool(self._arrays["wiki"][page])

    def in_domain(self, page: int, subject: str) -> bool:
        """Whether a page is in the subject's categories, or in none at all."""
        return bool(self._arrays["domains"][page] >> SUBJECT_BITS[subject] & 1)

    def passages_of(self, page: int) -> NDArray[np.uint32]:
        """A page's rows of `passages`."""
        first, last = self._arrays["passage-starts"][page : page + 2]
        return self.passages[first:last]

    def content(self) -> Iterator[bytes]:
        """The records of the pages that are not hidden, then the stubs, in pieces. Compression leaves no trace."""
        edges = self._arrays["record-starts"][[0, *chain.from_iterable(self.hidden), self.stored]].tolist()
        parts = [self._files[layout.RECORDS][start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
        for part in [*parts, self._files[layout.STUBS]]:
            stream = zstandard.ZstdDecompressor().stream_reader(part.data, read_across_frames=True)
            while piece := stream.read(2**20):
                yield piece

    def titled(self, keys: Keys) -> Iterator[tuple[int, list[int]]]:
        """The place of each key that is a title here, with the pages that have it or that it redirects to."""
        table = self._arrays["title-keys"]
        starts = find(table, keys)
        (places,) = (starts >= 0).nonzero()
        ends = table.searchsorted(keys[places], "right")
        for place, start, end in zip(places.tolist(), starts[places].tolist(), ends.tolist(), strict=True):
            pages = self._arrays["title-pages"][start:end].tolist()
            if pages := [page for page in pages if not self.hides(page)] if self.hidden else pages:
                yield place, pages

    @cached_property
    def _trie(self) -> Any:
        try:
            return daachorse.CharwiseDoubleArrayAhoCorasick.deserialize(self._files[layout.TRIE].tobytes())
        except ValueError:
            raise layout.Damaged(self.data.parent, f"{layout.TRIE} cannot be read") from None

    def title_spans(self, folded: str, edge: int = 0) -> list[tuple[int, int]]:
        """The spans of the leftmost longest titles in a text, from `edge` on."""
        spans: list[tuple[int, int]] = []
        while True:
            found = [(edge + start, edge + end) for start, end, _ in self._trie.find(folded[edge:])]
            for start, end in found:
                edge = self._visible_title_end(folded, start, end) if self.hidden else end
                if edge > start:
                    spans.append((start, edge))
                if edge < end:  # a hidden title, which may have covered the start of others
                    edge = max(edge, start + 1)
                    break
            else:
                return spans

    def _visible_title_end(self, folded: str, start: int, end: int) -> int:
        """Where the longest title of a visible page that opens this span ends; `start` if there is none."""
        prefixes = [folded[start:at] for at in range(start + 1, end + 1)]
        titles = [prefixes[place] for place, _ in self.titled(keys_of(prefixes))]
        return start + max((len(title) for title in titles if any(map(str.isalnum, title))), default=0)

    @property
    def _is_mostly_hidden(self) -> bool:
        """Whether it is cheaper to count the visible pages than to take the hidden from the stored totals."""
        return 2 * self.size < self.stored

    def term_counts(self, kind: str) -> list[Counted]:
        """Tables that add up to the number of visible pages that have each word, link or category."""
        table = self.vectors[kind]
        if self._is_mostly_hidden:
            return [table.counted(self._visible)]
        keys, hidden = table.counted(self.hidden)
        return [(table.keys, table.frequency), (keys, -hidden)]

    def link_counts(self, keys: Keys) -> NDArray[np.int64]:
        """How many visible pages link to each title, spelt that way, whichever layer has its page."""
        if self._is_mostly_hidden:
            return counts_of(self._links_of_the_fewer, keys)
        places, links = find(self._arrays["title-keys"], keys), self.vectors["links"]
        # The vectors file a link under the page that it leads to, so they keep its spelling only if that is elsewhere.
        elsewhere = counts_of((links.keys, links.frequency), keys)
        counts = np.where(places >= 0, self._arrays["title-links"][places], elsewhere)
        return counts - counts_of(self._links_of_the_fewer, keys) if self.hidden else counts

    @cached_property
    def _links_of_the_fewer(self) -> Counted:
        """How many of the hidden pages link to each title, or of the visible if the layer is mostly hidden."""
        pages = map(self.page, _numbers(self._visible if self._is_mostly_hidden else self.hidden))
        links = (set(fold("\n".join(page.links)).split("\n")) for page in pages if page.links)
        return np.unique(keys_of(chain.from_iterable(links)), return_counts=True)


def _numbers(ranges: Spans) -> Iterator[int]:
    return chain.from_iterable(starmap(range, ranges))


def _merged(ranges: Iterable[Sequence[int]]) -> tuple[tuple[int, int], ...]:
    """The same numbers as ascending ranges that neither touch nor are empty."""
    merged: list[tuple[int, int]] = []
    for first, end in sorted(map(tuple, ranges)):
        if merged and first <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        elif first < end:
            merged.append((first, end))
    return tuple(merged)
