"""What the solver returns."""

from dataclasses import dataclass
from fractions import Fraction
from itertools import cycle
from typing import Any

from gaokao_qa.solver.expression import Expression, Value, unknowns
from gaokao_qa.solver.values import format_value


@dataclass(frozen=True)
class Solution:
    """An equation and its exact answer, or with no `values`, the `reason` why the problem was declined."""

    method: str
    values: tuple[Value, ...] = ()
    equation: str | None = None
    confidence: float = 0.0
    unit: str = ""
    reason: str | None = None
    tree: Expression | None = None

    @property
    def answer(self) -> int | float | list[int | float] | None:
        """A plain number, a list for several unknowns or roots, or None."""
        numbers = [int(v) if isinstance(v, Fraction) and v.denominator == 1 else float(v) for v in self.values]
        return numbers if len(numbers) > 1 else numbers[0] if numbers else None

    @property
    def exact(self) -> str | None:
        """The answer without rounding, in the form asked for: `2/3`, `75%`, `12 千克`, `x=3, y=2`."""
        texts = [format_value(value, self.unit) for value in self.values]
        if self.tree is None or not (names := unknowns(self.tree)):
            return ", ".join(texts) or None
        named = [f"{name}={text}" for name, text in zip(cycle(names), texts)]
        return " or ".join(", ".join(named[at : at + len(names)]) for at in range(0, len(named), len(names)))

    def to_json(self) -> dict[str, Any]:
        """The fields that `solve --json` prints."""
        return {
            "answer": self.answer,
            "equation": self.equation,
            "exact": self.exact,
            "confidence": round(self.confidence, 4),
            "method": self.method,
            "reason": self.reason,
        }
