"""Solves equations and systems exactly with SymPy's polynomial arithmetic."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from sympy import QQ, Poly, ring, sqrt

from gaokao_qa.solver.expression import ARITHMETIC, Expression, Irrational, Node, Value, check_size, evaluate, unknowns

MAX_DEGREE = 4
_RING, *_GENERATORS = ring("x,y", QQ)
_UNKNOWNS = dict(zip("xy", _GENERATORS, strict=True))


def roots(system: Expression) -> list[dict[str, Value]]:
    """Every real solution, in rising order. Raises ArithmeticError for infinitely many, or past the bounds."""
    names = unknowns(system)
    equations = [system.left, system.right] if isinstance(system, Node) and system.op == ";" else [system]
    if len(equations) != len(names):
        raise ArithmeticError("it needs as many equations as unknowns")
    divisors: list[Any] = []
    polynomials = []
    for equation in equations:
        if not isinstance(equation, Node) or equation.op != "=":
            raise ArithmeticError("an expression with an unknown needs an equals sign")
        polynomials.append(_ratio(Node("-", equation.left, equation.right), divisors)[0])
    free, known = _UNKNOWNS[names[0]], {name: _UNKNOWNS[name] for name in names}
    if len(names) == 2:
        linear, other = sorted(polynomials, key=_degree)
        if _degree(linear) > 1:
            raise ArithmeticError("one equation of a system must be linear")
        if linear.is_ground:
            raise ArithmeticError("one equation of the system does not depend on its unknowns")
        bound, free = _GENERATORS if linear.coeff(_GENERATORS[0]) else _GENERATORS[::-1]
        known[str(bound)] = bound - linear / linear.coeff(bound)
        polynomials[0], *divisors = (part.compose(bound, known[str(bound)]) for part in (other, *divisors))
    symbol = free.as_expr()
    found = _real_roots(*(Poly(part.as_expr(), symbol, domain=QQ) for part in (polynomials[0], *divisors)))
    solutions = [{name: _value(known[name].as_expr().subs(symbol, root)) for name in names} for root in found]
    return sorted(solutions, key=lambda solution: list(solution.values()))


def _real_roots(polynomial: Any, *divisors: Any) -> Iterator[Any]:
    """The roots at which no divisor is zero. SymPy's own `real_roots` may factor a huge coefficient for hours."""
    if polynomial.is_zero:
        raise ArithmeticError("it has infinitely many solutions")
    for factor, _ in polynomial.factor_list()[1]:
        if any(divisor.rem(factor).is_zero for divisor in divisors):
            continue
        match factor.all_coeffs():
            case [a, b]:
                yield -b / a
            case [a, b, c]:
                yield from ((sign * sqrt(b * b - 4 * a * c) - b) / (2 * a) for sign in (-1, 1) if b * b > 4 * a * c)
            case _:
                yield from (low.evalf(12) for (low, _), _ in factor.intervals(eps=QQ(1, 10**20)))


def _ratio(expression: Expression, divisors: list[Any]) -> tuple[Any, Any]:
    """An expression as numerator and denominator. Whatever it divides by is added to `divisors`."""
    if not unknowns(expression):
        value = evaluate(expression)
        return _RING(QQ(value.numerator, value.denominator)), _RING.one
    if not isinstance(expression, Node):
        return _UNKNOWNS[str(expression)], _RING.one
    op, (a, b) = expression.op, _ratio(expression.left, divisors)
    if op == "^":
        power = evaluate(expression.right)
        if power not in range(1, MAX_DEGREE + 1):
            raise ArithmeticError(f"an unknown may only be raised to a whole power from 1 to {MAX_DEGREE}")
        top, bottom = a ** int(power), b ** int(power)
    elif op in "+-*/":
        c, d = _ratio(expression.right, divisors)
        if op == "/":
            if not c:
                raise ZeroDivisionError("it divides by zero")
            divisors += [] if c.is_ground else [c]
            c, d = d, c
        top = a * c if op in "*/" else ARITHMETIC[op](a * d, b * c)
        bottom = b * d
    else:
        raise ArithmeticError(f"{op} is out of place")
    if max(_degree(top), _degree(bottom)) > MAX_DEGREE:
        raise ArithmeticError(f"its degree is above {MAX_DEGREE}")
    for coefficient in (*top.coeffs(), *bottom.coeffs()):
        check_size(coefficient.numerator, coefficient.denominator)
    return top, bottom


def _degree(polynomial: Any) -> int:
    return int(max(map(sum, polynomial.monoms()), default=0))


def _value(root: Any) -> Value:
    return Fraction(int(root.p), int(root.q)) if root.is_Rational else Irrational(float(root), str(root.expand()))
