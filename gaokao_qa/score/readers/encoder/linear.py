"""Linear maps in float32 and in int8."""

from collections.abc import Callable
from functools import cache

import torch
from torch import Tensor

Map = Callable[[Tensor], Tensor]
Linear = Callable[[Tensor, Tensor], Map]  # from a weight and a bias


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
