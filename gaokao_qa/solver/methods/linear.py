"""Sparse multinomial logistic models over named features."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from gaokao_qa.solver.features import Array, Vocabulary, load_weights, log_softmax


class LinearModel:
    """One row of class weights a feature, in CSR form."""

    def __init__(self, arrays: dict[str, Array]) -> None:
        self.classes: list[str] = arrays["classes"].tolist()
        self._vocabulary, self._bias = Vocabulary(arrays["vocabulary"]), arrays["bias"]
        shape = len(self._vocabulary), len(self.classes)
        self._weights = csr_array((arrays["data"], arrays["indices"], arrays["indptr"]), shape)

    def log_probabilities(self, features: Iterable[str]) -> dict[str, float]:
        """The log-probability of each class."""
        scores = self._weights[np.unique(self._vocabulary.ids(features))].toarray().sum(0) + self._bias
        return dict(zip(self.classes, log_softmax(scores).tolist(), strict=True))


def load_models(path: Path) -> dict[str, LinearModel]:
    """The models of a file whose arrays are named `model/array`."""
    grouped: dict[str, dict[str, Array]] = defaultdict(dict)
    for key, array in load_weights(path).items():
        model, name = key.split("/")
        grouped[model][name] = array
    return {model: LinearModel(arrays) for model, arrays in grouped.items()}
