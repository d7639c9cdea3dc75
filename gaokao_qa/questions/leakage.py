"""Near-duplicate questions, which must not lie on both sides of a training and test split."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from sklearn.feature_extraction.text import HashingVectorizer

from gaokao_qa.questions import Question
from gaokao_qa.text import fold, han_runs

_STOCK_PHRASE = 60  # a sequence in more questions than this says nothing of any
_SHORT_STEM = 30  # characters; many unrelated questions hold half of a stem as short as this


def _runs(texts: Sequence[str], sequences: Callable[[str], set[str]] = han_runs) -> sparse.csr_array:
    """Which sequences each text has: by default, those of 6 Han characters."""
    hasher = HashingVectorizer(analyzer=sequences, n_features=2**24, binary=True, norm=None)
    return sparse.csr_array(hasher.transform(map(fold, texts)))


def _contained(parts: sparse.csr_array, wholes: sparse.csr_array) -> sparse.csr_array:
    """Whether each whole holds half or more of each part's sequences."""
    shares = sparse.diags_array(1 / np.maximum(parts.sum(1), 1)) @ (parts @ wholes.T)
    return sparse.csr_array(shares >= 0.4999)


def repeats(
    parts: Sequence[str], wholes: Sequence[str], sequences: Callable[[str], set[str]] = han_runs
) -> sparse.csr_array:
    """A row for each part and a column for each whole: whether the whole holds half or more of the part's sequences."""
    if not parts or not wholes:
        return sparse.csr_array((len(parts), len(wholes)), dtype=bool)
    return _contained(_runs(parts, sequences), _runs(wholes, sequences))


def without_duplicates_of(questions: Sequence[Question], others: Sequence[Question]) -> list[Question]:
    """The questions that share less than half of a stem, or of a set of options, with each of the others."""
    mine, theirs = [it.text for it in questions], [it.text for it in others]
    overlaps = repeats([it.stem for it in questions], theirs).sum(1)
    overlaps += repeats(["".join(it.options.values()) for it in questions], theirs).sum(1)
    overlaps += repeats([it.stem for it in others if len(it.stem) > _SHORT_STEM], mine).sum(0)
    return [question for question, count in zip(questions, overlaps, strict=True) if not count]


def groups(questions: Sequence[Question]) -> NDArray[np.int32]:
    """A number for each question, the same for near-duplicates."""
    texts, places = np.unique(np.array([question.text for question in questions], object), return_inverse=True)
    runs = _runs(texts.tolist())
    runs.data[np.bincount(runs.indices)[runs.indices] > _STOCK_PHRASE] = 0
    runs.eliminate_zeros()
    return np.asarray(connected_components(_contained(runs, runs), directed=False)[1][places])
