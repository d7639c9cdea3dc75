"""Pools the methods' equations by the answer that they give."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction

from gaokao_qa.solver.expression import ROUNDINGS, Expression, Node, Value, unknowns
from gaokao_qa.solver.problem import Problem
from gaokao_qa.solver.templates import normalise
from gaokao_qa.solver.units import dimension
from gaokao_qa.solver.values import answers

MAX_SYSTEMS = 6  # SymPy takes milliseconds a system, so only the best few are solved,
MIN_SYSTEM_SCORE = 0.002  # and it is not even imported for a remote chance.
_ROUNDED_BY = {"至少|最少": "ceil", "最多|至多|[装坐住]满": "floor", "需|要|才|完|准备": "ceil", "可|能|够": "floor"}
_OTHER_COUNTER = re.compile("(?:多少|几)[盏趟串罐笼卷扇枝轮批壶缸锅摞]")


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
    if is_quotient and values[0] > 1 and values[0] % 1 and (rounding := rounding_asked(problem)):
        return (Fraction(ROUNDINGS[rounding](Fraction(values[0]))),), rounding
    return values, ""


def rounding_asked(problem: Problem) -> str:
    """`ceil` or `floor` if the question counts whole things and says which way to round, else an empty string."""
    question = "".join(problem.question)
    if not counts_things(problem) or "平均" in question:
        return ""
    return next((rounding for wording, rounding in _ROUNDED_BY.items() if re.search(wording, question)), "")


def counts_things(problem: Problem) -> bool:
    """Whether the answer is a number of whole things."""
    return dimension(problem.asked_unit) == "count" or bool(_OTHER_COUNTER.search("".join(problem.question)))
