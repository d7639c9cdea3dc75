"""Weighs the pooled candidates: a conditional logit whose extra choice is that none of them is right.

A logistic model then turns the leader's share into a confidence that also holds for problems unlike the training set.
"""

import json
import math
from fractions import Fraction
from pathlib import Path

import numpy as np

from gaokao_qa.common.probability import softmax
from gaokao_qa.solver.candidates import Candidate
from gaokao_qa.solver.doubt import warning_signs
from gaokao_qa.solver.expression import Value, evaluate, prefix, subtrees, unknowns
from gaokao_qa.solver.problem import Problem
from gaokao_qa.solver.soundness import has_negative_step, unit_checks, units_clash
from gaokao_qa.solver.units import dimension

_SCORE_FLOOR = 1e-4
_CHECKS = ("classifier", "search", "unused", "no operator", "units agree", "units disagree", "unit squared")


def _is_round(value: Value, places: int) -> bool:
    return isinstance(value, Fraction) and (value * 10**places).denominator == 1


def _signals(candidate: Candidate, problem: Problem) -> dict[str, float]:
    values, equation = candidate.values, candidate.equation
    leaves, algebraic = set(prefix(equation)), bool(unknowns(equation))
    whole, short, ending = (all(_is_round(value, places) for value in values) for places in (0, 2, 5))
    fractional = problem.asks_share or any(quantity.kind == "fraction" for quantity in problem.quantities)
    steps = [] if algebraic else [evaluate(node) for node in subtrees(equation)]
    return {
        **{f"log {method}": math.log1p(score / _SCORE_FLOOR) / 4 for method, score in candidate.scores.items()},
        **candidate.scores,
        "whole": whole and not problem.asks_share and not candidate.rounding,
        "short decimal": short,
        "recurring": not ending,
        "recurring without fractions": not ending and not fractional,
        "long fraction": not ending and any(Fraction(value).denominator > 60 for value in values),
        "broken count": not whole and dimension(problem.asked_unit) == "count",
        "share above one": problem.asks_share and max(values) > 1,
        "zero": min(values) == 0,
        "repeats a given": any(value in problem.values for value in values),
        "units clash": units_clash(equation, problem),
        "negative step": not algebraic and has_negative_step(equation),
        "recurring step": not (fractional or candidate.rounding) and not all(_is_round(step, 5) for step in steps),
        "unused": min(sum(value not in leaves for value in problem.values), 3),
        "no operator": len(leaves) == 1,
        "algebraic": algebraic,
        "rounded": bool(candidate.rounding),
        **unit_checks(equation, problem),
    }


def signal_rows(candidates: list[Candidate], problem: Problem) -> list[dict[str, float]]:
    """The signals of each candidate, and last those of "none of them"."""
    none = {"none": 1, "none: quantities": math.log1p(len(problem.values)), "none: length": len(problem.words) / 50}
    return [*(_signals(candidate, problem) for candidate in candidates), none]


def calibration_row(signals: dict[str, float], share: float, problem: Problem) -> dict[str, float]:
    """Signs that the leading candidate is right: its share of the vote, its checks, and the problem's wording."""
    share = min(max(share, _SCORE_FLOOR), 1 - _SCORE_FLOOR)
    checks = {name: signals.get(name, 0) for name in _CHECKS}
    return {"bias": 1, "log odds": math.log(share / (1 - share)), **checks, **warning_signs(problem)}


def _total(row: dict[str, float], weights: dict[str, float]) -> float:
    return sum(weights.get(name, 0) * value for name, value in row.items())


class Hybrid:
    """The probability that each candidate is right."""

    def __init__(self, weights: Path) -> None:
        self._weights: dict[str, float] = json.loads((weights / "hybrid.json").read_text("utf-8"))
        self._calibration: dict[str, float] = json.loads((weights / "calibration.json").read_text("utf-8"))

    def confidences(self, candidates: list[Candidate], problem: Problem) -> list[float]:
        """One probability a candidate; they sum to less than 1."""
        rows = signal_rows(candidates, problem)
        shares = softmax(np.array([_total(row, self._weights) for row in rows]))[:-1]
        if not candidates:
            return []
        best = int(shares.argmax())
        log_odds = _total(calibration_row(rows[best], shares[best], problem), self._calibration)
        confidence = 1 / (1 + math.exp(-log_odds))
        confidences = shares * min(confidence / shares[best], (1 - confidence) / (1 - shares[best] + _SCORE_FLOOR), 1)
        confidences[best] = confidence
        return list(map(float, confidences))
