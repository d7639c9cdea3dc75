"""Everything that an engine searches, seen as one."""

from bisect import bisect_right
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import accumulate, chain
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from gaokao_qa.index.fulltext import COLLECTIONS, PAGES, PHRASES, WIKI_PASSAGES, FullText
from gaokao_qa.index.keys import Counted, counts_of, keys_of, tidy_title
from gaokao_qa.index.page import Page
from gaokao_qa.index.pairs import pair_keys
from gaokao_qa.index.reader import Layer
from gaokao_qa.index.vectors import VECTOR_KINDS, SharedVectors, VectorTable
from gaokao_qa.text import fold, words

Derived = TypeVar("Derived")
_REMEMBERED_PAGES = 8192  # more than the embedded articles


class Passage(NamedTuple):
    """A few sentences of a page."""

    page: int
    start: int
    end: int


class Corpus:
    """What retrievers and methods read: layers, with the term statistics that they would have as one index.

    Pages and passages are numbered on from one layer to the next. Hidden pages leave gaps, so `numbers()` lists the
    pages and `size` counts them. Two things stay within a layer: the redirects that a link vector follows, and the
    category graph. A corpus can be sent to a worker process, which opens the same files.
    """

    def __init__(self, layers: Sequence[Layer], name: str) -> None:
        distinct: dict[str, Layer] = {}
        for layer in layers:
            distinct.setdefault(layer.identity, layer)
        self.layers = list(distinct.values())
        self.name = name
        self.identity = tuple((layer.identity, layer.hidden) for layer in self.layers)
        self.size = sum(layer.size for layer in self.layers)
        self.sources = list(dict.fromkeys(source for layer in self.layers for source in layer.sources))
        self._first_pages = [0, *accumulate(layer.stored for layer in self.layers)]
        self._first_passages = [0, *accumulate(len(layer.passages) for layer in self.layers)]
        self._searched = [
            (layer, first) for layer, first in zip(self.layers, self._first_pages, strict=False) if layer.size
        ]
        self.stop_words = frozenset(chain.from_iterable(layer.stop_words for layer, _ in self._searched))
        self._locate = lru_cache(2**14)(self._layer_of)
        self.page = lru_cache(_REMEMBERED_PAGES)(self._read_page)
        self.folded = lru_cache(4096)(lambda number: fold(self.page(number).text))
        self.fulltext = {name: self._fulltext(name) for name in COLLECTIONS}
        self._pair_tables = [layer.pairs for layer in self.layers if layer.pairs and layer.size]
        # The passages that the phrase index leaves out.
        self.without_phrases = FullText(
            (layer.collections[WIKI_PASSAGES], first)
            for layer, first in zip(self.layers, self._first_passages, strict=False)
            if layer.pairs
        )
        self.vectors = {kind: self._vectors(kind) for kind in VECTOR_KINDS}
        self._derived: dict[Callable[[Corpus], Any], Any] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Corpus, (self.layers, self.name)

    def derived(self, make: Callable[["Corpus"], Derived]) -> Derived:
        """`make(corpus)`, made once and kept as long as the corpus: the place for a method's caches and tables."""
        if make not in self._derived:
            self._derived[make] = make(self)
        found: Derived = self._derived[make]
        return found

    def _layer_of(self, page: int) -> tuple[Layer, int]:
        """A page's layer, and its number there."""
        at = bisect_right(self._first_pages, page) - 1
        if not 0 <= at < len(self.layers) or self.layers[at].hides(page - self._first_pages[at]):
            raise IndexError(f"{self.name} has no page {page}")
        return self.layers[at], page - self._first_pages[at]

    def _fulltext(self, name: str) -> FullText:
        firsts = self._first_pages if name in (PAGES, PHRASES) else self._first_passages
        return FullText(zip([layer.collections[name] for layer in self.layers], firsts, strict=False))

    def _vectors(self, kind: str) -> VectorTable | SharedVectors:
        if len(self.layers) == 1 and not self.layers[0].hidden:
            return self.layers[0].vectors[kind]

        def locate(page: int) -> tuple[VectorTable, int]:
            layer, number = self._locate(page)
            return layer.vectors[kind], number

        def counted() -> list[Counted]:
            return [table for layer, _ in self._searched for table in layer.term_counts(kind)]

        return SharedVectors(self.size, locate, counted)

    def numbers(self) -> Iterator[int]:
        """The numbers of the pages, ascending."""
        return (first + number for layer, first in self._searched for number in layer.numbers())

    def _read_page(self, page: int) -> Page:
        layer, number = self._locate(page)
        return layer.page(number)

    def stored_pages(self) -> Iterator[Page]:
        """Everything that it was built from, a layer at a time: articles, then redirects and categories."""
        return chain.from_iterable(layer.stored_pages() for layer in self.layers)

    @cached_property
    def is_disambiguation(self) -> NDArray[np.bool_]:
        """By page number, whether a page only lists the senses of a title."""
        return np.concatenate([layer.is_disambiguation for layer in self.layers])

    def is_wiki(self, page: int) -> bool:
        """Whether a page is from a wiki, and not from the starter, a textbook or a bank."""
        layer, number = self._locate(page)
        return layer.is_wiki(number)

    def in_domain(self, page: int, subject: str) -> bool:
        """Whether a page is in the subject's categories. An uncategorised page is in every domain."""
        layer, number = self._locate(page)
        return layer.in_domain(number, subject)

    def passage(self, number: int) -> Passage:
        """Where a passage lies."""
        at = bisect_right(self._first_passages, number) - 1
        page, start, end = self.layers[at].passages[number - self._first_passages[at]].tolist()
        return Passage(self._first_pages[at] + page, start, end)

    def passages_of(self, page: int) -> NDArray[np.uint32]:
        """A page's passages, as rows of (page, start, end)."""
        layer, number = self._locate(page)
        rows = layer.passages_of(number)
        if number != page:
            rows = rows.copy()
            rows[:, 0] = page
        return rows

    def titled(self, folded_titles: Sequence[str]) -> list[list[int]]:
        """For each folded title, the pages that have it or that it redirects to."""
        keys = keys_of(folded_titles)
        found: list[list[int]] = [[] for _ in folded_titles]
        for layer, first in self._searched:
            for place, pages in layer.titled(keys):
                found[place] += [first + page for page in pages]
        return found

    def find(self, title: str) -> list[int]:
        """The pages for a title as a person types it, in either script; an exact spelling comes first."""
        whole, tidy = self.titled([fold(title.strip()), fold(tidy_title(title))])
        return sorted(whole or tidy, key=lambda number: self.page(number).title != title)

    def link_counts(self, folded_titles: Sequence[str]) -> NDArray[np.int64]:
        """How many pages link to each title, spelt that way."""
        keys = keys_of(folded_titles)
        return sum((layer.link_counts(keys) for layer, _ in self._searched), np.zeros(len(keys), np.int64))

    def pair_frequencies(self, pairs: Sequence[str]) -> NDArray[np.int64]:
        """On how many pages each pair of folded characters stands, whatever punctuation lies between them."""
        indexed = np.fromiter(map(self.fulltext[PHRASES].frequency, pairs), np.int64)
        return sum((counts_of(table, pair_keys(pairs)) for table in self._pair_tables), indexed)

    def title_spans(self, folded: str) -> list[tuple[int, int]]:
        """The spans of the leftmost longest titles in a text."""
        upcoming = {layer: deque(layer.title_spans(folded)) for layer, _ in self._searched}
        chosen: list[tuple[int, int]] = []
        while len(upcoming := {layer: spans for layer, spans in upcoming.items() if spans}) > 1:
            start, edge = min((spans[0] for spans in upcoming.values()), key=lambda span: (span[0], -span[1]))
            chosen.append((start, edge))
            for layer, spans in upcoming.items():
                while spans and spans[0][0] < edge:
                    if spans.popleft()[1] > edge:  # cut short, so the rest of it may hold or begin other titles
                        upcoming[layer] = deque(layer.title_spans(folded, edge))
        return [*chosen, *chain.from_iterable(upcoming.values())]

    def content_words(self, folded: str) -> list[str]:
        """The words of a text that are not stop words."""
        return [word for word in words(folded) if word not in self.stop_words]
