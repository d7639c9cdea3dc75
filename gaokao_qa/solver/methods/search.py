"""Scored expression-tree search under unit constraints.

One model gives each quantity a form (unused, q, 1-q, 1+q or 1/q), another gives each pair of quantities the
operator where their branches meet. A tree scores the sum of these log-probabilities.
"""

import math
from collections.abc import Iterator
from fractions import Fraction
from heapq import nlargest
from itertools import combinations, islice, product
from pathlib import Path
from typing import NamedTuple

from gaokao_qa.solver.expression import Expression, Node
from gaokao_qa.solver.features import ngrams, pair_features, slot_features
from gaokao_qa.solver.methods.linear import load_models
from gaokao_qa.solver.problem import Problem
from gaokao_qa.solver.soundness import has_negative_step, units_clash
from gaokao_qa.solver.units import conversion

FORMS = ("unused", "q", "-", "+", "/")
JOINS = ("+", "*", "-", "/", "-r", "/r")  # With r, the later quantity is on the left.
MAX_SLOTS, BEAM = 7, 6
_MIRRORED = {"+": "+", "*": "*", "-": "-r", "/": "/r", "-r": "-", "/r": "/"}
_Joins = dict[tuple[int, int], dict[str, float]]


class _Forest(NamedTuple):
    score: float
    trees: tuple[tuple[Expression, tuple[int, ...]], ...]


def form_features(problem: Problem, slot: int) -> list[str]:
    """The features that tell how one quantity is used."""
    kind, count = problem.quantities[slot].kind, len(problem.values)
    wording = (f"{kind}:{word}" for word in problem.words)
    return [*slot_features(problem, slot), *wording, *_asked(problem), f"slot:{slot}:{count}"]


def join_features(problem: Problem, first: int, second: int) -> list[str]:
    """The features that tell which operator joins two quantities."""
    kinds = f"{problem.quantities[first].kind}:{problem.quantities[second].kind}"
    place = f"{first}:{second}:{len(problem.values)}"
    return [
        *(f"{side}:{name}" for side, slot in enumerate((first, second)) for name in slot_features(problem, slot)),
        *pair_features(problem, first, second),
        *(f"{context}:{word}" for context in (kinds, place) for word in problem.words),
        *_asked(problem),
    ]


def _asked(problem: Problem) -> list[str]:
    return [f"asks:{gram}" for gram in ngrams(problem.question)]


class Search:
    """Builds trees bottom-up in a beam. It uses each quantity at most once, and no unknowns."""

    def __init__(self, weights: Path) -> None:
        self._models = load_models(weights / "search.npz")

    def propose(self, problem: Problem) -> dict[Expression, float]:
        """The best trees that never go negative and never add unlike units."""
        slots = range(len(problem.values))
        if len(slots) > MAX_SLOTS:
            return {}
        joins: _Joins = {}
        for first, second in combinations(slots, 2):
            scores = self._models["join"].log_probabilities(join_features(problem, first, second))
            joins[first, second] = scores
            joins[second, first] = {join: scores[_MIRRORED[join]] for join in JOINS}
        beam, finished = self._leaves(problem), dict[Expression, float]()
        while beam:
            finished |= {forest.trees[0][0]: math.exp(forest.score) for forest in beam if len(forest.trees) == 1}
            grown = {frozenset(new.trees): new for forest in beam for new in _grow(forest, joins)}
            ranked = sorted(grown.values(), key=lambda forest: -forest.score)
            beam = list(islice((forest for forest in ranked if _is_sound(forest.trees[-1][0], problem)), BEAM))
        return finished

    def _leaves(self, problem: Problem) -> list[_Forest]:
        beam = [_Forest(0, ())]
        for slot, quantity in enumerate(problem.quantities):
            scores = self._models["form"].log_probabilities(form_features(problem, slot))
            leaves: dict[str, Expression] = {op: Node(op, Fraction(1), quantity.value) for op in FORMS[2:]}
            scale = conversion(quantity.unit, problem.asked_unit)
            scaled = Node("*", quantity.value, scale) if scale > 1 else Node("/", quantity.value, 1 / scale)
            leaves["q"] = quantity.value if scale == 1 else scaled
            options = [(scores[form], ((leaf, (slot,)),)) for form, leaf in leaves.items() if _is_sound(leaf, problem)]
            grown = (
                _Forest(forest.score + score, forest.trees + trees)
                for forest, (score, trees) in product(beam, [*options, (scores["unused"], ())])
            )
            beam = nlargest(BEAM, grown, key=lambda forest: forest.score)
        return beam


def _grow(forest: _Forest, joins: _Joins) -> Iterator[_Forest]:
    for one, other in combinations(forest.trees, 2):
        rest = tuple(tree for tree in forest.trees if tree is not one and tree is not other)
        for join in JOINS:
            left, right = (other, one) if join.endswith("r") else (one, other)
            score = sum(joins[pair][join] for pair in product(one[1], other[1]))
            yield _Forest(forest.score + score, (*rest, (Node(join[0], left[0], right[0]), one[1] + other[1])))


def _is_sound(tree: Expression, problem: Problem) -> bool:
    return not has_negative_step(tree) and not units_clash(tree, problem)
