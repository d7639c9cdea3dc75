"""Linear support vector machines, one for each label, that are trained together.

This is dual coordinate descent for the squared hinge loss (Hsieh et al., ICML 2008, algorithm 1). LIBLINEAR runs it
over the whole bank for each of several hundred labels; here a pass reads each question once, for all of them.
"""

from typing import Any

import numpy as np

from gaokao_qa.bank.terms import Array

_PASSES = 3  # more gain nothing on held-out questions
_BIAS_RATE = 0.1  # the bias is in every question, so at the terms' rate it would swing and slow the descent
_MOST_WEIGHTS = 2**25  # 128 MB; with many labels, the rarest terms are left out to keep within it


class Machines:
    """Learns each column of `has_label` from a sparse matrix with the same rows, and a column for each term.

    The questions with a label weigh as much in all as those without it.
    """

    def __init__(self, matrix: Any, has_label: Array) -> None:
        questions, labels = has_label.shape
        commonest = np.argsort(-np.bincount(matrix.indices, minlength=matrix.shape[1]), kind="stable")
        self._terms = commonest[: _MOST_WEIGHTS // labels]
        self._weights = np.zeros((len(self._terms), labels), np.float32)
        self._biases = np.zeros(labels, np.float32)
        matrix = self._narrowed(matrix)
        terms, values = np.split(matrix.indices, matrix.indptr[1:-1]), np.split(matrix.data, matrix.indptr[1:-1])
        signs = np.where(has_label, np.float32(1), np.float32(-1))
        share = has_label.mean(0, dtype=np.float32)
        slacks = np.where(has_label, share, 1 - share)  # the paper's D: the commoner a side, the cheaper its errors
        duals = np.zeros_like(signs)
        draw = np.random.default_rng(0)
        for _ in range(_PASSES):
            for at in draw.permutation(questions).tolist():
                duals[at] += self._descend(terms[at], values[at], signs[at], slacks[at], duals[at])

    def margins(self, matrix: Any) -> Array:
        """For each row and label, a margin that is positive if the label applies."""
        return np.asarray(self._narrowed(matrix) @ self._weights + self._biases)

    def _narrowed(self, matrix: Any) -> Any:
        return matrix[:, self._terms].astype(np.float32)

    def _descend(self, terms: Array, values: Array, signs: Array, slacks: Array, duals: Array) -> Array:
        """Fits every label to one question, and gives the change in that question's dual variables."""
        weights = self._weights.take(terms, 0)
        shortfalls = 1 - signs * (values @ weights + self._biases) - slacks * duals
        steps = np.maximum(shortfalls / (values @ values + _BIAS_RATE + slacks), -duals)
        pulls = signs * steps
        weights += np.einsum("t,l->tl", values, pulls)
        self._weights[terms] = weights
        self._biases += _BIAS_RATE * pulls
        return np.asarray(steps)
