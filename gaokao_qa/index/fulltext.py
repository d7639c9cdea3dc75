"""The full-text indexes (tantivy): BM25 over words, and exact phrases over character bigrams."""

import math
import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import orjson
import tantivy
from tantivy import FieldType, Occur, Query

from gaokao_qa.common.processes import cores
from gaokao_qa.text import codes, from_codes, squeeze

# Passages of Wikipedia are searched apart from those of textbooks, so that the many cannot crowd out the few.
PAGES, PHRASES, WIKI_PASSAGES, OTHER_PASSAGES = COLLECTIONS = ("pages", "phrases", "wiki-passages", "other-passages")
_HEAP_BYTES = 800_000_000  # at most; each time that it fills adds a segment, and each segment slows a search
_TIE_SLACK = 8
_FEW_HIDDEN = 10_000  # documents; the embedded articles of an earlier release are fewer
_META = "meta.json"  # where tantivy lists a folder's segments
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
        kept = "position" if folder.name == PHRASES else "freq"
        threads = 2 if folder.name == PHRASES and cores() > 2 else 1  # a second costs CPU time and disk space
        schema.add_text_field("terms", tokenizer_name="whitespace", index_option=kept)
        folder.mkdir()
        self._writer = tantivy.Index(schema.build(), str(folder)).writer(_HEAP_BYTES, threads)

    def add(self, number: int, terms: str) -> None:
        """Add a document of space-separated terms."""
        document = tantivy.Document()
        document.add_integer("id", number)
        document.add_text("terms", terms)
        self._writer.add_document(document)

    def close(self) -> None:
        """Finish the collection. This is its only commit: on Windows a second can race a merge (tantivy #2847)."""
        self._writer.commit()
        self._writer.wait_merging_threads()


def vocabulary(folder: Path) -> list[tuple[str, int]]:
    """Each term of a collection, with how many documents have it."""
    return _open_in_place(str(folder))[1].terms_with_prefix("terms", "")


def bm25_idf(documents: int, frequency: int) -> float:
    """ln(1 + (N - df + 0.5) / (df + 0.5)), as tantivy and Lucene have it."""
    return math.log1p((documents - frequency + 0.5) / (frequency + 0.5))


def _open(folders: Sequence[Path]) -> tuple[tantivy.Schema, tantivy.Searcher]:
    """The segments of these folders, in order, as one tantivy index.

    Several are gathered by links in a temporary folder. So is a read-only one: even to read, tantivy takes a lock.
    """
    if len(folders) == 1 and os.access(folders[0], os.W_OK):
        return _open_in_place(str(folders[0]))
    metas = [orjson.loads((folder / _META).read_bytes()) for folder in folders]
    with TemporaryDirectory(ignore_cleanup_errors=True) as links:  # the searcher maps every file, and needs no names
        for file in (file for folder in folders for file in folder.resolve().glob("[!.]*") if file.name != _META):
            Path(links, file.name).symlink_to(file)
        segments = [segment for meta in metas for segment in meta["segments"]]
        Path(links, _META).write_bytes(orjson.dumps(metas[0] | {"segments": segments}))
        return _open_in_place(links)


def _open_in_place(folder: str) -> tuple[tantivy.Schema, tantivy.Searcher]:
    index = tantivy.Index.open(folder)
    index.config_reader("manual")
    return index.schema, index.searcher()


class Collection:
    """One collection of one layer. `size` leaves out the `hidden` [first, end) numbers."""

    def __init__(self, folder: Path, hidden: Sequence[Sequence[int]] = ()) -> None:
        self.folder = folder
        self.schema, self.searcher = _open([folder])
        self.hidden = [(first, end) for first, end in hidden if first < end]
        ranges = [Query.range_query(self.schema, "id", FieldType.Integer, first, end - 1) for first, end in self.hidden]
        self.is_hidden = Query.boolean_query([(Occur.Should, query) for query in ranges])
        self.hides = self.count_hidden(Query.all_query()) if self.hidden else 0
        self.size = self.searcher.num_docs - self.hides

    def count_hidden(self, query: Query) -> int:
        """How many hidden documents match."""
        both = Query.boolean_query([(Occur.Must, query), (Occur.Must, self.is_hidden)])
        count: int = self.searcher.search(both, 1).count  # type: ignore[attr-defined]
        return count


Placed = tuple[Collection, int]  # with what is added to its numbers


