"""The full-text indexes (tantivy): BM25 over words, and exact phrases over character bigrams."""

import os
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import tantivy
from tantivy import Occur, Query

from gaokao_qa.text import codes, from_codes, squeeze

# Passages of Wikipedia are searched apart from those of textbooks, so that the many cannot crowd out the few.
PAGES, PHRASES, WIKI_PASSAGES, OTHER_PASSAGES = COLLECTIONS = ("pages", "phrases", "wiki-passages", "other-passages")
_HEAP_BYTES = 200_000_000
_TIE_SLACK = 8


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


class FullText:
    """Searches one collection."""

    def __init__(self, folder: Path) -> None:
        if not os.access(folder, os.W_OK):  # even to read, tantivy takes a lock in the folder
            self._links = TemporaryDirectory(ignore_cleanup_errors=True)
            for file in folder.resolve().glob("[!.]*"):
                Path(self._links.name, file.name).symlink_to(file)
            folder = Path(self._links.name)
        index = tantivy.Index.open(str(folder))
        index.config_reader("manual")
        self._schema = index.schema
        self._searcher = index.searcher()
        self.size = self._searcher.num_docs
        self._clause = lru_cache(2**15)(
            lambda term: (Occur.Should, Query.term_query(self._schema, "terms", term, "freq"))
        )
        self.frequency = lru_cache(2**17)(lambda term: self._searcher.doc_freq("terms", term))

    def search(self, words: Iterable[str], limit: int) -> list[Hit]:
        """The best documents for any of these words, by BM25 (k1 = 1.2, b = 0.75). A repeated word counts again."""
        return self._top(Query.boolean_query(list(map(self._clause, words))), limit) if self.size and limit else []

    def containing_most(self, phrases: list[list[str]], limit: int) -> list[Hit]:
        """The documents that contain the most of these phrases, each given as its run of terms."""
        clauses = [self._phrase(run) for run in phrases if all(map(self.frequency, run))]
        clauses = [clause for clause in clauses if len(clauses) == 1 or self._searcher.search(clause[1], 1, False).hits]
        for least in range(len(clauses), 0, -1):
            if hits := self._top(Query.boolean_query(clauses, least) if len(clauses) > 1 else clauses[0][1], limit):
                return hits
        return []

    def _phrase(self, run: list[str]) -> tuple[Occur, Query]:
        return (
            self._clause(run[0]) if len(run) == 1 else (Occur.Should, Query.phrase_query(self._schema, "terms", [*run]))
        )

    def _top(self, query: Query, limit: int) -> list[Hit]:
        """Ties go to the lower number, whichever segment each document is in."""
        depth = min(limit, self.size) + _TIE_SLACK
        while len(found := self._searcher.search(query, depth, count=False).hits) == depth:
            if round(found[-1][0], 4) < round(found[limit - 1][0], 4):
                break
            depth *= 16
        numbers = self._searcher.fast_field_values("id", [address for _, address in found]) if found else []
        ranked = sorted(zip([-round(score, 4) for score, _ in found], numbers, strict=True))
        return [Hit(int(number or 0), -score) for score, number in ranked[:limit]]
