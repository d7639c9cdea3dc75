"""Near-duplicate questions, which must not lie on both sides of a training and test split."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from sklearn.feature_extraction.text import HashingVectorizer

from gaokao_qa.questions import Question
from gaokao_qa.text import fold, han_runs

_STOCK_PHRASE = 60  # a sequence in more questions than this says nothing of any


def _runs(texts: list[str]) -> sparse.csr_array:
    """Which 6-character sequences of Han characters each text has."""
    hasher = HashingVectorizer(analyzer=han_runs, n_features=2**24, binary=True, norm=None)
    return sparse.csr_array(hasher.transform(map(fold, texts)))


def _contained(parts: sparse.csr_array, wholes: sparse.csr_array) -> sparse.csr_array:
    """Whether each whole holds half or more of each part's sequences."""
    shares = sparse.diags_array(1 / np.maximum(parts.sum(1), 1)) @ (parts @ wholes.T)
    return sparse.csr_array(shares >= 0.4999)


def without_duplicates_of(questions: Sequence[Question], others: Sequence[Question]) -> list[Question]:
    """The questions that share less than half of a stem, or of a set of options, with each of the others."""
    if not questions or not others:
        return list(questions)
    mine, theirs = _runs([it.text for it in questions]), _runs([it.text for it in others])
    overlaps = _contained(_runs([it.stem for it in questions]), theirs).sum(1)
    overlaps += _contained(_runs(["".join(it.options.values()) for it in questions]), theirs).sum(1)
    overlaps += _contained(_runs([it.stem for it in others if len(it.stem) > 30] or [""]), mine).sum(0)
    return [question for question, count in zip(questions, overlaps, strict=True) if not count]


def groups(questions: Sequence[Question]) -> NDArray[np.int32]:
    """A number for each question, the same for near-duplicates."""
    texts, places = np.unique(np.array([question.text for question in questions], object), return_inverse=True)
    runs = _runs(texts.tolist())
    runs.data[np.bincount(runs.indices)[runs.indices] > _STOCK_PHRASE] = 0
    runs.eliminate_zeros()
    return np.asarray(connected_components(_contained(runs, runs), directed=False)[1][places])
