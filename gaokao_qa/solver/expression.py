"""Expression trees: parsing, exact evaluation and printing. `=` and `;` join them into equations and systems."""

import ast
import math
import operator
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from fractions import Fraction
from typing import NamedTuple, Self, TypeAlias

from gaokao_qa.common.ast_lock import parse_expression
from gaokao_qa.errors import InputError
from gaokao_qa.solver.quantities import clean, extract_quantities

MAX_LENGTH = 300
MAX_EXPONENT = 10
MAX_BITS = 256
OPERATORS = ("+", "-", "*", "/", "^", "=", ";")
UNKNOWNS = ("x", "y")
ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
ROUNDINGS: dict[str, Callable[[Fraction], int]] = {"floor": math.floor, "ceil": math.ceil}
MAX_COUNTED = 50  # things to arrange or choose from
FUNCTIONS = (*ROUNDINGS, "round", "mod", "gcd", "lcm", "perm", "comb")

_OF_WHOLE_NUMBERS: dict[str, Callable[[int, int], int]] = {
    "gcd": math.gcd,
    "lcm": math.lcm,
    "perm": math.perm,
    "comb": math.comb,
}
_PRECEDENCE = {";": 0, "=": 1, "+": 2, "-": 2, "*": 3, "/": 3, "^": 4}
_SYNTAX: dict[type, str] = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "^"}
_LITERAL = re.compile(r"\d+\(\d+/[1-9]\d*\)|\d+(?:\.\d+)?%?")


class Node(NamedTuple):
    """An operator or function and its two operands. `floor` and `ceil` ignore the second."""

    op: str
    left: "Expression"
    right: "Expression"


Leaf: TypeAlias = Fraction | str
Expression: TypeAlias = Node | Leaf


class Irrational(float):
    """A root that is not a fraction. It computes as a float and prints as a surd, or past degree 2 in 12 digits."""

    exact: str

    def __new__(cls, value: float, exact: str) -> Self:
        self = super().__new__(cls, value)
        self.exact = exact
        return self


Value: TypeAlias = Fraction | Irrational


def parse(text: str) -> Expression:
    """Reads `3*(1-20%)`, `mod(26,4)`, `2*x+1=7` or `x+y=5;x-y=1`. The text is parsed, never executed."""
    if len(text) > MAX_LENGTH:
        raise InputError(f"an equation may have at most {MAX_LENGTH} characters")
    source = clean(text).translate(str.maketrans("[]×÷", "()*/")).replace("^", "**")
    try:
        return _join(";", (_join("=", map(_parse_side, part.split("=", 1))) for part in source.split(";", 1)))
    except (SyntaxError, ValueError) as error:
        raise InputError(f"cannot read the equation {text!r}") from error


def _join(op: str, parts: Iterable[Expression]) -> Expression:
    first, *rest = parts
    return Node(op, first, rest[0]) if rest else first


def _parse_side(source: str) -> Expression:
    literals = iter(_LITERAL.findall(source))

    def convert(node: ast.expr) -> Expression:
        match node:
            case ast.BinOp(left, op, right) if type(op) in _SYNTAX:
                return Node(_SYNTAX[type(op)], convert(left), convert(right))
            case ast.UnaryOp(ast.USub(), operand):
                return Node("-", Fraction(0), convert(operand))
            case ast.Call(ast.Name(name), [operand]) if name in ROUNDINGS:
                return Node(name, convert(operand), Fraction(0))
            case ast.Call(ast.Name(name), [left, right]) if name in FUNCTIONS and name not in ROUNDINGS:
                return Node(name, convert(left), convert(right))
            case ast.Name("N"):
                (quantity,) = extract_quantities(next(literals))
                return quantity.value
            case ast.Name(name) if name in UNKNOWNS:
                return name
        raise ValueError(source)

    shape = re.sub(r"(?<=[Nxy)])(?=[xy(])", "*", _LITERAL.sub("N", source))
    if not re.fullmatch(rf"(?:[-+*/(),Nxy]|{'|'.join(FUNCTIONS)})+", shape):
        raise ValueError(source)
    return convert(parse_expression(shape))