class _Part:
    """Collections that tantivy scores as one index. It counts hidden documents, which no method here gives out."""

    def __init__(self, members: Sequence[Placed]) -> None:
        collections = [collection for collection, _ in members]
        self._schema, self._searcher = collections[0].schema, collections[0].searcher
        if len(members) > 1:
            self._schema, self._searcher = _open([collection.folder for collection in collections])
        self._offsets = [offset for it, offset in members for _ in range(it.searcher.num_segments)]  # by segment
        self._hidden = [range(first + offset, end + offset) for it, offset in members for first, end in it.hidden]
        self.hiding = [collection for collection in collections if collection.hides]
        # A filter in the query stops tantivy from skipping hopeless documents, so a few hidden are dropped afterwards.
        self._unwanted = collections[0].is_hidden if _is_mostly_hidden(collections[0]) else None

    def frequency(self, term: str) -> int:
        """How many documents have a term."""
        stored = self._searcher.doc_freq("terms", term)
        if not (stored and self.hiding):
            return stored
        return stored - sum(collection.count_hidden(self.query([term])) for collection in self.hiding)

    def completions(self, prefix: str, limit: int) -> list[str]:
        """The commonest terms that begin with a prefix, hidden or not."""
        return [term for term, _ in self._searcher.terms_with_prefix("terms", prefix, limit=limit)]

    def own_idf(self, run: Sequence[str]) -> float:
        """The weight that tantivy gives a term or phrase here."""
        return sum(bm25_idf(self._searcher.num_docs, self._searcher.doc_freq("terms", term)) for term in run)

    def query(self, run: Sequence[str]) -> Query:
        """The query for one term, or for several as a phrase."""
        if len(run) == 1:
            return Query.term_query(self._schema, "terms", run[0], "freq")
        return Query.phrase_query(self._schema, "terms", [*run])

    def matches(self, query: Query) -> bool:
        """Whether any document matches, hidden or not."""
        return bool(self._searcher.search(query, 1, False).hits)

    def top(self, query: Query, limit: int) -> list[Hit]:
        """The best documents. Ties go to the lower number, whichever segment each document is in."""
        if self._unwanted:
            query = Query.boolean_query([(Occur.Must, query), (Occur.MustNot, self._unwanted)])
        depth = (min(limit, self._searcher.num_docs) + _TIE_SLACK) * (2 if self.hiding else 1)
        while found := self._searcher.search(query, depth, count=False).hits:
            numbers = self._searcher.fast_field_values("id", [address for _, address in found])
            ranked = sorted(
                (-round(score, 4), int(number or 0) + self._offsets[address.segment_ord])
                for (score, address), number in zip(found, numbers, strict=True)
            )
            lowest = -ranked[-1][0]
            if self.hiding:
                ranked = [entry for entry in ranked if not any(entry[1] in hidden for hidden in self._hidden)]
            hits = [Hit(number, -score) for score, number in ranked[:limit]]
            if len(found) < depth or (len(hits) == limit and lowest < hits[-1].score):
                return hits
            depth *= 16
        return []


def _is_mostly_hidden(collection: Collection) -> bool:
    return collection.hides > max(collection.size, _FEW_HIDDEN)


def _parts(members: Sequence[Placed]) -> list[_Part]:
    """One part, but for the collections that are mostly hidden: their filters go by their own numbers."""
    together = [member for member in members if not _is_mostly_hidden(member[0])]
    if len(together) > 1:
        with suppress(OSError):  # Windows lets few users make links
            return [_Part(together), *(_Part([member]) for member in members if member not in together)]
    return [_Part([member]) for member in members]


class FullText:
    """Searches the like collections of several layers as one. If none hides anything, the scores are one index's.

    Otherwise each term is boosted by its true idf over the idf that tantivy gives it, which leaves one difference: the
    average length is that of the document's part, hidden documents included.
    """

    def __init__(self, collections: Iterable[Placed]) -> None:
        members = [(collection, offset) for collection, offset in collections if collection.size]
        self._parts = _parts(members)
        self.size = sum(collection.size for collection, _ in members)
        self._is_plain = len(self._parts) == 1 and not self._parts[0].hiding  # tantivy's statistics are the true ones
        self.frequency = lru_cache(2**17)(lambda term: sum([part.frequency(term) for part in self._parts]))
        self._term_clauses = [lru_cache(2**15)(partial(self._clause, part)) for part in self._parts]

    def search(self, words: Iterable[str], limit: int) -> list[Hit]:
        """The best documents for any of these words, by BM25 (k1 = 1.2, b = 0.75). A repeated word counts again."""
        terms = list(words)
        hits: list[Hit] = []
        for part, clause in zip(self._parts, self._term_clauses, strict=True):
            hits += part.top(Query.boolean_query(list(map(clause, terms))), limit) if limit and terms else []
        return self._best(hits, limit)

    def with_all(self, words: Sequence[str], limit: int) -> list[Hit]:
        """The best documents that have every one of these words. That is far quicker than `search`."""
        hits: list[Hit] = []
        for part, clause in zip(self._parts, self._term_clauses, strict=True):
            hits += part.top(Query.boolean_query([(Occur.Must, clause(word)[1]) for word in words]), limit)
        return self._best(hits, limit)

    def completions(self, prefix: str, limit: int) -> list[str]:
        """The terms that begin with a prefix, commonest first."""
        terms = dict.fromkeys(term for part in self._parts for term in part.completions(prefix, limit))
        return sorted(filter(self.frequency, terms), key=lambda term: -self.frequency(term))[:limit]

    def containing_most(self, phrases: list[list[str]], limit: int) -> list[Hit]:
        """The documents that contain the most of these phrases, each given as its run of terms."""
        runs = [run for run in phrases if all(map(self.frequency, run))]
        held = {}
        for part in self._parts:
            clauses = [self._clause(part, *run) for run in runs]
            held[part] = [clause for clause in clauses if len(runs) == 1 or part.matches(clause[1])]
        for least in range(len(runs), 0, -1):
            hits: list[Hit] = []
            for part, clauses in held.items():
                if len(clauses) >= least:
                    hits += part.top(Query.boolean_query(clauses, least) if len(clauses) > 1 else clauses[0][1], limit)
            if hits:
                return self._best(hits, limit)
        return []

    def _clause(self, part: _Part, *run: str) -> Clause:
        """What seeks a term, or several as a phrase, in one part."""
        query = part.query(run)
        if not self._is_plain:
            true_idf = sum(bm25_idf(self.size, self.frequency(term)) for term in run)
            query = Query.boost_query(query, true_idf / part.own_idf(run))
        return Occur.Should, query

    def _best(self, hits: list[Hit], limit: int) -> list[Hit]:
        return sorted(hits, key=lambda hit: (-hit.score, hit.id))[:limit] if len(self._parts) > 1 else hits
