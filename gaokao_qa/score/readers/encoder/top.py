"""The layer above the frozen ones, with trained low-rank updates, and a linear verdict on its output."""

from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch import Tensor

from gaokao_qa.common.probability import Floats
from gaokao_qa.score.readers.encoder.bert import Layer
from gaokao_qa.score.readers.encoder.features import FROZEN, Encoded
from gaokao_qa.score.readers.encoder.linear import Map, exact


class TopLayer:
    """`trained` is the verdict's weights, then a down and an up matrix for each linear map, as Layer loads them."""

    def __init__(self, tensors: Mapping[str, Tensor], trained: Sequence[Tensor | Floats]) -> None:
        updates = (torch.as_tensor(it, dtype=torch.float32) for it in trained)
        self._output = next(updates)

        def updated(weight: Tensor, bias: Tensor) -> Map:
            frozen, down, up = exact(weight, bias), next(updates), next(updates)
            return lambda states: frozen(states) + states @ down @ up / 2

        self._layer = Layer(tensors, FROZEN, updated)

    def verdicts(self, encoded: Encoded) -> Tensor:
        """One for each claim. Only the claims' tokens pass through; the stem and the evidence give keys and values."""
        given, states = encoded.given, encoded.states.float()
        rows = given.in_claim
        return given.pooling()[:, rows] @ self._layer(states[rows], states, given.mask()[rows]) @ self._output


def mean_verdicts(layers: Sequence[TopLayer], encoded: Encoded) -> Floats:
    """Several layers' mean verdict on each claim."""
    return np.asarray(torch.stack([layer.verdicts(encoded) for layer in layers]).mean(0))
