"""A model's transformer, rewritten as an ONNX graph whose matrix products are all in 8-bit integers.

Reading a prompt is almost nothing but those products, and a processor does them fastest with one scale for each row.
One scale would let a row's few huge values drown the rest, so inputs and weights are first turned by the same
Hadamard rotation, which spreads those values out and leaves the product as it was (QuaRot: Ashkboos et al., 2024).
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray
from onnx import ModelProto, NodeProto, TensorProto, helper, numpy_helper
from scipy.linalg import hadamard

from gaokao_qa.score.readers.local.checkpoint import Checkpoint, Tensor

ROTATED_TOGETHER = 64  # channels
WEIGHTS_FILE = "weights.bin"
_ROTATION = (hadamard(ROTATED_TOGETHER) / np.sqrt(ROTATED_TOGETHER)).astype(np.float32)
_LARGEST_WEIGHT = 63  # seven bits: AVX2 adds two products in 16 bits, which eight would overflow
_LARGEST_INPUT, _INPUT_ZERO = 127, 128
_ROWS_AT_ONCE = 256  # few enough to stay in the processor's cache
_FILE_ALIGNMENT = 2**16  # at which every system can map a file
_CONTRIB = "com.microsoft"


@dataclass(frozen=True)
class _Quantised:
    """Rows of bytes, and what each must be multiplied by."""

    values: str
    scales: str


class GraphWriter:
    """Builds the graph, writing each matrix to `weights` as it goes and telling `done` of it.

    The graph takes `embedded` tokens, their place (`last`, `total`) and the earlier tokens' `past.N` keys and values.
    It gives the last token's `logits`, and then the keys and values of all the tokens.
    """

    def __init__(
        self, checkpoint: Checkpoint, most_tokens: int, weights: BinaryIO, done: Callable[[Tensor], object]
    ) -> None:
        self._shape = shape = checkpoint.shape
        self._tensors, self._weights, self._done = checkpoint.tensors, weights, done
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []
        self._names = map("t{}".format, count())
        self._rotation = self._constant(_ROTATION)
        frequencies = shape.rope_base ** -(np.arange(0, shape.head_width, 2) / shape.head_width)
        angles = np.outer(np.arange(most_tokens), frequencies)
        self._rope = [self._constant(wave(angles).astype(np.float32)) for wave in (np.cos, np.sin)]

    def write(self) -> ModelProto:
        """The whole model."""
        shape, state = self._shape, "embedded"
        for layer in range(shape.layers):
            attended = self._attend(layer, state)
            if layer == shape.layers - 1:  # from here on, no token bears on another
                state, attended = self._last_row(state), self._last_row(attended)
            state = self._op("Add", state, self._linear(self._quantise(attended), f"blk.{layer}.attn_output"))
            state = self._op("Add", state, self._feed_forward(layer, state))
        head = "output" if "output.weight" in self._tensors else "token_embd"
        logits = self._linear(self._quantise(self._normalise(state, "output_norm")), head)
        self._nodes.append(helper.make_node("Identity", [logits], ["logits"]))

        floats = partial(helper.make_tensor_value_info, elem_type=TensorProto.FLOAT)
        whole = partial(helper.make_tensor_value_info, elem_type=TensorProto.INT32)
        kept = range(2 * shape.layers)
        inputs = [floats("embedded", shape=["new", shape.width]), whole("last", shape=[1]), whole("total", shape=[])]
        inputs += [floats(f"past.{at}", shape=[1, shape.key_heads, "past", shape.head_width]) for at in kept]
        outputs = [floats(name, shape=None) for name in ["logits", *(f"present.{at}" for at in kept)]]
        graph = helper.make_graph(self._nodes, "transformer", inputs, outputs, self._constants)
        operators = [helper.make_opsetid("", 21), helper.make_opsetid(_CONTRIB, 1)]
        return helper.make_model(graph, opset_imports=operators, ir_version=10)

    def _attend(self, layer: int, state: str) -> str:
        shape, block = self._shape, f"blk.{layer}"
        normal = self._quantise(self._normalise(state, f"{block}.attn_norm"))
        projections = []
        for part, heads in (("q", shape.heads), ("k", shape.key_heads), ("v", shape.key_heads)):
            projected = self._linear(normal, f"{block}.attn_{part}")
            if f"{block}.attn_{part}_norm.weight" in self._tensors:
                projected = self._normalise(self._reshape(projected, -1, shape.head_width), f"{block}.attn_{part}_norm")
            projections.append(self._reshape(projected, 1, -1, heads * shape.head_width))
        has_rope = not shape.unrotated_every or (layer + 1) % shape.unrotated_every > 0
        attended, keys, values = next(self._names), 2 * layer, 2 * layer + 1
        attention = helper.make_node(
            "GroupQueryAttention",
            [*projections, f"past.{keys}", f"past.{values}", "last", "total", *(self._rope if has_rope else [])],
            [attended, f"present.{keys}", f"present.{values}"],
            domain=_CONTRIB,
            num_heads=shape.heads,
            kv_num_heads=shape.key_heads,
            do_rotary=int(has_rope),
            rotary_interleaved=int(shape.rope_interleaved),
        )
        self._nodes.append(attention)
        return self._reshape(attended, -1, shape.heads * shape.head_width)

    def _feed_forward(self, layer: int, state: str) -> str:
        normal = self._quantise(self._normalise(state, f"blk.{layer}.ffn_norm"))
        gate = self._op("QuickGelu", self._linear(normal, f"blk.{layer}.ffn_gate"), domain=_CONTRIB, alpha=1.0)  # SiLU
        gated = self._op("Mul", gate, self._linear(normal, f"blk.{layer}.ffn_up"))
        return self._linear(self._quantise(gated), f"blk.{layer}.ffn_down")

    def _normalise(self, rows: str, name: str) -> str:
        gains = self._vector(f"{name}.weight")
        return self._op("SimplifiedLayerNormalization", rows, gains, axis=-1, epsilon=self._shape.epsilon)

    def _quantise(self, rows: str) -> _Quantised:
        rotated = self._op("MatMul", self._reshape(rows, -1, ROTATED_TOGETHER), self._rotation)
        rotated = self._op("Reshape", rotated, self._op("Shape", rows))
        across = self._constant([1])
        highest, lowest = self._op("ReduceMax", rotated, across), self._op("ReduceMin", rotated, across)
        largest = self._op("Max", highest, self._op("Neg", lowest), self._constant(np.float32(1e-20)))
        scales = self._op("Div", largest, self._constant(np.float32(_LARGEST_INPUT)))
        listed = self._reshape(scales, -1)
        zero = numpy_helper.from_array(np.array([_INPUT_ZERO], np.uint8))
        zeros = self._op("ConstantOfShape", self._op("Shape", listed), value=zero)
        return _Quantised(self._op("QuantizeLinear", rotated, listed, zeros, axis=0), scales)

    def _linear(self, rows: _Quantised, name: str) -> str:
        tensor = self._tensors[f"{name}.weight"]
        matrix, scales = _quantised_weights(tensor)
        one, zero = self._constant(np.float32(1)), self._constant(np.uint8(_INPUT_ZERO))
        operands = rows.values, self._stored(matrix), one, self._constant(scales), zero
        product = self._op("Mul", self._op("MatMulIntegerToFloat", *operands, domain=_CONTRIB), rows.scales)
        self._done(tensor)
        return self._op("Add", product, self._vector(f"{name}.bias")) if f"{name}.bias" in self._tensors else product

    def _last_row(self, rows: str) -> str:
        return self._op("Gather", rows, self._constant([-1]))

    def _reshape(self, values: str, *sizes: int) -> str:
        return self._op("Reshape", values, self._constant(sizes))

    def _op(self, kind: str, *inputs: str, **attributes: Any) -> str:
        self._nodes.append(helper.make_node(kind, inputs, [output := next(self._names)], **attributes))
        return output

    def _vector(self, name: str) -> str:
        return self._constant(self._tensors[name].read([0])[0])

    def _constant(self, values: Any) -> str:
        self._constants.append(numpy_helper.from_array(np.asarray(values), name := next(self._names)))
        return name

    def _stored(self, matrix: NDArray[np.int8]) -> str:
        self._weights.write(bytes(-self._weights.tell() % _FILE_ALIGNMENT))
        tensor = TensorProto(name=next(self._names), data_type=TensorProto.INT8, dims=matrix.shape)
        tensor.data_location = TensorProto.EXTERNAL
        for key, value in {"location": WEIGHTS_FILE, "offset": self._weights.tell(), "length": matrix.size}.items():
            tensor.external_data.add(key=key, value=str(value))
        self._weights.write(matrix.data)
        self._constants.append(tensor)
        return str(tensor.name)


def _quantised_weights(tensor: Tensor) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """A rotated matrix of inputs by outputs, and each output's scale."""
    inputs, outputs = tensor.columns, tensor.rows
    matrix, scales = np.empty((inputs, outputs), np.int8), np.empty(outputs, np.float32)
    for start in range(0, outputs, _ROWS_AT_ONCE):
        some = slice(start, start + _ROWS_AT_ONCE)
        rotated = (tensor.read(some).reshape(-1, ROTATED_TOGETHER) @ _ROTATION).reshape(-1, inputs)
        scales[some] = np.maximum(np.abs(rotated).max(axis=1), 1e-20) / _LARGEST_WEIGHT
        matrix[:, some] = np.rint(rotated / scales[some, None]).astype(np.int8).T
    return matrix, scales
