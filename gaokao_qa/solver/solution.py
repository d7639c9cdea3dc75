"""What the solver returns."""

from dataclasses import dataclass
from typing import Any

from gaokao_qa.solver.expression import Expression
from gaokao_qa.solver.values import Value, format_value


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
        numbers = [int(value) if value == int(value) else float(value) for value in self.values]
        return numbers if len(numbers) > 1 else numbers[0] if numbers else None

    @property
    def exact(self) -> str | None:
        """The answer without rounding, in the form asked for: `2/3`, `75%`, `12 千克`."""
        return ", ".join(format_value(value, self.unit) for value in self.values) or None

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
