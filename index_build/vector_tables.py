"""Turns the chunks' term counts into tf-idf vectors, holding one chunk and the vocabulary at a time."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from gaokao_qa.index.keys import Keys
from gaokao_qa.index.vectors import idf
from gaokao_qa.index.writer import IndexWriter
from index_build.titles import Titles

Counts = tuple[Keys, sparse.csr_array]  # sorted keys, and a page's count of each in a row
_MERGE_EVERY = 8_000_000


def counts(titles: Titles, kind: str, *, follow_redirects: bool = False) -> Iterator[Counts]:
    """The term counts of each chunk's kept pages."""
    for chunk, kept, _ in titles.kept():
        bags = chunk.bags(kind)
        keys, columns = np.unique(titles.canonical(bags.keys) if follow_redirects else bags.keys, return_inverse=True)
        matrix = sparse.csr_array((bags.counts, (bags.rows, columns[bags.columns])), (len(kept), len(keys)))
        yield keys, matrix if kept.all() else matrix[kept]


def frequencies(chunks: Iterable[Counts]) -> tuple[Keys, NDArray[np.uint32]]:
    """The sorted vocabulary, and on how many pages each term occurs."""
    keys: list[Keys] = []
    pages: list[NDArray[np.integer]] = []

    def merge() -> None:
        merged, places = np.unique(np.concatenate(keys), return_inverse=True)
        keys[:], pages[:] = [merged], [np.bincount(places, np.concatenate(pages)).astype(np.uint32)]

    for chunk_keys, matrix in chunks:
        keys.append(chunk_keys)
        pages.append(np.bincount(matrix.indices, minlength=len(chunk_keys)))
        if sum(map(len, keys[1:])) > _MERGE_EVERY:
            merge()
    merge()
    return keys[0], pages[0].astype(np.uint32)


def write_vectors(
    writer: IndexWriter, kind: str, pages: int, chunks: Iterable[Counts], keys: Keys, frequency: NDArray[np.uint32]
) -> None:
    """Write one kind of unit vector for every page."""
    weight, lengths = idf(pages, frequency), [np.zeros(1, np.int64)]
    with (
        writer.growing_array(f"{kind}-columns", np.uint32) as add_columns,
        writer.growing_array(f"{kind}-weights", np.float32) as add_weights,
    ):
        for chunk_keys, matrix in chunks:
            lengths.append(np.diff(matrix.indptr))
            rows = np.arange(matrix.shape[0]).repeat(lengths[-1])
            columns = keys.searchsorted(chunk_keys)[matrix.indices]
            weights = matrix.data * weight[columns]
            add_columns(columns)
            add_weights(weights / np.sqrt(np.bincount(rows, weights**2))[rows])
    writer.array(f"{kind}-starts", np.concatenate(lengths).cumsum())
    writer.array(f"{kind}-keys", keys)
    writer.array(f"{kind}-frequency", frequency)
