"""Pools the methods' equations by the answer that they give."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from gaokao_qa.solver.expression import Expression, unknowns
from gaokao_qa.solver.problem import Problem
from gaokao_qa.solver.rounding import round_count
from gaokao_qa.solver.templates import normalise
from gaokao_qa.solver.values import Value, answers

MAX_SYSTEMS = 6  # SymPy takes milliseconds a system, so only the best few are solved,
MIN_SYSTEM_SCORE = 0.002  # and it is not even imported for a remote chance.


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
