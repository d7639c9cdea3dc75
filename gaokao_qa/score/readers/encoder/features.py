"""What the frozen layers make of a question."""

from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor

from gaokao_qa.errors import InputError
from gaokao_qa.score.readers.encoder.bert import Bert
from gaokao_qa.score.readers.encoder.checkpoint import MODEL, read_checkpoint
from gaokao_qa.score.readers.encoder.inputs import Input
from gaokao_qa.score.readers.encoder.linear import fastest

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
