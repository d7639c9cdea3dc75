"""The same index with bm25s in place of its search for pages, so that the same method runs on that."""

from collections.abc import Iterable

import bm25s
import numpy as np
from scipy import sparse

from gaokao_qa.common.processes import cores, map_sharing
from gaokao_qa.index.corpus import Corpus
from gaokao_qa.index.fulltext import Hit
from gaokao_qa.index.keys import find, keys_of
from gaokao_qa.index.vectors import Vector

_K1, _B = 1.2, 0.75


class Bm25s:
    """Searches the pages of one layer, with the score matrix that bm25s's own indexing would make."""

    def __init__(self, index: Corpus) -> None:
        self._index = index
        columns, counts = zip(*map_sharing(self._counts, range(index.size), cores()), strict=True)
        starts = np.cumsum([0, *map(len, columns)], dtype=np.int32)
        arrays = (np.concatenate(counts, dtype=np.float32), np.concatenate(columns).astype(np.int32), starts)
        self._keys = index.layers[0].vectors["words"].keys
        matrix = sparse.csr_array(arrays, (index.size, len(self._keys))).tocsc()
        lengths, pages = matrix.sum(1), np.diff(matrix.indptr)
        damping = (_K1 * (1 - _B + _B * lengths / lengths.mean())).astype(np.float32)[matrix.indices]
        weights = np.log1p((index.size - pages + 0.5) / (pages + 0.5)).astype(np.float32).repeat(pages)
        data = weights * matrix.data / (matrix.data + damping)
        self._scores = {"data": data, "indices": matrix.indices, "indptr": matrix.indptr, "num_docs": index.size}
        self.use("numpy")

    def _counts(self, page: int) -> Vector:
        return self._index.layers[0].vectors["words"].counts(page)

    def use(self, backend: str) -> None:
        """`numpy` is bm25s's default, and `numba` its fastest."""
        self._retriever = bm25s.BM25(backend=backend)
        self._retriever.scores, self._retriever.nonoccurrence_array = self._scores, None
        self._retriever.unique_token_ids_set = set(range(len(self._keys)))

    def search(self, words: Iterable[str], limit: int) -> list[Hit]:
        """As FullText.search."""
        columns = find(self._keys, keys_of(words))
        if not (known := columns[columns >= 0].tolist()):
            return []
        (pages,), (scores,) = self._retriever.retrieve([known], k=limit, show_progress=False)
        return list(map(Hit, pages.tolist(), scores.tolist()))
