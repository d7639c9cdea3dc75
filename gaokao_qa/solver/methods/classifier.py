"""Statistical template classification: one logistic model for each number of quantities."""

import math
from heapq import nlargest
from itertools import combinations
from pathlib import Path

from gaokao_qa.solver.expression import Expression
from gaokao_qa.solver.features import pair_features, slot_features, wording_features
from gaokao_qa.solver.methods.linear import load_models
from gaokao_qa.solver.problem import Problem
from gaokao_qa.solver.templates import fill_all

MAX_SLOTS = 6
PROPOSALS = 6


def model_name(problem: Problem) -> str:
    """The model that a problem belongs to."""
    return str(min(len(problem.values), MAX_SLOTS))


def template_features(problem: Problem) -> list[str]:
    """The wording, and the features of each slot and pair of slots under their numbers."""
    slots = range(min(len(problem.values), MAX_SLOTS))
    return [
        *wording_features(problem),
        *(f"{slot}:{name}" for slot in slots for name in slot_features(problem, slot)),
        *(f"{pair}:{name}" for pair in combinations(slots, 2) for name in pair_features(problem, *pair)),
    ]


class Classifier:
    """Chooses among the templates that recur in the training set."""

    def __init__(self, weights: Path) -> None:
        self._models = load_models(weights / "classifier.npz")

    def propose(self, problem: Problem) -> dict[Expression, float]:
        """The most probable templates, filled."""
        scores = self._models[model_name(problem)].log_probabilities(template_features(problem))
        best = nlargest(PROPOSALS, scores, key=scores.__getitem__)
        return fill_all({template: math.exp(scores[template]) for template in best}, problem)