def apply(op: str, left: Fraction, right: Fraction) -> Fraction:
    """One exact operation. Raises ArithmeticError where it is undefined or past the bounds."""
    if (op in ("/", "mod") and not right) or (op == "^" and right < 0 and not left):
        raise ZeroDivisionError("it divides by zero")
    if op == "^" and right.denominator == 1 and abs(right) <= MAX_EXPONENT:
        value = left ** int(right)
    elif op in ARITHMETIC:
        value = ARITHMETIC[op](left, right)
    elif op in FUNCTIONS:
        value = _call(op, left, right)
    elif op == "^":
        raise ArithmeticError(f"an exponent must be a whole number from -{MAX_EXPONENT} to {MAX_EXPONENT}")
    else:
        raise ArithmeticError(f"{op} needs an unknown")
    check_size(value.numerator, value.denominator)
    return value


def _call(function: str, left: Fraction, right: Fraction) -> Fraction:
    if function in ROUNDINGS:
        return Fraction(ROUNDINGS[function](left))
    if function == "mod":
        return left % right
    if function == "round":
        scale = apply("^", Fraction(10), right)
        return math.floor(left * scale + Fraction(1, 2)) / scale
    if left % 1 or right % 1 or min(left, right) < 0:
        raise ArithmeticError(f"{function} needs whole numbers")
    if function in ("perm", "comb") and min(left, right) > MAX_COUNTED:
        raise OverflowError(f"{function} counts at most {MAX_COUNTED} things")
    return Fraction(_OF_WHOLE_NUMBERS[function](int(left), int(right)))


def check_size(numerator: int, denominator: int) -> None:
    """Raises OverflowError for a fraction past the bound."""
    if max(numerator.bit_length(), denominator.bit_length()) > MAX_BITS:
        raise OverflowError(f"a number in it has more than {MAX_BITS} bits")


def evaluate(expression: Expression) -> Fraction:
    """The exact value of an expression without unknowns."""
    if isinstance(expression, Node):
        return apply(expression.op, evaluate(expression.left), evaluate(expression.right))
    if isinstance(expression, str):
        raise ArithmeticError(f"{expression} has no value")
    return expression


def prefix(expression: Expression) -> Iterator[Leaf]:
    """Operators and leaves, each operator before its operands."""
    if isinstance(expression, Node):
        yield expression.op
        yield from prefix(expression.left)
        yield from prefix(expression.right)
    else:
        yield expression


def subtrees(expression: Expression) -> Iterator[Node]:
    """Every operator node."""
    if isinstance(expression, Node):
        yield expression
        yield from subtrees(expression.left)
        yield from subtrees(expression.right)


def unknowns(expression: Expression) -> list[str]:
    """The unknowns that an expression holds, in order."""
    symbols = {symbol for symbol in prefix(expression) if isinstance(symbol, str)}
    return [name for name in UNKNOWNS if name in symbols]


def from_prefix(symbols: Iterable[Leaf]) -> Expression:
    """The inverse of `prefix`."""
    stream = iter(symbols)
    head = next(stream)
    return Node(head, from_prefix(stream), from_prefix(stream)) if isinstance(head, str) and head in OPERATORS else head


def substitute(expression: Expression, replace: Callable[[Leaf], Expression]) -> Expression:
    """Replaces every leaf, except plain numbers that are exponents or decimal places."""
    if not isinstance(expression, Node):
        return replace(expression)
    op, left, right = expression
    fixed = op in ("^", "round") and isinstance(right, Fraction)
    return Node(op, substitute(left, replace), right if fixed else substitute(right, replace))


def format_number(value: Fraction) -> str:
    """A decimal where a short one is exact, else `(a/b)`."""
    whole, rest = divmod(abs(value) * 10**8, 10**8)
    if rest.denominator != 1:
        return f"({value})"
    return ("-" if value < 0 else "") + f"{whole}.{int(rest):08d}".rstrip("0").rstrip(".")


def render(expression: Expression, spellings: Mapping[Fraction, str] | None = None) -> str:
    """Infix text that `parse` reads back, with numbers spelled as given."""
    if isinstance(expression, str):
        return expression
    if not isinstance(expression, Node):
        return (spellings or {}).get(expression, format_number(expression))
    op, left, right = expression
    if op in FUNCTIONS:
        operands = [left] if op in ROUNDINGS else [left, right]
        return f"{op}({', '.join(render(operand, spellings) for operand in operands)})"

    def operand(child: Expression, bracket_equal: bool) -> str:
        text = render(child, spellings)
        loose = isinstance(child, Node) and _PRECEDENCE.get(child.op, math.inf) < _PRECEDENCE[op] + bracket_equal
        return f"({text})" if loose or text.startswith("-") else text

    return operand(left, op == "^") + op + operand(right, op in "-/")
