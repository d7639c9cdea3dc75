"""Fits a judge with scikit-learn, and the mix by conditional logit."""

import warnings
from collections.abc import Collection, Sequence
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

_NETWORKS, _HIDDEN, _STEPS, _BATCH = 3, 32, 1500, 256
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


def fit_judge(examples: Sequence[Example], without: Collection[str] = ()) -> Judge:
    """Learn which claims are true, leaving out the signals of some groups."""
    examples = [example for example in examples if example.signals.logic.kind != "ordering"]
    names = np.array(examples[0].signals.names)
    used = np.array([name.partition("/")[0] not in without for name in names])
    inputs = np.vstack([example.signals.inputs for example in examples])[:, used]
    truths = np.concatenate([example.truths() for example in examples])
    wording = _fit_wording(list({example.question: example for example in examples}.values()))
    return Judge(names[used], *_fit_network(inputs, truths), wording)


def _fit_network(inputs: Any, truths: Any) -> tuple[Floats, Floats, Floats, Floats, Floats]:
    """Several small networks side by side as one, with the inputs' scaling folded into their weights."""
    mean, spread = inputs.mean(0), np.maximum(inputs.std(0), 1e-3)
    low, high = np.maximum(inputs.min(0), mean - 5 * spread), np.minimum(inputs.max(0), mean + 5 * spread)
    scaled = (inputs.clip(low, high) - mean) / spread
    epochs = int(np.clip(_STEPS * _BATCH // len(inputs), 6, 60))
    settings = {
        "alpha": min(3e4 / len(inputs), 20),
        "batch_size": min(_BATCH, len(inputs)),
        "learning_rate_init": 0.002,
    }
    with warnings.catch_warnings(category=ConvergenceWarning, action="ignore"):
        networks = [
            MLPClassifier((_HIDDEN,), max_iter=epochs, random_state=seed, **settings).fit(scaled, truths)
            for seed in range(_NETWORKS)
        ]
    hidden = np.hstack([network.coefs_[0] for network in networks]) / spread[:, None]
    bias = np.concatenate([network.intercepts_[0] for network in networks]) - mean @ hidden
    return low, high, hidden, bias, np.concatenate([network.coefs_[1][:, 0] for network in networks]) / _NETWORKS


def _fit_wording(examples: Sequence[Example]) -> Any:
    """Logistic regression on the difference between a true and a false claim of one question."""
    rows, columns, values = ngrams([claim for example in examples for claim in example.signals.logic.claims])
    matrix, pairs, first = sparse.csr_array((values, (rows, columns)), (rows[-1] + 1, 2**BITS)), [], 0
    for truths in map(Example.truths, examples):
        places = first + np.arange(len(truths))
        pairs += [(true, false) for true in places[truths] for false in places[np.logical_not(truths)]]
        first += len(truths)
    true, false = np.array(pairs).T
    signs = np.resize([1.0, -1.0], len(pairs))
    differences = sparse.diags_array(signs) @ (matrix[true] - matrix[false])
    weights = LogisticRegression(C=0.3, fit_intercept=False).fit(differences, signs).coef_[0]
    return (np.round(weights * 128) / 128).astype(np.float16)  # coarse, so that the file is small


def fit_mix(columns: Sequence[Floats], keys: Sequence[int], prior: Floats) -> Floats:
    """The weights under which the keys are likeliest, given each question's options-by-columns matrix."""
    right = [np.arange(len(matrix)) == key for matrix, key in zip(columns, keys, strict=True)]
    return fit_conditional_logit(columns, right, prior, _PULL)
