"""Learns from their wording which of two questions is the harder."""

import math
import re
from collections.abc import Sequence
from functools import cache
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.optimize import Bounds, minimize
from scipy.special import expit

from gaokao_qa.bank.terms import Array, count_known_terms, count_terms
from gaokao_qa.questions import Question
from gaokao_qa.solver.quantities import clean, quantities_in
from gaokao_qa.text import bigrams, segment

_PENALTY = 2.0
_PAIRS_EACH = 40
_MIN_QUESTIONS = 3  # a term found in fewer labelled questions is ignored
_TRAIT_SCALE = 3.0  # traits are fewer and surer than terms, so their weights are penalised less
_KINDS = {"decimal": "含小数", "fraction": "含分数", "percent": "含百分数"}
_TRAITS = (*_KINDS.values(), "数的个数", "分句数")
_LONG_NUMBER = re.compile(r"\d+|[一二两三四五六七八九十百千万亿零〇点]{6,}")
_NUMBER_LEFT = re.compile(r"[\d#][万亿]*")
_CLAUSE_END = re.compile("[,.;?!]")
_WORDING = re.compile(r"[\w#]+|[^,.;:?!()“” |]")  # the terms that count: none with punctuation


class Features(NamedTuple):
    """A question's text with `#` for each number, whatever its size, and its value for each of _TRAITS.

    Nothing measures length in characters.
    """

    masked: str
    traits: list[float]

    @property
    def terms(self) -> list[str]:
        """Its characters and pairs of characters."""
        return [*self.masked, *bigrams(self.masked)]


def features(question: Question) -> Features:
    """What a question's difficulty is predicted from."""
    masked = _LONG_NUMBER.sub("7", clean("|".join((question.stem, *question.options.values()))))
    quantities = quantities_in(masked)
    for quantity in reversed(quantities):
        masked = f"{masked[: quantity.start]}#{masked[quantity.end :]}"
    masked = _NUMBER_LEFT.sub("#", masked)
    kinds = {quantity.kind for quantity in quantities}
    counts = (len(quantities), len(_CLAUSE_END.findall(masked)))
    return Features(masked, [*(kind in kinds for kind in _KINDS), *map(math.log1p, counts)])


class Ranker:
    """Minimises sum(log(1 + exp(s(easier) - s(harder)))) / pairs a question + penalty |w|², with s = w·x and w >= 0.

    As no weight is negative and an unknown term has none, rare characters cannot raise a score,
    not even by displacing common ones. A row whose label is NaN is not learned from, but is in `own_scores`.
    """

    def __init__(self, rows: Sequence[Features], labels: Array) -> None:
        columns, counts = count_terms(row.terms for row in rows)
        known = np.flatnonzero(~np.isnan(labels))
        is_common = (counts[known].sign().sum(0) >= _MIN_QUESTIONS).tolist()
        kept = [term for term in compress(columns, is_common) if _WORDING.fullmatch(term)]
        self._columns = {term: at for at, term in enumerate(kept)}
        matrix = _matrix(rows, counts[:, [columns[term] for term in kept]])
        self._weights, self._usual = _fit_to_pairs(matrix[known], labels[known]), matrix[known].mean(0)
        self.own_scores = self._scores(matrix)
        self._gains = (self._weights * (1 - self._usual)).tolist()
        self._word_gain = cache(self._find_word_gain)

    def scores(self, rows: Sequence[Features]) -> Array:
        """A score for each row of features. The gap between two is the log-odds that the first is harder."""
        return self._scores(_matrix(rows, count_known_terms((row.terms for row in rows), self._columns)))

    def drivers(self, row: Features, text: str, count: int = 4) -> dict[str, float]:
        """The traits and words that add most to a question's score, beyond what they add to the average one's."""
        last = slice(-len(_TRAITS), None)
        trait_gains = self._weights[last] * (_TRAIT_SCALE * np.array(row.traits) - self._usual[last])
        gains = dict(zip(_TRAITS, trait_gains.tolist(), strict=True))
        gains |= {f"“{word}”": self._word_gain(word) for word in segment(text) if len(word) > 1 and word in row.masked}
        greatest = sorted(gains, key=gains.__getitem__, reverse=True)[:count]
        return {name: gains[name] for name in greatest if gains[name] > 0}

    def _scores(self, matrix: Any) -> Array:
        return np.asarray(matrix @ self._weights - self._usual @ self._weights)

    def _find_word_gain(self, word: str) -> float:
        return math.fsum(self._gains[self._columns[term]] for term in {*word, *bigrams(word)} if term in self._columns)


def _matrix(rows: Sequence[Features], term_counts: Any) -> Any:
    """Whether each question has each term, and then its traits."""
    traits = sparse.csr_array(_TRAIT_SCALE * np.array([row.traits for row in rows]))
    return sparse.hstack([term_counts.sign(), traits], "csr")


def _fit_to_pairs(matrix: Any, labels: Array) -> Array:
    size = len(labels)
    pairs = np.random.default_rng(0).integers(size, size=(2, 2 * _PAIRS_EACH * size))
    harder, easier = np.ascontiguousarray(pairs[:, labels[pairs[0]] > labels[pairs[1]]])

    def loss(weights: Array) -> tuple[float, Array]:
        scores = matrix @ weights
        chances = expit(scores[harder] - scores[easier])
        pulls = np.bincount(easier, 1 - chances, size) - np.bincount(harder, 1 - chances, size)
        value = -np.log(chances).sum() / _PAIRS_EACH + _PENALTY * weights @ weights
        return value, matrix.T @ pulls / _PAIRS_EACH + 2 * _PENALTY * weights

    start = np.zeros(matrix.shape[1])
    settings = {"maxiter": 100, "maxcor": 5, "ftol": 1e-6}  # enough for scores that are shown to two places
    return np.asarray(minimize(loss, start, jac=True, bounds=Bounds(0), method="L-BFGS-B", options=settings).x)
