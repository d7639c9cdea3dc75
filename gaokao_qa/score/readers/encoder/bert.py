"""The lower layers of a BERT checkpoint, for one sequence with any attention mask."""

from collections.abc import Iterator, Mapping

import torch
from torch import Tensor
from torch.nn import functional

from gaokao_qa.score.readers.encoder.inputs import Input
from gaokao_qa.score.readers.encoder.linear import Linear, Map

_HEAD_WIDTH = 64
_EPSILON = 1e-12


class Layer:
    """A transformer layer. `number` counts from 0."""

    def __init__(self, tensors: Mapping[str, Tensor], number: int, linear: Linear) -> None:
        name = f"encoder.layer.{number}"

        def load(*parts: str) -> Map:
            weight, bias = ([tensors[f"{name}.{part}.{kind}"] for part in parts] for kind in ("weight", "bias"))
            return linear(torch.cat(weight), torch.cat(bias))

        self._query, self._key_value = load("attention.self.query"), load("attention.self.key", "attention.self.value")
        self._merge, self._first_norm = load("attention.output.dense"), _norm(tensors, f"{name}.attention.output")
        self._widen, self._narrow = load("intermediate.dense"), load("output.dense")
        self._second_norm = _norm(tensors, f"{name}.output")

    def __call__(self, states: Tensor, seen: Tensor, mask: Tensor) -> Tensor:
        """The next states of some tokens, which attend to the `seen` ones."""
        keys, values = map(_heads, self._key_value(seen).chunk(2, 1))
        attended = functional.scaled_dot_product_attention(_heads(self._query(states)), keys, values, mask)
        states = self._first_norm(states + self._merge(attended[0].transpose(0, 1).flatten(1)))
        return self._second_norm(states + self._narrow(functional.gelu(self._widen(states))))


class Bert:
    """The embeddings and the first `depth` layers."""

    def __init__(self, tensors: Mapping[str, Tensor], depth: int, linear: Linear) -> None:
        self._tables = [tensors[f"embeddings.{it}_embeddings.weight"] for it in ("word", "position", "token_type")]
        self._norm = _norm(tensors, "embeddings")
        self.width = self._tables[0].shape[1]
        self._layers = [Layer(tensors, number, linear) for number in range(depth)]

    def states(self, given: Input) -> Iterator[Tensor]:
        """Tokens by width, after each layer."""
        words, positions, segments = self._tables
        states = self._norm(words[given.tokens] + positions[given.positions] + segments[given.in_claim.long()])
        mask = given.mask()
        for layer in self._layers:
            states = layer(states, states, mask)
            yield states


def _heads(states: Tensor) -> Tensor:
    return states.view(1, len(states), -1, _HEAD_WIDTH).transpose(1, 2)


def _norm(tensors: Mapping[str, Tensor], name: str) -> Map:
    gain, shift = tensors[f"{name}.LayerNorm.weight"], tensors[f"{name}.LayerNorm.bias"]
    return lambda states: functional.layer_norm(states, gain.shape, gain, shift, _EPSILON)
