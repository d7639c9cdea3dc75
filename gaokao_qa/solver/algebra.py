"""Solves equations and systems exactly with SymPy's polynomial arithmetic."""

from fractions import Fraction
from typing import Any

from sympy import QQ, Poly, ring, solve_poly_system
from sympy.polys.solvers import solve_lin_sys

from gaokao_qa.solver.expression import Expression, Node, check_size, evaluate, unknowns
from gaokao_qa.solver.values import Irrational, Value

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
    symbols = [_UNKNOWNS[name].as_expr() for name in names]
    solutions = [
        {name: _value(root) for name, root in zip(names, found, strict=True)}
        for found in _solve(polynomials, names, symbols)
        if all(root.is_real for root in found)
        and all(d.as_expr().subs(zip(symbols, found, strict=True)).expand() != 0 for d in divisors)
    ]
    return sorted(solutions, key=lambda solution: list(solution.values()))


def _solve(polynomials: list[Any], names: list[str], symbols: list[Any]) -> list[tuple[Any, ...]]:
    if not all(polynomials):
        raise ArithmeticError("it has infinitely many solutions")
    if all(polynomial.is_linear for polynomial in polynomials):
        solved = solve_lin_sys(polynomials, _RING)
        if solved is not None and len(solved) < len(names):
            raise ArithmeticError("it has infinitely many solutions")
        return [tuple(_RING(solved[_UNKNOWNS[name]]).as_expr() for name in names)] if solved else []
    if len(names) == 1:
        return [(root,) for root in set(Poly(polynomials[0].as_expr(), *symbols).real_roots())]
    if _degree(polynomials[0]) * _degree(polynomials[1]) > 2:
        raise ArithmeticError("a system may have one quadratic equation at most")
    try:
        return list(solve_poly_system([polynomial.as_expr() for polynomial in polynomials], *symbols) or [])
    except NotImplementedError:
        raise ArithmeticError("it has infinitely many solutions") from None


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
        top, bottom = a * c if op in "*/" else a * d + b * c if op == "+" else a * d - b * c, b * d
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
    return Fraction(int(root.p), int(root.q)) if root.is_Rational else Irrational(float(root), str(root))
