"""The full-text indexes (tantivy): BM25 over words, and exact phrases over character bigrams."""

import math
import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import tantivy
from tantivy import FieldType, Occur, Query

from gaokao_qa.text import codes, from_codes, squeeze

# Passages of Wikipedia are searched apart from those of textbooks, so that the many cannot crowd out the few.
PAGES, PHRASES, WIKI_PASSAGES, OTHER_PASSAGES = COLLECTIONS = ("pages", "phrases", "wiki-passages", "other-passages")
_HEAP_BYTES = 200_000_000
_TIE_SLACK = 8
_HIDDEN_SLACK = 4  # times as many hits are fetched from a collection that hides some
_K1 = 1.2  # tantivy's; no term scores as much as (k1 + 1) times its idf
Clause = tuple[Occur, Query]


class Hit(NamedTuple):
    """A page or passage number with its BM25 score."""

    id: int
    score: float


def spaced_bigrams(words: str) -> str:
    """Space-separated words as a document of PHRASES."""
    points = codes(squeeze(words.replace(" ", "")))
    spaced = np.full((len(points[1:]), 3), ord(" "), np.uint32)
    spaced[:, 0], spaced[:, 1] = points[:-1], points[1:]
    return from_codes(spaced)


class FullTextWriter:
    """Writes one collection."""

    def __init__(self, folder: Path) -> None:
        schema = tantivy.SchemaBuilder()
        schema.add_integer_field("id", fast=True)
        kept, threads = ("position", 2) if folder.name == PHRASES else ("freq", 1)
        schema.add_text_field("terms", tokenizer_name="whitespace", index_option=kept)
        folder.mkdir()
        self._writer = tantivy.Index(schema.build(), str(folder)).writer(_HEAP_BYTES * threads, threads)

    def add(self, number: int, terms: str) -> None:
        """Add a document of space-separated terms."""
        document = tantivy.Document()
        document.add_integer("id", number)
        document.add_text("terms", terms)
        self._writer.add_document(document)

    def flush(self) -> None:
        """Wait for the documents added so far, which bounds the memory that they hold."""
        self._writer.commit()

    def close(self) -> None:
        """Finish the collection."""
        self._writer.commit()
        self._writer.wait_merging_threads()


def bm25_idf(documents: int, frequency: int) -> float:
    """ln(1 + (N - df + 0.5) / (df + 0.5)), as tantivy and Lucene have it."""
    return math.log1p((documents - frequency + 0.5) / (frequency + 0.5))


class Collection:
    """One collection of one layer. `size`, `frequency` and `top` leave out the `hidden` [first, end) numbers."""

    def __init__(self, folder: Path, hidden: Sequence[Sequence[int]] = ()) -> None:
        if not os.access(folder, os.W_OK):  # even to read, tantivy takes a lock in the folder
            self._links = TemporaryDirectory(ignore_cleanup_errors=True)
            for file in folder.resolve().glob("[!.]*"):
                Path(self._links.name, file.name).symlink_to(file)
            folder = Path(self._links.name)
        index = tantivy.Index.open(str(folder))
        index.config_reader("manual")
        self._schema = index.schema
        self._searcher = index.searcher()
        self._hidden = [range(first, end) for first, end in hidden if first < end]
        self._is_hidden = Query.boolean_query([(Occur.Should, self._numbered(numbers)) for numbers in self._hidden])
        self._stored = self._searcher.num_docs
        self.size = self._stored - (self._count(self._is_hidden) if self._hidden else 0)
        self.hides = self.size < self._stored

    def _numbered(self, numbers: range) -> Query:
        return Query.range_query(self._schema, "id", FieldType.Integer, numbers[0], numbers[-1])

    def _count(self, query: Query) -> int:
        count: int = self._searcher.search(query, 1).count  # type: ignore[attr-defined]
        return count

    def frequency(self, term: str) -> int:
        """How many documents have a term."""
        found = self._searcher.doc_freq("terms", term)
        if found and self.hides:
            found -= self._count(Query.boolean_query([(Occur.Must, self.query([term])), (Occur.Must, self._is_hidden)]))
        return found

    def own_idf(self, run: Sequence[str]) -> float:
        """The weight that tantivy gives a term or phrase here, where it counts hidden documents too."""
        return sum(bm25_idf(self._stored, self._searcher.doc_freq("terms", term)) for term in run)

    def query(self, run: Sequence[str]) -> Query:
        """The query for one term, or for several as a phrase."""
        if len(run) == 1:
            return Query.term_query(self._schema, "terms", run[0], "freq")
        return Query.phrase_query(self._schema, "terms", [*run])

    def matches(self, query: Query) -> bool:
        """Whether any document matches, hidden or not."""
        return bool(self._searcher.search(query, 1, False).hits)

    def top(self, query: Query, limit: int) -> list[Hit]:
        """The best documents that are not hidden."""
        if not self.hides:
            return self._top(query, limit)
        # A filter in the query stops tantivy from skipping hopeless documents, so it is the last resort.
        hits = self._top(query, limit * _HIDDEN_SLACK)
        shown = [hit for hit in hits if not any(hit.id in numbers for numbers in self._hidden)]
        if len(shown) >= limit or len(hits) < limit * _HIDDEN_SLACK:
            return shown[:limit]
        return self._top(Query.boolean_query([(Occur.Must, query), (Occur.MustNot, self._is_hidden)]), limit)

    def _top(self, query: Query, limit: int) -> list[Hit]:
        """Ties go to the lower number, whichever segment each document is in."""
        depth = min(limit, self._stored) + _TIE_SLACK
        while len(found := self._searcher.search(query, depth, count=False).hits) == depth:
            if round(found[-1][0], 4) < round(found[limit - 1][0], 4):
                break
            depth *= 16
        numbers = self._searcher.fast_field_values("id", [address for _, address in found]) if found else []
        ranked = sorted(zip([-round(score, 4) for score, _ in found], numbers, strict=True))
        return [Hit(int(number or 0), -score) for score, number in ranked[:limit]]


