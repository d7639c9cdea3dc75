"""The four families of solver. Each proposes equations for a problem, with a score from 0 to 1."""

from typing import Protocol

from gaokao_qa.solver.expression import Expression
from gaokao_qa.solver.problem import Problem


class Method(Protocol):
    """One way to get from a problem to equations."""

    def propose(self, problem: Problem) -> dict[Expression, float]:
        """Equations in the problem's own numbers, each with its score."""
