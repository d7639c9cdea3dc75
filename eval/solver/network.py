"""The tree decoder in PyTorch. gaokao_qa/solver/methods/network.py runs the same weights in NumPy."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from gaokao_qa.solver.methods.encoding import HEADS, ROLES, SYMBOLS

EMBEDDING, WIDTH, HEAD_WIDTH = 128, 256, 32
DROPOUT, FEATURE_DROPOUT, SMOOTHING = 0.25, 0.1, 0.05


class Batch(NamedTuple):
    """Padded examples. Padding is 0 throughout; `positions` counts from 1."""

    ids: Tensor
    groups: Tensor
    positions: Tensor
    targets: Tensor
    holes: Tensor


class TreeDecoder(nn.Module):  # type: ignore[misc, unused-ignore]
    """BiLSTM, self-attention, BiLSTM; then two attending LSTMs that write the tree in prefix order."""

    def __init__(self, features: int) -> None:
        super().__init__()
        self.embedding = nn.EmbeddingBag(features, EMBEDDING, mode="sum", padding_idx=0)
        nn.init.normal_(self.embedding.weight[1:], std=0.1)
        self.lower = nn.LSTM(EMBEDDING, WIDTH // 2, batch_first=True, bidirectional=True)
        self.qkv = nn.Linear(WIDTH, 3 * HEADS * HEAD_WIDTH)
        self.relations = nn.Parameter(torch.tensor([[3.0, 0, 1, 0], [-1, 3, 0, -2]]))
        self.mix = nn.Linear(HEADS * HEAD_WIDTH, WIDTH)
        self.upper = nn.LSTM(WIDTH, WIDTH // 2, batch_first=True, bidirectional=True)
        self.symbols = nn.Parameter(torch.randn(len(SYMBOLS), WIDTH) * 0.5)
        self.slot = nn.Linear(WIDTH, WIDTH)
        self.roles = nn.Parameter(torch.randn(ROLES, WIDTH) * 0.5)
        self.goal = nn.Linear(WIDTH, WIDTH)
        self.first = nn.LSTM(WIDTH, WIDTH, batch_first=True)
        self.first_query = nn.Linear(WIDTH, WIDTH)
        self.merge = nn.Linear(3 * WIDTH, WIDTH)
        self.second = nn.LSTM(WIDTH, WIDTH, batch_first=True)
        self.second_query = nn.Linear(WIDTH, WIDTH)
        self.hidden = nn.Linear(2 * WIDTH, WIDTH)
        self.output = nn.Linear(WIDTH, WIDTH + 2)

    def _drop(self, states: Tensor) -> Tensor:
        """Dropout with one mask a sequence, which is much cheaper on a CPU."""
        return states * functional.dropout(torch.ones_like(states[:, :1]), DROPOUT, self.training)

    def _encode(self, batch: Batch, padding: Tensor) -> Tensor:
        ids = batch.ids
        if self.training:
            ids = ids * (torch.rand(ids.shape, device=ids.device) > FEATURE_DROPOUT)
        embedded = _norm(self.embedding(ids.flatten(0, 1)).unflatten(0, ids.shape[:2]))
        states = _norm(self.lower(self._drop(embedded))[0])
        query, key, value = self.qkv(states).unflatten(2, (3, HEADS, -1)).permute(2, 0, 3, 1, 4)
        related = (batch.groups[:, :, None] == batch.groups[:, None]).float() @ self.relations
        scores = query @ key.mT / HEAD_WIDTH**0.5 + related.permute(0, 3, 1, 2) + padding[:, None]
        states = self._drop(states + self.mix((scores.softmax(-1) @ value).transpose(1, 2).flatten(2)))
        return self._drop(_norm(states + _norm(self.upper(states)[0])))

    def forward(self, batch: Batch) -> Tensor:
        """Log-probabilities (example, step, output), given the true earlier steps."""
        padding = (batch.ids.sum(-1) == 0)[:, None] * -1e4
        memory = self._encode(batch, padding)
        rows = torch.arange(len(memory), device=memory.device)[:, None]

        def attend(query: Tensor) -> Tensor:
            return torch.softmax(query @ memory.mT / WIDTH**0.5 + padding, -1) @ memory

        slots = self.slot(memory[rows, batch.positions - 1])
        outputs = torch.cat([self.symbols.expand(len(memory), -1, -1), slots], 1)
        previous = functional.pad(batch.targets, (0, 0, 1, -1))
        goal = self.goal(padding.softmax(-1) @ memory)
        inputs = functional.normalize(previous, 1, -1) @ outputs + self.roles[batch.holes[..., 1]] + goal
        first = _norm(self.first(self._drop(inputs))[0])
        context = attend(self.first_query(first))
        merged = first + self.merge(torch.cat([first, context, context[rows, batch.holes[..., 0]]], -1))
        second = _norm(merged + _norm(self.second(self._drop(_norm(merged)))[0]))
        hidden = self.hidden(torch.cat([second, attend(self.second_query(second))], -1)).relu()
        query, reuse, fresh = self.output(self._drop(hidden)).split([WIDTH, 1, 1], -1)
        used = previous.cumsum(1).clamp(max=1)
        is_slot = functional.pad(batch.positions > 0, (len(SYMBOLS), 0))[:, None]
        absent = functional.pad(batch.positions == 0, (len(SYMBOLS), 0))[:, None]
        scores = query @ outputs.mT / WIDTH**0.5 + is_slot * (used * reuse + (1 - used) * fresh)
        return torch.log_softmax(scores.masked_fill(absent, -1e4), -1)


def _norm(states: Tensor) -> Tensor:
    return functional.layer_norm(states, states.shape[-1:])


def losses(scores: Tensor, targets: Tensor) -> tuple[Tensor, Tensor]:
    """Each example's negative log-likelihood, summed over outputs of equal value, and its smoothed form."""
    live, present = targets.sum(-1) > 0, scores > -1e3
    exact = -(scores.masked_fill(targets == 0, -1e4).logsumexp(-1) * live).sum(1)
    uniform = -((scores * present).sum(-1) / present.sum(-1) * live).sum(1)
    return exact, exact + SMOOTHING * (uniform - exact)
