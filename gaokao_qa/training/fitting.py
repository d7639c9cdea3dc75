"""Fits a judge with scikit-learn, and the mix by conditional logit."""

import warnings
from collections.abc import Collection, Iterable, Sequence
from itertools import accumulate, pairwise, product
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier

from gaokao_qa.common.probability import Floats, fit_conditional_logit
from gaokao_qa.score.ngrams import BITS, ngrams
from gaokao_qa.score.ranker import Judge
from gaokao_qa.score.signals import Signals

NETWORKS, _HIDDEN = 3, 32
_STEPS, _BATCH, _EPOCHS = 500, 256, (6, 30)  # longer training gains nothing on unseen questions
_LEARNING_RATE = 0.002
_PENALTY_TIMES_ROWS, _MOST_PENALTY = 3e4, 20  # of a network's weights: the fewer the claims, the higher
_CLIPPED_AT = 5  # standard deviations from an input's mean
_WORDING_C = 0.3  # scikit-learn's inverse penalty
_WORDING_STEPS = 128  # in a unit of weight: coarse, so that the file is small
_PULL = 2.0  # of the mix towards its prior


class Example(NamedTuple):
    """A solved question, seen through one index."""

    signals: Signals
    key: int  # the right option's place
    question: int  # the same for each index's view of it

    def truths(self) -> list[bool]:
        """Which claims the key says are true."""
        logic = self.signals.logic
        return [(at in logic.options[self.key]) == (logic.sign > 0) for at in range(len(logic.claims))]


class Claims:
    """The claims of some examples as rows, from which a judge is fitted to any part of the examples.

    Questions that ask for an order are left out, and so are the signals of the groups named in `without`.
    """

    def __init__(self, examples: Sequence[Example], without: Collection[str] = ()) -> None:
        names = np.array(examples[0].signals.names)
        is_used = np.array([name.partition("/")[0] not in without for name in names])
        self._examples, self._names = examples, names[is_used]
        self._inputs = np.vstack([example.signals.inputs for example in examples])[:, is_used]
        self._truths = [truth for example in examples for truth in example.truths()]
        edges = accumulate((len(example.signals.inputs) for example in examples), initial=0)
        self._rows = [range(start, end) for start, end in pairwise(edges)]  # of each example
        rows, columns, values = ngrams([claim for example in examples for claim in example.signals.logic.claims])
        self._ngrams = np.flatnonzero(np.bincount(columns))  # any other n-gram's weight is 0
        self._wording = sparse.csr_array((values, (rows, columns)))[:, self._ngrams]

    def fit_judge(self, places: Iterable[int], networks: int = NETWORKS) -> Judge:
        """Learn which claims are true, from the examples at these places."""
        places = [at for at in places if self._examples[at].signals.logic.kind != "ordering"]
        rows = [row for at in places for row in self._rows[at]]
        one_view_each = {self._examples[at].question: at for at in places}.values()
        network = _fit_network(self._inputs[rows], np.array(self._truths)[rows], networks)
        return Judge(self._names, *network, self._fit_wording(one_view_each))

    def _fit_wording(self, places: Iterable[int]) -> Any:
        """Logistic regression on the difference between a true and a false claim of one question."""
        every_pair = (pair for at in places for pair in product(self._rows[at], repeat=2))
        pairs = [(one, other) for one, other in every_pair if self._truths[one] and not self._truths[other]]
        true, false = np.array(pairs).T
        signs = np.resize([1.0, -1.0], len(pairs))
        differences = sparse.diags_array(signs) @ (self._wording[true] - self._wording[false])
        weights = np.zeros(2**BITS, np.float16)
        fitted = LogisticRegression(C=_WORDING_C, fit_intercept=False).fit(differences, signs).coef_[0]
        weights[self._ngrams] = np.round(fitted * _WORDING_STEPS) / _WORDING_STEPS
        return weights


def _fit_network(inputs: Any, truths: Any, count: int) -> tuple[Floats, Floats, Floats, Floats, Floats]:
    """Several small networks side by side as one, with the inputs' scaling folded into their weights."""
    mean, spread = inputs.mean(0), np.maximum(inputs.std(0), 1e-3)
    low = np.maximum(inputs.min(0), mean - _CLIPPED_AT * spread)
    high = np.minimum(inputs.max(0), mean + _CLIPPED_AT * spread)
    scaled = (inputs.clip(low, high) - mean) / spread
    epochs = int(np.clip(_STEPS * _BATCH // len(inputs), *_EPOCHS))
    settings = {
        "alpha": min(_PENALTY_TIMES_ROWS / len(inputs), _MOST_PENALTY),
        "batch_size": min(_BATCH, len(inputs)),
        "learning_rate_init": _LEARNING_RATE,
    }
    with warnings.catch_warnings(category=ConvergenceWarning, action="ignore"):
        networks = [
            MLPClassifier((_HIDDEN,), max_iter=epochs, random_state=seed, **settings).fit(scaled, truths)
            for seed in range(count)
        ]
    hidden = np.hstack([network.coefs_[0] for network in networks]) / spread[:, None]
    bias = np.concatenate([network.intercepts_[0] for network in networks]) - mean @ hidden
    return low, high, hidden, bias, np.concatenate([network.coefs_[1][:, 0] for network in networks]) / count


def fit_mix(columns: Sequence[Floats], keys: Sequence[int], prior: Floats, most: Floats | float = np.inf) -> Floats:
    """The weights under which the keys are likeliest, given each question's options-by-columns matrix."""
    right = [np.arange(len(matrix)) == key for matrix, key in zip(columns, keys, strict=True)]
    return fit_conditional_logit(columns, right, prior, _PULL, most)
