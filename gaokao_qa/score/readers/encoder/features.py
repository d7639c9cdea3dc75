"""What the head sees of each claim."""

from pathlib import Path

import numpy as np
import torch

from gaokao_qa.answer import Answer
from gaokao_qa.errors import InputError
from gaokao_qa.index.vectors import Floats
from gaokao_qa.score.logic import Logic
from gaokao_qa.score.readers.encoder.bert import Bert
from gaokao_qa.score.readers.encoder.checkpoint import MODEL, read_checkpoint
from gaokao_qa.score.readers.encoder.inputs import Input
from gaokao_qa.score.readers.encoder.linear import fastest

LAYERS = (4, 6, 8)


class Encoder:
    """The frozen model."""

    def __init__(self, folder: str | Path | None = None) -> None:
        self.vocabulary, tensors = read_checkpoint(folder)
        try:
            self.bert = Bert(tensors, max(LAYERS), fastest())
        except KeyError as error:
            raise InputError(f"the encoder's model is not {MODEL}: it has no tensor {error}") from None
        self.width = len(LAYERS) * self.bert.width

    def features(self, logic: Logic, answer: Answer) -> Floats:
        """Claims by features."""
        given = Input.of(self.vocabulary, logic, answer)
        return np.asarray(pooled(given, list(self.bert.states(given))))


def pooled(given: Input, states: list[torch.Tensor]) -> torch.Tensor:
    """The mean state of each claim's tokens after each of LAYERS, side by side."""
    pooling = given.pooling()
    return torch.cat([pooling @ states[layer - 1] for layer in LAYERS], 1)
