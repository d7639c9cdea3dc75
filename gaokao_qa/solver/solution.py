"""What the solver returns."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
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
    parts: tuple["Solution", ...] = ()  # where several things are asked, the solution of each

    @classmethod
    def joining(cls, parts: Sequence["Solution"]) -> "Solution":
        """One solution for several questions, as sure as that all are right. It is declined if one of them is."""
        if len(parts) == 1:
            return parts[0]
        for place, part in enumerate(parts, 1):
            if not part.values:
                return replace(part, reason=f"question {place} of {len(parts)}: {part.reason}")
        values = tuple(value for part in parts for value in part.values)
        equation = "; ".join(str(part.equation) for part in parts)
        least_sure = min(parts, key=lambda part: part.confidence)
        confidence = math.prod(part.confidence for part in parts)
        return cls(least_sure.method, values, equation, confidence, parts=tuple(parts))

    @property
    def answer(self) -> int | float | list[int | float] | None:
        """A plain number, a list for several questions, unknowns or roots, or None."""
        numbers = [int(v) if isinstance(v, Fraction) and v.denominator == 1 else float(v) for v in self.values]
        return numbers if len(numbers) > 1 else numbers[0] if numbers else None

    @property
    def exact(self) -> str | None:
        """The answer without rounding, in the form asked for: `2/3`, `75%`, `12 千克`, `x=3, y=2`."""
        if self.parts:
            return ", ".join(str(part.exact) for part in self.parts)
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
