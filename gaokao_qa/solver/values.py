"""Exact answers: how they are computed from an equation, compared and written."""

from collections.abc import Sequence
from fractions import Fraction

from gaokao_qa.solver.expression import (
    Expression,
    Irrational,
    Node,
    Value,
    evaluate,
    format_number,
    substitute,
    subtrees,
    unknowns,
)

TOLERANCE = 1e-4


def solutions(equation: Expression) -> list[tuple[Value, ...]]:
    """The value of an expression, or each real solution of a system. Raises ArithmeticError where there is none."""
    if not unknowns(equation):
        return [(evaluate(equation),)]
    from gaokao_qa.solver.algebra import roots

    if not (found := roots(equation)):
        raise ArithmeticError("it has no real solution")
    return [tuple(solution.values()) for solution in found]


def answers(equation: Expression) -> tuple[Value, ...]:
    """A word problem's answer: of several solutions, those with the fewest negative unknowns, then negative factors."""
    found = solutions(equation)
    if len(found) > 1:
        faults = [(sum(value <= 0 for value in solution), _negative_factors(equation, solution)) for solution in found]
        found = [solution for solution, fault in zip(found, faults, strict=True) if fault == min(faults)]
    return tuple(value for solution in found for value in solution)


def _negative_factors(equation: Expression, solution: tuple[Value, ...]) -> int:
    known = {name: Fraction(value) for name, value in zip(unknowns(equation), solution, strict=True)}
    filled = substitute(equation, lambda leaf: known[leaf] if isinstance(leaf, str) else leaf)
    factors = (side for node in subtrees(filled) if node.op in "*/^" for side in (node.left, node.right))
    return sum(evaluate(factor) < 0 for factor in factors if isinstance(factor, Node))


def same_values(one: Sequence[Value], other: Sequence[Value], tolerance: float = TOLERANCE) -> bool:
    """Whether two answers hold the same numbers, in any order."""
    pairs = zip(sorted(one), sorted(other), strict=False)
    return len(one) == len(other) > 0 and all(abs(Fraction(a) - Fraction(b)) <= tolerance for a, b in pairs)


def format_value(value: Value, unit: str = "") -> str:
    """`12 千克`, `0.75`, `2/3` or `sqrt(2)`. The unit % gives a percentage and / a fraction, where those are exact."""
    if isinstance(value, Irrational):
        text = value.exact
    elif unit == "%" and "/" not in (percent := format_number(value * 100)):
        return f"{percent}%"
    else:
        text = str(value) if unit == "/" else format_number(value).strip("()")
    return text if unit in ("", "%", "/") else f"{text} {unit}"
