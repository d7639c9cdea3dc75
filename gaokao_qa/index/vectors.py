"""Sparse unit vectors of pages and texts, and the arithmetic that the paper's method does on them."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gaokao_qa.common.probability import Floats
from gaokao_qa.index.keys import Counted, Keys, Tally, counts_of, find, keys_of

VECTOR_KINDS = ("words", "links", "categories")


def idf(pages: int, frequency: NDArray[Any]) -> Floats:
    """ln((N + 1) / df). The 1 keeps a term that is on every page of a tiny corpus from vanishing."""
    return np.asarray(np.log((pages + 1) / np.maximum(frequency, 1)))


class Vector(NamedTuple):
    """Weights in ascending columns."""

    columns: NDArray[Any]
    weights: NDArray[Any]


def _unit(columns: NDArray[Any], weights: NDArray[Any]) -> Vector:
    return Vector(columns, weights / (np.linalg.norm(weights) or 1))


@dataclass(frozen=True)
class VectorTable:
    """One unit vector a page, as compressed sparse rows, over a vocabulary of sorted keys."""

    keys: Keys
    frequency: NDArray[np.uint32]
    starts: NDArray[np.int64]
    columns: NDArray[np.uint32]
    weights: NDArray[np.float32]

    def row(self, page: int) -> Vector:
        """A page's vector."""
        span = slice(self.starts[page], self.starts[page + 1])
        return Vector(self.columns[span], self.weights[span])

    def of_terms(self, terms: Sequence[str]) -> Vector:
        """The unit tf-idf vector of a text's terms; those that no page has are left out."""
        counts = Counter(terms)
        columns = find(self.keys, keys_of(counts))
        known = columns.argsort()[np.count_nonzero(columns < 0) :]
        weights = np.fromiter(counts.values(), float)[known] * idf(len(self.starts) - 1, self.frequency[columns[known]])
        return _unit(columns[known].astype(np.uint32), weights)

    def frequencies(self, terms: Sequence[str]) -> NDArray[np.int64]:
        """On how many pages each term occurs."""
        return counts_of((self.keys, self.frequency), keys_of(terms))

    def counted(self, ranges: Sequence[tuple[int, int]]) -> Counted:
        """On how many of the pages in these ranges each term occurs."""
        rows = [self.columns[self.starts[first] : self.starts[end]] for first, end in ranges]
        columns, counts = np.unique(np.concatenate([self.columns[:0], *rows]), return_counts=True)
        return self.keys[columns], counts


class SharedVectors:
    """The vectors of several layers in one space: a term's column is its key, and its idf is that of all the pages.

    `locate` gives a page's table and its row there, and `counted` the tables that add up to the terms' frequencies.
    """

    def __init__(
        self, pages: int, locate: Callable[[int], tuple[VectorTable, int]], counted: Callable[[], list[Counted]]
    ) -> None:
        self._pages, self._locate, self._counted = pages, locate, counted
        self.row = lru_cache(4096)(self._reweighted)

    @cached_property
    def _frequency(self) -> Tally:
        return Tally(self._counted())

    def _reweighted(self, page: int) -> Vector:
        """A page's vector, with its layer's idf divided out and the shared idf multiplied in."""
        table, number = self._locate(page)
        columns, weights = table.row(number)
        keys, own_idf = table.keys[columns], idf(len(table.starts) - 1, table.frequency[columns])
        return _unit(keys, weights / own_idf * idf(self._pages, self._frequency.of(keys)))

    def of_terms(self, terms: Sequence[str]) -> Vector:
        """The unit tf-idf vector of a text's terms; those that no page has are left out."""
        keys, counts = np.unique(keys_of(terms), return_counts=True)
        frequency = self._frequency.of(keys)
        known = frequency > 0
        return _unit(keys[known], counts[known] * idf(self._pages, frequency[known]))

    def frequencies(self, terms: Sequence[str]) -> NDArray[np.int64]:
        """On how many pages each term occurs."""
        return self._frequency.of(keys_of(terms))


def cosine(text: Vector, other: Vector) -> float:
    """The cosine of two unit vectors; fastest with the shorter first."""
    if not len(other.columns):
        return 0.0
    places = other.columns.searchsorted(text.columns)
    shared = other.columns.take(places, mode="clip") == text.columns
    return float(text.weights[shared] @ other.weights[places[shared]])


def centroid(vectors: Sequence[Vector]) -> Vector:
    """The direction of the vectors' mean, as a unit vector."""
    return _pool(vectors)[0]


def centralities(vectors: Sequence[Vector]) -> Floats:
    """The cosine of each vector with the centroid of them all."""
    centre, places, weights = _pool(vectors)
    owners = np.repeat(np.arange(len(vectors)), [len(vector.columns) for vector in vectors])
    return np.bincount(owners, weights * centre.weights[places], len(vectors)).astype(float)


def _pool(vectors: Sequence[Vector]) -> tuple[Vector, NDArray[np.int64], NDArray[Any]]:
    """The centroid, and for every entry of every vector its place there and its weight."""
    columns, places = np.unique(np.concatenate([vector.columns for vector in vectors]), return_inverse=True)
    weights = np.concatenate([vector.weights for vector in vectors])
    sums = np.bincount(places, weights)
    return _unit(columns, sums), places, weights
