"""Writes the chunks' term counts as the tables of vectors, holding one chunk and the vocabulary at a time."""

from collections.abc import Iterable, Iterator

import numpy as np
import zstandard
from numpy.typing import NDArray
from scipy import sparse

from gaokao_qa.index.keys import Counted, Keys, added
from gaokao_qa.index.vectors import pack_rows
from gaokao_qa.index.writer import IndexWriter
from index_build.titles import Titles

Counts = tuple[Keys, sparse.csr_array]  # sorted keys, and a page's count of each in a row
_MERGE_EVERY = 8_000_000


def counts(titles: Titles, kind: str, *, follow_redirects: bool = False) -> Iterator[Counts]:
    """The term counts of each chunk's kept pages."""
    for chunk, kept, _ in titles.kept():
        bags = chunk.bags(kind)
        keys, shape = bags.keys, (len(kept), len(bags.keys))
        if follow_redirects:  # which joins columns
            keys, columns = np.unique(titles.canonical(keys), return_inverse=True)
            matrix = sparse.csr_array((bags.counts, (bags.rows, columns[bags.columns])), (len(kept), len(keys)))
        else:
            starts = bags.rows.searchsorted(np.arange(len(kept) + 1, dtype=np.uint32))
            matrix = sparse.csr_array((bags.counts, bags.columns, starts), shape)
        yield keys, matrix if kept.all() else matrix[kept]


def frequencies(chunks: Iterable[Counts]) -> Counted:
    """The sorted vocabulary, and on how many pages each term occurs."""
    return summed((keys, np.bincount(matrix.indices, minlength=len(keys))) for keys, matrix in chunks)


def summed(tables: Iterable[Counted]) -> Counted:
    """The chunks' tables as one."""
    waiting: list[Counted] = []
    for table in tables:
        waiting.append(table)
        if sum(len(keys) for keys, _ in waiting[1:]) > _MERGE_EVERY:
            waiting = [added(waiting)]
    keys, counts = added(waiting)
    return keys, counts.astype(np.uint32)


def write_vectors(
    writer: IndexWriter, kind: str, chunks: Iterable[Counts], keys: Keys, frequency: NDArray[np.uint32]
) -> None:
    """Write one kind of vector for every page."""
    sizes, packer = [0], zstandard.ZstdCompressor(1)
    with writer.growing_array(f"{kind}-counts", np.uint8) as add:
        for chunk_keys, matrix in chunks:
            rows = pack_rows(matrix.indptr, keys.searchsorted(chunk_keys)[matrix.indices], matrix.data, packer)
            sizes += map(len, rows)
            add(np.frombuffer(b"".join(rows), np.uint8))
    writer.array(f"{kind}-starts", np.cumsum(sizes))
    writer.array(f"{kind}-keys", keys)
    writer.array(f"{kind}-frequency", frequency)
