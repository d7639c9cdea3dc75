"""A question's wording as terms and TF-IDF vectors."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.feature_extraction.text import TfidfVectorizer

from gaokao_qa.text import bigrams, fold, squeeze, words

Array = NDArray[Any]


def terms(text: str) -> list[str]:
    """The characters of a text, each pair of neighbours, and its longer words."""
    folded = fold(text)
    squeezed = squeeze(folded)
    return [*squeezed, *bigrams(squeezed), *(word for word in words(folded) if len(word) > 2)]


class Vectors:
    """Unit TF-IDF vectors of documents that are given as terms. `matrix` has a row for each."""

    def __init__(self, documents: Iterable[list[str]]) -> None:
        self._vectorizer = TfidfVectorizer(analyzer=list, sublinear_tf=True)
        self.matrix = self._vectorizer.fit_transform(document or [""] for document in documents)

    def of(self, documents: Iterable[list[str]]) -> Any:
        """The vectors of other documents."""
        return self._vectorizer.transform(documents)

    def cosines(self, document: list[str]) -> Array:
        """The cosine of a document with each row."""
        return np.asarray(self.matrix @ self.of([document]).toarray()[0])
