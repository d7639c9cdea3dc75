"""The pretrained model's frozen layers, the trained layer above them, and the head on both."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from gaokao_qa.answer import Answer
from gaokao_qa.common.probability import Floats
from gaokao_qa.errors import InputError
from gaokao_qa.questions import Question
from gaokao_qa.questions.logic import analyse
from gaokao_qa.score.readers.encoder.bert import Bert, Layer, Map, exact, fastest
from gaokao_qa.score.readers.encoder.checkpoint import MODEL, read_checkpoint
from gaokao_qa.score.readers.encoder.head import Head
from gaokao_qa.score.readers.encoder.inputs import Input

LAYERS = (4, 6, 8)  # whose states are pooled
FROZEN = max(LAYERS)


class Encoded(NamedTuple):
    """`features` has a row for each claim: its tokens' mean state after each of LAYERS. `states` are the last ones."""

    given: Input
    features: Tensor
    states: Tensor


class Encoder:
    """The pretrained model."""

    def __init__(self, folder: str | Path | None = None) -> None:
        self.vocabulary, self.tensors = read_checkpoint(folder)
        if f"encoder.layer.{FROZEN}.output.dense.weight" not in self.tensors:
            raise InputError(f"the encoder's model is not {MODEL}: it has no BERT layer {FROZEN + 1}")
        self._bert = Bert(self.tensors, FROZEN, fastest())
        self.width = len(LAYERS) * self._bert.width

    def encode(self, given: Input) -> Encoded:
        """Run the frozen layers."""
        states, pooling = list(self._bert.states(given)), given.pooling()
        return Encoded(given, torch.cat([pooling @ states[layer - 1] for layer in LAYERS], 1), states[-1])


class TopLayer:
    """The layer above the frozen ones, with trained low-rank updates, and a linear verdict on its output.

    `trained` is the verdict's weights, then a down and an up matrix for each linear map, as Layer loads them.
    """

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


class Model:
    """Everything that needs torch."""

    def __init__(self, folder: str | Path | None, head: Head) -> None:
        self._encoder, self._head = Encoder(folder), head
        if self._encoder.width != head.weights.shape[1]:
            raise InputError("the encoder's model is not the one that its head was trained on: the widths differ")
        self._tops = [TopLayer(self._encoder.tensors, trained) for trained in head.tops]

    def chances(self, question: Question, answer: Answer) -> Floats:
        """Each option's probability, given the method's answer."""
        logic = analyse(question)
        encoded = self._encoder.encode(Input.of(self._encoder.vocabulary, logic, answer))
        top = mean_verdicts(self._tops, encoded)
        return self._head.chances(question, logic, answer, np.asarray(encoded.features), top)
