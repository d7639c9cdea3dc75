"""The lower layers of a BERT checkpoint, for one sequence with any attention mask, in float32 or int8."""

from collections.abc import Callable, Iterator, Mapping
from functools import cache

import torch
from torch import Tensor
from torch.nn import functional

from gaokao_qa.score.readers.encoder.inputs import Input

Map = Callable[[Tensor], Tensor]
Linear = Callable[[Tensor, Tensor], Map]  # from a weight and a bias
_HEAD_WIDTH = 64
_EPSILON = 1e-12


def exact(weight: Tensor, bias: Tensor) -> Map:
    """In float32."""
    return lambda inputs: torch.addmm(bias, inputs, weight.T)


def quantised(weight: Tensor, bias: Tensor) -> Map:
    """In int8, with a scale for each token and each output. Seven-bit weights cannot overflow AVX2's 16-bit sums."""
    scales = weight.abs().amax(1).clamp(min=1e-9) / 63
    rounded = (weight / scales[:, None]).round()
    packed = torch.ops.onednn.qlinear_prepack(rounded.to(torch.int8), None)
    offsets, zeros = torch.stack([rounded.sum(1) * scales, bias]), torch.zeros(len(scales), dtype=torch.long)

    def apply(inputs: Tensor) -> Tensor:
        low, high = inputs.amin(1, keepdim=True), inputs.amax(1, keepdim=True)
        steps = ((high - low) / 255).clamp(min=1e-9)
        levels = torch.addcmul(0.5 - low / steps, inputs, 1 / steps).to(torch.uint8)
        sums: Tensor = torch.ops.onednn.qlinear_pointwise(
            levels, 1.0, 0, packed, scales, zeros, None, 1.0, 0, torch.float32, "none", [], ""
        )
        return sums.mul_(steps).addmm_(torch.cat([low, torch.ones_like(low)], 1), offsets)

    return apply


@cache
def fastest() -> Linear:
    """`quantised` where this build of torch has its oneDNN kernels and they give the right result, else `exact`."""
    sample = torch.eye(4)
    try:
        return (
            quantised if torch.allclose(quantised(sample, sample[0])(sample), sample + sample[0], atol=0.1) else exact
        )
    except (AttributeError, RuntimeError):
        return exact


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
