"""The alternative to a linear head: train low-rank updates to the next layer, and a head on its output."""

from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch import Tensor
from tqdm import tqdm

from eval.encoder.cases import Case
from gaokao_qa.index.vectors import Floats
from gaokao_qa.score.readers.encoder.bert import Layer
from gaokao_qa.score.readers.encoder.features import LAYERS
from gaokao_qa.score.readers.encoder.head import by_option
from gaokao_qa.score.readers.encoder.linear import Map, exact

_RANK, _EPOCHS, _BATCH, _RATE = 16, 2, 16, 0.002


class TopLayer:
    """Only the claims' tokens pass through the layer; the stem and the evidence give it keys and values."""

    def __init__(self, tensors: Mapping[str, Tensor], cases: Sequence[Case]) -> None:
        torch.manual_seed(0)
        self._output = torch.zeros(cases[0].states.shape[1], requires_grad=True)
        self._trained = [self._output]
        self._layer = Layer(tensors, max(LAYERS), self._low_rank)
        self._fit(cases)

    def verdicts(self, case: Case) -> Floats:
        """One for each option."""
        with torch.no_grad():
            return np.asarray(self._verdicts(case))

    def _low_rank(self, weight: Tensor, bias: Tensor) -> Map:
        outputs, inputs = weight.shape
        frozen, down, up = exact(weight, bias), torch.randn(inputs, _RANK) / inputs**0.5, torch.zeros(_RANK, outputs)
        self._trained += [down.requires_grad_(), up.requires_grad_()]
        return lambda states: frozen(states) + states @ down @ up / 2

    def _verdicts(self, case: Case) -> Tensor:
        states, rows = case.states.float(), case.given.in_claim
        top = self._layer(states[rows], states, case.given.mask()[rows])
        signs = torch.from_numpy(by_option(case.logic, np.eye(len(case.logic.claims)))).float()
        return signs @ case.given.pooling()[:, rows] @ top @ self._output

    def _fit(self, cases: Sequence[Case]) -> None:
        batches = [batch for _ in range(_EPOCHS) for batch in torch.randperm(len(cases)).split(_BATCH)]
        optimiser = torch.optim.AdamW(self._trained, _RATE)
        schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, len(batches))
        for batch in tqdm(batches, "Training the top layer"):
            optimiser.zero_grad()
            losses = [-self._verdicts(cases[at]).log_softmax(0)[cases[at].key] for at in batch.tolist()]
            torch.autograd.backward(torch.stack(losses).mean())
            optimiser.step()
            schedule.step()
