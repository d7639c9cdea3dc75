"""What a rule returns."""

from fractions import Fraction
from typing import NamedTuple

from gaokao_qa.solver.expression import Expression, format_number, parse, render
from gaokao_qa.solver.units import ratio


class Working(NamedTuple):
    """An equation, and the unit of its answer where that is not simply the one asked for."""

    equation: Expression
    unit: str | None = None
    is_signed: bool = False  # negative solutions count too


def formula(template: str, *numbers: Expression, **named: Expression) -> Expression:
    """A template such as `{0}*{1}/2` with its blanks filled."""

    def written(number: Expression) -> str:
        return format_number(number) if isinstance(number, Fraction) else f"({render(number)})"

    return parse(template.format(*map(written, numbers), **{name: written(it) for name, it in named.items()}))


def in_two_units(amount: Expression, large: str, small: str) -> list[Working]:
    """An amount of the small unit, as so many of the large one and a rest."""
    step = ratio(large, small) or Fraction(1)
    return [
        Working(formula("floor({0}/{1})", amount, step), large),
        Working(formula("mod({0}, {1})", amount, step), small),
    ]
