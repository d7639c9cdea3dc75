"""Trains the top layer's low-rank updates."""

from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch import Tensor
from tqdm import tqdm

from eval.encoder.cases import Case
from gaokao_qa.common.probability import Floats
from gaokao_qa.score.readers.encoder.bert import Layer, Map, exact
from gaokao_qa.score.readers.encoder.model import FROZEN, TopLayer

_RANK, _EPOCHS, _BATCH, _RATE = 16, 2, 16, 0.002


def train_top(tensors: Mapping[str, Tensor], cases: Sequence[Case], seed: int) -> list[Floats]:
    """What TopLayer takes as `trained`, by cross-entropy over each question's options."""
    torch.manual_seed(seed)
    trained = [it.requires_grad_() for it in _untrained(tensors, cases[0].encoded.states.shape[1])]
    layer, optimiser = TopLayer(tensors, trained), torch.optim.AdamW(trained, _RATE)
    batches = [batch for _ in range(_EPOCHS) for batch in torch.split(torch.randperm(len(cases)), _BATCH)]
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, len(batches))
    for batch in tqdm(batches, "Training the top layer"):
        optimiser.zero_grad()
        torch.autograd.backward(torch.stack([_loss(layer, cases[at]) for at in batch.tolist()]).mean())
        optimiser.step()
        schedule.step()
    return [np.asarray(it.detach().half()) for it in trained]  # as precise as they are saved


def _untrained(tensors: Mapping[str, Tensor], width: int) -> list[Tensor]:
    """Updates that change nothing yet."""
    found = [torch.zeros(width)]

    def note(weight: Tensor, bias: Tensor) -> Map:
        outputs, inputs = weight.shape
        found.extend([torch.randn(inputs, _RANK) / inputs**0.5, torch.zeros(_RANK, outputs)])
        return exact(weight, bias)

    Layer(tensors, FROZEN, note)
    return found


def _loss(layer: TopLayer, case: Case) -> Tensor:
    signs = torch.from_numpy(case.logic.by_option(np.eye(len(case.logic.claims)))).float()
    return -(signs @ layer.verdicts(case.encoded)).log_softmax(0)[case.key]
