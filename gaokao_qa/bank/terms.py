"""A question's wording as terms and TF-IDF vectors."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import count, repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gaokao_qa.text import bigrams, fold, squeeze, words

Array = NDArray[Any]
_UNKNOWN = -1


def terms(text: str) -> list[str]:
    """The characters of a text, each pair of neighbours, and its longer words."""
    folded = fold(text)
    squeezed = squeeze(folded)
    return [*squeezed, *bigrams(squeezed), *(word for word in words(folded) if len(word) > 2)]


def count_terms(documents: Iterable[Iterable[str]]) -> tuple[dict[str, int], Any]:
    """A column for each term of some documents, and a sparse matrix of how often each document has each."""
    columns: dict[str, int] = defaultdict(count().__next__)
    matrix = _counts((map(columns.__getitem__, document) for document in documents), columns)
    return dict(columns), matrix


def count_known_terms(documents: Iterable[Iterable[str]], columns: Mapping[str, int]) -> Any:
    """The same matrix for other documents, without the terms that have no column."""
    return _counts((map(columns.get, document, repeat(_UNKNOWN)) for document in documents), columns)


def _counts(documents: Iterable[Iterable[int]], columns: Mapping[str, int]) -> Any:
    from scipy.sparse import csr_array  # slow to import, and most commands on a stored bank have no use for it

    found, ends = array("i"), array("i", [0])
    for document in documents:
        found.fromlist(list(document))
        ends.append(len(found))
    indices = np.asarray(found)
    shape = (len(ends) - 1, max(len(columns), 1))
    matrix = csr_array(((indices != _UNKNOWN).astype(float), indices.clip(0), np.asarray(ends)), shape).tocsc()
    matrix.sum_duplicates()  # by column, where they are already in order
    matrix.eliminate_zeros()
    return matrix.tocsr()


class Vectors:
    """Unit TF-IDF vectors of documents that are given as terms. `matrix` has a row for each."""

    def __init__(self, documents: Iterable[list[str]]) -> None:
        self._columns, counts = count_terms(document or [""] for document in documents)
        documents_with = np.bincount(counts.indices, minlength=counts.shape[1])
        self._rarities = 1 + np.log((1 + counts.shape[0]) / (1 + documents_with))
        self.matrix = self._weighted(counts)

    def of(self, documents: Iterable[list[str]]) -> Any:
        """The vectors of other documents."""
        return self._weighted(count_known_terms(documents, self._columns))

    def cosines(self, document: list[str]) -> Array:
        """The cosine of a document with each row."""
        return np.asarray(self.matrix @ self.of([document]).toarray()[0])

    def _weighted(self, matrix: Any) -> Any:
        matrix.data = (1 + np.log(matrix.data)) * self._rarities[matrix.indices]
        lengths = np.sqrt(matrix.power(2).sum(1))
        matrix.data /= lengths.repeat(np.diff(matrix.indptr))
        return matrix
