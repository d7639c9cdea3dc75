"""Sparse unit vectors of pages and texts, and the arithmetic that the paper's method does on them."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import zstandard
from numpy.typing import NDArray

from gaokao_qa.common.probability import Floats
from gaokao_qa.index.frames import unpacked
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


def pack_rows(
    starts: NDArray[Any], columns: NDArray[Any], counts: NDArray[Any], packer: zstandard.ZstdCompressor
) -> list[bytes]:
    """Each sparse row, unless it is empty, as a zstd frame of (gap from the last column, count) pairs of 8 bytes.

    The pairs' first bytes come first, then their second and so on, because most of the later ones are zero.
    """
    gaps, firsts = np.diff(columns, prepend=0), starts[:-1][np.diff(starts) > 0]
    gaps[firsts] = columns[firsts]
    pairs = np.column_stack([gaps, counts]).astype("<u4").view(np.uint8)
    rows = (pairs[start:end] for start, end in pairwise(starts.tolist()))
    return [packer.compress(row.T.tobytes()) if len(row) else b"" for row in rows]


class VectorTable:
    """One unit tf-idf vector a page, over a vocabulary of sorted keys. Only the counts are stored.

    A page with none stored has those of `terms_of(page)`.
    """

    def __init__(self, arrays: Mapping[str, NDArray[Any]], kind: str, terms_of: Callable[[int], list[str]]) -> None:
        self._arrays, self._kind, self._terms_of = arrays, kind, terms_of
        self.keys: Keys = arrays[f"{kind}-keys"]
        self.frequency: NDArray[np.uint32] = arrays[f"{kind}-frequency"]
        self._starts = arrays[f"{kind}-starts"]
        self.pages = len(self._starts) - 1
        self.row = lru_cache(4096)(self.read_row)

    def _part(self, name: str, page: int) -> NDArray[Any]:
        return self._arrays[f"{self._kind}-{name}"][self._starts[page] : self._starts[page + 1]]

    def counts(self, page: int) -> Vector:
        """How often a page has each of its terms."""
        if not len(stored := self._part("counts", page)):
            return self._counts_of(self._terms_of(page))
        planes = np.frombuffer(unpacked(stored.data), np.uint8)
        gaps, counts = np.ascontiguousarray(planes.reshape(8, -1).T).view("<u4").T
        return Vector(gaps.cumsum(dtype=np.uint32), counts)

    def _counts_of(self, terms: Sequence[str]) -> Vector:
        keys, counts = np.unique(keys_of(terms), return_counts=True)
        columns = find(self.keys, keys)
        return Vector(columns[columns >= 0].astype(np.uint32), counts[columns >= 0])

    def read_row(self, page: int) -> Vector:
        """A page's vector; `row` remembers them."""
        columns, counts = self.counts(page)
        weights = counts * idf(self.pages, self.frequency[columns])
        length = np.sqrt((weights**2).cumsum()[-1:])  # summed in order, so that it is format 1's to the last bit
        return Vector(columns, (weights / length).astype(np.float32))

    def of_terms(self, terms: Sequence[str]) -> Vector:
        """The unit tf-idf vector of a text's terms; those that no page has are left out."""
        columns, counts = self._counts_of(terms)
        return _unit(columns, counts * idf(self.pages, self.frequency[columns]))

    def frequencies(self, terms: Sequence[str]) -> NDArray[np.int64]:
        """On how many pages each term occurs."""
        return counts_of((self.keys, self.frequency), keys_of(terms))

    def counted(self, ranges: Sequence[tuple[int, int]]) -> Counted:
        """On how many of the pages in these ranges each term occurs."""
        columns, counts = np.unique(
            np.concatenate([np.zeros(0, np.uint32), *self._columns(ranges)]), return_counts=True
        )
        return self.keys[columns], counts

    def _columns(self, ranges: Sequence[tuple[int, int]]) -> list[NDArray[np.uint32]]:
        return [self.counts(page).columns for first, end in ranges for page in range(first, end)]


class Format1Vectors(VectorTable):
    """The vectors themselves, as compressed sparse rows."""

    def read_row(self, page: int) -> Vector:
        """A page's vector."""
        return Vector(self._part("columns", page), self._part("weights", page))

    def _columns(self, ranges: Sequence[tuple[int, int]]) -> list[NDArray[np.uint32]]:
        columns = self._arrays[f"{self._kind}-columns"]
        return [columns[self._starts[first] : self._starts[end]] for first, end in ranges]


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
        columns, weights = table.read_row(number)
        keys, own_idf = table.keys[columns], idf(table.pages, table.frequency[columns])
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
