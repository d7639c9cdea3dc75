"""The tree decoder's forward pass in NumPy. eval/solver/network.py is the same network in PyTorch, for training."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from gaokao_qa.common.probability import softmax
from gaokao_qa.solver.features import Array, Vocabulary, log_softmax
from gaokao_qa.solver.methods.encoding import HEADS, SYMBOLS, encode
from gaokao_qa.solver.problem import Problem


class Memory(NamedTuple):
    """An encoded problem: a vector a token, a vector an output, and their summary."""

    tokens: Array
    outputs: Array
    goal: Array


class State(NamedTuple):
    """The decoder's state, one row a hypothesis. `contexts` keeps what each earlier step attended to."""

    first: Array
    second: Array
    contexts: Array
    used: Array


class Network:
    """Encodes a problem, then scores the next symbol of many partial trees at once."""

    def __init__(self, weights: dict[str, Array]) -> None:
        self._vocabulary = Vocabulary(weights["vocabulary"])
        self._weights = weights

    def start(self, problem: Problem) -> tuple[Memory, State]:
        """The encoded problem and the state before the first symbol."""
        ids, groups = encode(problem, self._vocabulary)
        states = _norm(self._bidirectional("lower", _norm(self._weights["embedding.weight"][ids].sum(1))))
        query, key, value = self._linear("qkv", states).reshape(len(states), 3, HEADS, -1).transpose(1, 2, 0, 3)
        related = (groups[:, None] == groups[None]).astype(np.float32) @ self._weights["relations"]
        attention = softmax(query @ key.mT / key.shape[-1] ** 0.5 + related.transpose(2, 0, 1))
        states = states + self._linear("mix", np.hstack(list(attention @ value)))
        tokens = _norm(states + _norm(self._bidirectional("upper", states)))
        outputs = np.vstack([self._weights["symbols"], self._linear("slot", tokens[problem.positions])])
        width = tokens.shape[1]
        shapes = (1, 2, width), (1, 2, width), (1, 0, width), (1, len(outputs))
        state = State(*(np.zeros(shape, np.float32) for shape in shapes))
        return Memory(tokens, outputs, self._linear("goal", tokens.mean(0))), state

    def step(self, memory: Memory, state: State, previous: Array, holes: Array) -> tuple[Array, State]:
        """Log-probabilities of each output, given the outputs just written and the (parent, role) to fill."""

        def attend(name: str, states: Array) -> Array:
            scores = self._linear(name, states) @ memory.tokens.T / states.shape[1] ** 0.5
            return np.asarray(softmax(scores) @ memory.tokens)

        written = previous / previous.sum(1, keepdims=True).clip(1) @ memory.outputs
        first = self._advance("first", written + self._weights["roles"][holes[:, 1]] + memory.goal, state.first)
        states = _norm(first[:, 0])
        context = attend("first_query", states)
        contexts = np.concatenate([state.contexts, context[:, None]], 1)
        parents = contexts[np.arange(len(holes)), holes[:, 0]]
        states = states + self._linear("merge", np.hstack([states, context, parents]))
        second = self._advance("second", _norm(states), state.second)
        states = _norm(states + _norm(second[:, 0]))
        hidden = self._linear("hidden", np.hstack([states, attend("second_query", states)])).clip(0)
        query, reuse, fresh = np.split(self._linear("output", hidden), [-2, -1], 1)
        used = np.maximum(state.used, previous)
        scores = query @ memory.outputs.T / query.shape[1] ** 0.5
        scores[:, len(SYMBOLS) :] += np.where(used, reuse, fresh)[:, len(SYMBOLS) :]
        return log_softmax(scores), State(first, second, contexts, used)

    def _linear(self, name: str, inputs: Array) -> Array:
        return np.asarray(inputs @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"])

    def _gates(self, name: str, source: str, inputs: Array, suffix: str = "") -> Array:
        weight, bias = (self._weights[f"{name}.{kind}_{source}_l0{suffix}"] for kind in ("weight", "bias"))
        return np.asarray(inputs @ weight.T + bias)

    def _advance(self, name: str, inputs: Array, state: Array) -> Array:
        gates = self._gates(name, "ih", inputs) + self._gates(name, "hh", state[:, 0])
        return np.stack(_lstm_cell(gates, state[:, 1]), 1)

    def _bidirectional(self, name: str, inputs: Array) -> Array:
        def run(suffix: str, sequence: Array) -> Array:
            projected = self._gates(name, "ih", sequence, suffix)
            hidden = cell = np.zeros(projected.shape[1] // 4, np.float32)
            weight, bias = (self._weights[f"{name}.{kind}_hh_l0{suffix}"] for kind in ("weight", "bias"))
            outputs = []
            for gates in projected:
                hidden, cell = _lstm_cell(gates + (weight @ hidden + bias), cell)
                outputs.append(hidden)
            return np.array(outputs)

        return np.hstack([run("", inputs), run("_reverse", inputs[::-1])[::-1]])


def _lstm_cell(gates: Array, cell: Array) -> tuple[Array, Array]:
    admit, keep, new, emit = gates.reshape(*cell.shape[:-1], 4, -1).swapaxes(0, -2)
    cell = expit(keep) * cell + expit(admit) * np.tanh(new)
    return expit(emit) * np.tanh(cell), cell


def _norm(states: Array) -> Array:
    width = states.shape[-1]
    centred = states - states.sum(-1, keepdims=True) / width
    return np.asarray(centred / np.sqrt((centred * centred).sum(-1, keepdims=True) / width + 1e-5))
