"""What makes an expression unlikely to be a word problem's solution."""

from fractions import Fraction

from gaokao_qa.solver.expression import Expression, Node, evaluate, subtrees
from gaokao_qa.solver.problem import Problem
from gaokao_qa.solver.quantities import Quantity
from gaokao_qa.solver.units import COUNTERS, MEASURES

_RATIO = "ratio"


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
