"""What makes an expression unlikely to be a word problem's solution."""

import re
from collections import Counter
from fractions import Fraction

from gaokao_qa.solver.expression import Expression, Node, evaluate, subtrees
from gaokao_qa.solver.problem import Problem
from gaokao_qa.solver.quantities import Quantity
from gaokao_qa.solver.units import COUNTERS, MEASURES, UNIT, dimension

_RATIO = "ratio"
_PER = re.compile(f"(?:每|(?<![第这])一)个?({UNIT})")
_LENGTHS = {"length": 1, "area": 2, "volume": 3}
Powers = Counter[str]  # of each base unit, as in {"length": 1, "time": -1}


def has_negative_step(expression: Expression) -> bool:
    """Whether an expression without unknowns is undefined, or goes below zero on the way."""
    try:
        return any(evaluate(node) < 0 for node in subtrees(expression))
    except ArithmeticError:
        return True


def units_clash(expression: Expression, problem: Problem) -> bool:
    """Whether it adds or subtracts unlike things, such as metres and yuan, or metres and centimetres."""
    sums = (node for node in subtrees(expression) if node.op in "+-")
    return any(len({_dimension(node.left, problem), _dimension(node.right, problem)} - {None}) > 1 for node in sums)


def unit_checks(expression: Expression, problem: Problem) -> dict[str, bool]:
    """How the unit that an expression works out to compares with the one asked for."""
    asked = _powers(problem.asked_unit, "".join(problem.question))
    found = _powers_of(expression, problem)
    if found is None:
        return {}
    differing = {name for name in {*found, *asked} if found[name] != asked[name]}
    return {
        "units agree": bool(problem.asked_unit) and not differing,
        "units disagree": bool(problem.asked_unit) and bool(differing - COUNTERS),
        "unit squared": any(abs(power) > 1 for name, power in found.items() if name != "length"),
    }


def _powers(unit: str, clause: str) -> Powers:
    """Those of a unit, divided by the unit after 每 in its clause."""
    powers: Powers = Counter()
    rate = _PER.search(clause)
    per = rate[1] if rate and (rate[0][0] == "每" or rate[1] != unit) else ""
    for name, sign in ((unit, 1), (per, -1)):
        if (kind := dimension(name)) in _LENGTHS:
            powers["length"] += sign * _LENGTHS[kind]
        elif name not in ("", "倍"):
            powers[{"名": "人", "位": "人"}.get(name, name) if kind == "count" else kind] += sign
    return powers


def _powers_of(expression: Expression, problem: Problem) -> Powers | None:
    """None where an unknown or a number without a unit hides them."""
    if isinstance(expression, str):
        return None
    if not isinstance(expression, Node):
        if expression not in problem.values or expression == 1:
            return Counter()
        slot = problem.values.index(expression)
        quantity, clause = problem.quantities[slot], problem.clause_words(problem.positions[slot])
        if not quantity.unit:
            return Counter() if quantity.kind in ("fraction", "percent") else None
        return _powers(quantity.unit, "".join(clause))
    left, right = _powers_of(expression.left, problem), _powers_of(expression.right, problem)
    if left is None or right is None:
        return None
    if expression.op == "^" and isinstance(expression.right, Fraction):
        return Counter({name: power * int(expression.right) for name, power in left.items()})
    if expression.op in "*/":
        sign = 1 if expression.op == "*" else -1
        return Counter({name: left[name] + sign * right[name] for name in {*left, *right}})
    return left if any(left.values()) else right


def _dimension(expression: Expression, problem: Problem) -> str | None:
    """What an expression measures and on which scale, or None where the text does not say."""
    if not isinstance(expression, Node):
        found = {_measure(q) for q in problem.quantities if q.value == expression and expression != Fraction(1)}
        return found.pop() if len(found) == 1 else None
    left, right = _dimension(expression.left, problem), _dimension(expression.right, problem)
    if expression.op in "+-":
        return left or right
    if expression.op in "*/" and right == _RATIO:
        return left
    return right if expression.op == "*" and left == _RATIO else None


def _measure(quantity: Quantity) -> str | None:
    if quantity.unit == "倍" or (not quantity.unit and quantity.kind == "percent"):
        return _RATIO
    if quantity.unit in MEASURES:
        return "{} of {}".format(*MEASURES[quantity.unit])
    return "count" if quantity.unit in COUNTERS else None
