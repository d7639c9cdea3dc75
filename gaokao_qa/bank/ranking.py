"""A linear model of difficulty, learned from which of two questions is labelled the harder."""

import math
import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy.optimize import Bounds, minimize
from scipy.special import expit
from sklearn.feature_extraction import DictVectorizer

from gaokao_qa.bank.terms import Array
from gaokao_qa.questions import Question
from gaokao_qa.solver.quantities import clean, extract_quantities
from gaokao_qa.text import bigrams, segment

_PENALTY = 2.0
_PAIRS_EACH = 40
_MIN_QUESTIONS = 3  # a term found in fewer labelled questions is ignored
_TRAIT_SCALE = 3.0  # traits are fewer and surer than terms, so their weights are penalised less
_KINDS = {"decimal": "含小数", "fraction": "含分数", "percent": "含百分数"}


def features(question: Question) -> dict[str, float]:
    """Which characters and pairs of characters occur, and counts of numbers and clauses.

    A number shows as `#` whatever its size, and nothing measures length in characters.
    """
    text = "|".join(map(clean, (question.stem, *question.options.values())))
    text = re.sub(r"\d+|[一二两三四五六七八九十百千万亿零〇点]{6,}", "7", text)
    masked, quantities = clean(text), extract_quantities(text)
    for quantity in reversed(quantities):
        masked = f"{masked[: quantity.start]}#{masked[quantity.end :]}"
    masked = re.sub(r"[\d#][万亿]*", "#", masked)
    traits = {_KINDS[quantity.kind]: 1.0 for quantity in quantities if quantity.kind in _KINDS}
    traits["数的个数"] = math.log1p(len(quantities))
    traits["分句数"] = math.log1p(len(re.findall("[,.;?!]", masked)))
    found = {term: 1.0 for term in (*masked, *bigrams(masked)) if re.fullmatch(r"[\w#]+|[^,.;:?!()“” |]", term)}
    return found | {name: _TRAIT_SCALE * value for name, value in traits.items()}


class Ranker:
    """Minimises sum(log(1 + exp(s(easier) - s(harder)))) / pairs a question + penalty |w|², with s = w·x and w >= 0.

    As no weight is negative and an unknown term has none, rare characters cannot raise a score,
    not even by displacing common ones.
    """

    def __init__(self, rows: Sequence[dict[str, float]], labels: Array) -> None:
        counts = Counter(name for row in rows for name in row)
        self._vectorizer = DictVectorizer().fit([{name: 1 for name, n in counts.items() if n >= _MIN_QUESTIONS}])
        matrix = self._vectorizer.transform(rows)
        pairs = np.random.default_rng(0).integers(len(rows), size=(2, 2 * _PAIRS_EACH * len(rows)))
        harder, easier = pairs[:, labels[pairs[0]] > labels[pairs[1]]]

        def loss(weights: Array) -> tuple[float, Array]:
            scores = matrix @ weights
            gaps = scores[easier] - scores[harder]
            pulls = np.bincount(easier, expit(gaps), len(rows)) - np.bincount(harder, expit(gaps), len(rows))
            value = np.logaddexp(0, gaps).sum() / _PAIRS_EACH + _PENALTY * weights @ weights
            return value, matrix.T @ pulls / _PAIRS_EACH + 2 * _PENALTY * weights

        start = np.zeros(matrix.shape[1])
        self._weights = minimize(loss, start, jac=True, bounds=Bounds(0), method="L-BFGS-B", options={"maxiter": 100}).x
        self._usual = np.asarray(matrix.mean(0)).ravel()

    def scores(self, rows: Sequence[dict[str, float]]) -> Array:
        """A score for each row of features. The gap between two is the log-odds that the first is harder."""
        return np.asarray(self._vectorizer.transform(rows) @ self._weights - self._usual @ self._weights)

    def drivers(self, row: dict[str, float], text: str, count: int = 4) -> dict[str, float]:
        """The traits and words that add most to a question's score, beyond what they add to the average one's."""

        def gain(name: str) -> float:
            at = self._vectorizer.vocabulary_.get(name)
            return 0.0 if at is None or name not in row else float(self._weights[at] * (row[name] - self._usual[at]))

        gains = {name: gain(name) for name in row if len(name) > 2}  # traits; terms are shorter
        gains |= {f"“{word}”": sum(map(gain, {*word, *bigrams(word)})) for word in segment(text) if len(word) > 1}
        return {name: value for name, value in Counter(gains).most_common(count) if value > 0}
