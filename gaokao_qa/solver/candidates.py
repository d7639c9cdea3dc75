"""Pools the methods' equations by the answer that they give."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction

from gaokao_qa.solver.expression import Expression, Node, Value, unknowns
from gaokao_qa.solver.problem import Problem
from gaokao_qa.solver.templates import normalise
from gaokao_qa.solver.units import dimension
from gaokao_qa.solver.values import answers

MAX_SYSTEMS = 6  # SymPy takes milliseconds a system, so only the best few are solved,
MIN_SYSTEM_SCORE = 0.002  # and it is not even imported for a remote chance.
_ROUNDINGS = {"至少|最少": math.ceil, "最多|至多|[装坐]满": math.floor}


@dataclass(frozen=True)
class Candidate:
    """An answer, the best-supported equation for it with any rounding, and each method's score for it."""

    values: tuple[Value, ...]
    equation: Expression
    rounding: str
    scores: dict[str, float]


def pool(proposals: Mapping[str, Mapping[Expression, float]], problem: Problem) -> list[Candidate]:
    """One candidate an answer. Equations that are undefined or give a negative answer are left out."""
    votes: dict[Expression, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for method, proposed in proposals.items():
        for equation, score in proposed.items():
            votes[normalise(equation, problem)][method] += score
    ranked = sorted(votes.items(), key=lambda item: -sum(item[1].values()))
    candidates: dict[tuple[Value, ...], Candidate] = {}
    systems = 0
    for equation, scores in ranked:
        if unknowns(equation) and ((systems := systems + 1) > MAX_SYSTEMS or sum(scores.values()) < MIN_SYSTEM_SCORE):
            continue
        try:
            values, rounding = round_count(answers(equation), equation, problem)
        except ArithmeticError:
            continue
        if min(values) >= 0:
            totals = candidates.setdefault(tuple(sorted(values)), Candidate(values, equation, rounding, {})).scores
            totals |= {method: min(totals.get(method, 0) + score, 1) for method, score in scores.items()}
    return list(candidates.values())


def round_count(values: tuple[Value, ...], equation: Expression, problem: Problem) -> tuple[tuple[Value, ...], str]:
    """The answer, and `ceil` or `floor` if it is a quotient that the question wants rounded, else an empty string.

    Some things come only whole: 25 people in boats of 4 need 7 boats, and fill at most 6.
    """
    is_quotient = isinstance(equation, Node) and equation.op == "/"
    if is_quotient and dimension(problem.asked_unit) == "count" and values[0] > 1 and values[0] % 1:
        for wording, rule in _ROUNDINGS.items():
            if re.search(wording, "".join(problem.question)):
                return (Fraction(rule(values[0])),), rule.__name__
    return values, ""
