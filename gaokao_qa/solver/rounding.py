"""Counts of things that come only whole: 25 people in boats of 4 need 7 boats, and fill at most 6."""

import math
import re
from fractions import Fraction

from gaokao_qa.solver.expression import Expression, Node
from gaokao_qa.solver.problem import Problem
from gaokao_qa.solver.units import dimension
from gaokao_qa.solver.values import Value

_RULES = {"至少|最少": math.ceil, "最多|至多|[装坐]满": math.floor}


def round_count(values: tuple[Value, ...], equation: Expression, problem: Problem) -> tuple[tuple[Value, ...], str]:
    """The answer, and `ceil` or `floor` if it is a quotient that the question wants rounded, else an empty string."""
    is_quotient = isinstance(equation, Node) and equation.op == "/"
    if is_quotient and dimension(problem.asked_unit) == "count" and values[0] > 1 and values[0] % 1:
        for wording, rule in _RULES.items():
            if re.search(wording, "".join(problem.question)):
                return (Fraction(rule(values[0])),), rule.__name__
    return values, ""