class _Part(NamedTuple):
    """A layer's collection, and what is added to its numbers."""

    collection: Collection
    offset: int

    def top(self, query: Query, limit: int) -> list[Hit]:
        hits = self.collection.top(query, limit)
        return [Hit(number + self.offset, score) for number, score in hits] if self.offset else hits


class FullText:
    """Searches the like collections of several layers, each given with its first number, as one.

    N and the document frequencies are those of all the layers: in each, a term is boosted by the shared idf over the
    layer's own. A document's length is measured against the average of its own layer, which tantivy does not let go.
    """

    def __init__(self, collections: Iterable[tuple[Collection, int]]) -> None:
        self._parts = [_Part(collection, offset) for collection, offset in collections if collection.size]
        self.size = sum(part.collection.size for part in self._parts)
        self._is_plain = len(self._parts) == 1 and not self._parts[0].collection.hides  # its own statistics will do
        self.frequency = lru_cache(2**17)(lambda term: sum(self._frequencies(term)))
        self._frequencies = lru_cache(2**15)(lambda term: [part.collection.frequency(term) for part in self._parts])
        self._plain_clause = lru_cache(2**15)(lambda term: self._clause(self._parts[0], [term]))
        self._term_clauses = lru_cache(2**15)(lambda term: self._clauses([term]))

    def search(self, words: Iterable[str], limit: int) -> list[Hit]:
        """The best documents for any of these words, by BM25 (k1 = 1.2, b = 0.75). A repeated word counts again."""
        if not limit:
            return []
        if self._is_plain:
            return self._parts[0].top(Query.boolean_query(list(map(self._plain_clause, words))), limit)
        clauses: dict[_Part, list[Clause]] = defaultdict(list)
        weights: dict[_Part, float] = defaultdict(float)
        for word in words:
            for part, clause, weight in self._term_clauses(word):
                clauses[part].append(clause)
                weights[part] += weight
        hits: list[Hit] = []
        for part in sorted(weights, key=weights.__getitem__, reverse=True):
            if len(hits) == limit and (_K1 + 1) * weights[part] < hits[-1].score:
                break  # the layers that remain have too few of the words to place a document
            hits = _best(hits + part.top(Query.boolean_query(clauses[part]), limit), limit)
        return hits

    def containing_most(self, phrases: list[list[str]], limit: int) -> list[Hit]:
        """The documents that contain the most of these phrases, each given as its run of terms."""
        clauses: dict[_Part, list[Clause]] = defaultdict(list)
        runs = [run for run in phrases if all(map(self.frequency, run))]
        for run in runs:
            for part, clause, _ in self._clauses(run):
                if len(runs) == 1 or part.collection.matches(clause[1]):
                    clauses[part].append(clause)
        for least in range(len(runs), 0, -1):
            hits: list[Hit] = []
            for part, held in clauses.items():
                if len(held) >= least:
                    hits += part.top(Query.boolean_query(held, least) if len(held) > 1 else held[0][1], limit)
            if hits:
                return _best(hits, limit)
        return []

    def _idf(self, run: Sequence[str]) -> float:
        return sum(bm25_idf(self.size, self.frequency(term)) for term in run)

    def _clause(self, part: _Part, run: Sequence[str]) -> Clause:
        query = part.collection.query(run)
        if not self._is_plain:
            query = Query.boost_query(query, self._idf(run) / part.collection.own_idf(run))
        return Occur.Should, query

    def _clauses(self, run: Sequence[str]) -> list[tuple[_Part, Clause, float]]:
        """Each layer that has all these terms, with the clause that seeks them there and their shared idf."""
        by_part, weight = zip(*map(self._frequencies, run), strict=True), self._idf(run)
        holders = [part for part, frequencies in zip(self._parts, by_part, strict=True) if all(frequencies)]
        return [(part, self._clause(part, run), weight) for part in holders]


def _best(hits: list[Hit], limit: int) -> list[Hit]:
    return sorted(hits, key=lambda hit: (-hit.score, hit.id))[:limit]
