"""The neural model's view of a problem and of a growing tree, shared by training and inference."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gaokao_qa.solver.expression import OPERATORS, UNKNOWNS, Leaf
from gaokao_qa.solver.features import Array, Vocabulary, token_features
from gaokao_qa.solver.problem import Problem
from gaokao_qa.solver.templates import CONSTANTS

SYMBOLS: tuple[Leaf, ...] = (*OPERATORS, *UNKNOWNS, *CONSTANTS)
FEATURES_PER_TOKEN = 7
HEADS = 4
MAX_STEPS = 35
ROLES = 1 + 2 * len(OPERATORS)


class Hole(NamedTuple):
    """A place in the tree still to be filled: the step that wrote its parent, and which operand of what it is."""

    parent: int
    role: int


ROOT: tuple[Hole, ...] = (Hole(0, 0),)


def advance(holes: tuple[Hole, ...], symbol: Leaf, step: int) -> tuple[Hole, ...]:
    """The holes left after writing `symbol` into the first."""
    if symbol not in OPERATORS:
        return holes[1:]
    role = 1 + 2 * SYMBOLS.index(symbol)
    return (Hole(step, role), Hole(step, role + 1), *holes[1:])


def encode(problem: Problem, vocabulary: Vocabulary) -> tuple[Array, Array]:
    """Feature ids (token, feature), and group ids (token, 2): tokens in a group share a word, or a clause."""
    rows = [vocabulary.ids(row) for row in token_features(problem)]
    ids = np.array([row + [0] * (FEATURES_PER_TOKEN - len(row)) for row in rows])
    return ids, np.array([[problem.words.index(word) for word in problem.words], problem.clauses]).T


def choices(symbols: Sequence[Leaf], problem: Problem) -> Array:
    """For each symbol, which outputs stand for it. The outputs are SYMBOLS, then the slots."""
    return np.array([[symbol == output for output in (*SYMBOLS, *problem.values)] for symbol in symbols], np.float32)
