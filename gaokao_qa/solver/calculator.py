"""Computes a text that is already an expression, an equation or a system."""

import re

from gaokao_qa.errors import InputError
from gaokao_qa.solver.expression import parse, render
from gaokao_qa.solver.problem import Problem
from gaokao_qa.solver.solution import Solution
from gaokao_qa.solver.values import solutions

_WRAPPING = re.compile(r"^(?:解方程组?|计算):?|(?:=|等于)?(?:多少|几)?[?.]?$")


def calculate(problem: Problem) -> Solution | None:
    """The value or every real solution; None if the text is anything but a formula."""
    formula = _WRAPPING.sub("", problem.text)
    try:
        equation = parse(formula.replace(",", ";"))
    except InputError:
        return None
    try:
        values = tuple(value for solution in solutions(equation) for value in solution)
    except ArithmeticError as error:
        return Solution("calculator", reason=str(error))
    return Solution("calculator", values, render(equation, problem.spellings), 1, tree=equation)
