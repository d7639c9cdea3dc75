"""Whether two equations say the same thing, and do not just happen to give the same number."""

import random
from fractions import Fraction

from gaokao_qa.solver.expression import Expression, substitute
from gaokao_qa.solver.problem import Problem
from gaokao_qa.solver.values import same_values, solutions


def equivalent(one: Expression, other: Expression, problem: Problem) -> bool:
    """Whether the two keep the same solutions when each of the problem's numbers is moved at random by up to 5%."""
    rng = random.Random(0)
    for _ in range(2):
        moved: dict[object, Fraction] = {v: v * Fraction(10**6 + rng.randint(1, 50_000), 10**6) for v in problem.values}

        def solve(equation: Expression, moved: dict[object, Fraction] = moved) -> list[Fraction]:
            found = solutions(substitute(equation, lambda leaf: moved.get(leaf, leaf)))
            return [Fraction(value) for solution in found for value in solution]

        try:
            if not same_values(solve(one), solve(other), tolerance=1e-9):
                return False
        except ArithmeticError:
            return False
    return True
