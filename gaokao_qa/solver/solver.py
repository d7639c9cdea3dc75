"""The solver's front door: a formula is calculated, and a word problem goes to the methods."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path

from gaokao_qa.errors import InputError
from gaokao_qa.solver.candidates import Candidate, pool
from gaokao_qa.solver.datasets import Example
from gaokao_qa.solver.expression import parse, render
from gaokao_qa.solver.features import WEIGHTS
from gaokao_qa.solver.hybrid import Hybrid
from gaokao_qa.solver.methods import Method
from gaokao_qa.solver.methods.retrieval import Retrieval
from gaokao_qa.solver.problem import Problem, out_of_scope
from gaokao_qa.solver.solution import Solution
from gaokao_qa.solver.values import solutions

METHODS = ("hybrid", "retrieval", "classifier", "search", "neural")
MIN_CONFIDENCE = 0.15
_WRAPPING = re.compile(r"^(?:解方程组?|计算):?|(?:=|等于)?(?:多少|几)?[?.]?$")


def load_methods(name: str, examples: list[Example], weights: Path) -> dict[str, Method]:
    """One method by name, or for the hybrid all that can run."""
    from gaokao_qa.solver.methods.classifier import Classifier
    from gaokao_qa.solver.methods.neural import Neural
    from gaokao_qa.solver.methods.search import Search

    trained: dict[str, Callable[[Path], Method]] = {"classifier": Classifier, "search": Search, "neural": Neural}
    methods = {key: load(weights) for key, load in trained.items() if name in (key, "hybrid")}
    if name == "retrieval" or (name == "hybrid" and examples):
        methods["retrieval"] = Retrieval(examples)
    return methods


class Solver:
    """Turns Chinese math word problems into equations and exact answers.

    `examples` are solved problems for retrieval. Below `min_confidence` a problem is declined; by default only
    the hybrid does so, as only its confidence is a calibrated probability.
    """

    def __init__(
        self,
        method: str = "hybrid",
        examples: Iterable[Example] = (),
        min_confidence: float | None = None,
        weights: Path = WEIGHTS,
    ) -> None:
        if method not in METHODS:
            raise InputError(f"unknown solver method {method!r}; choose from {', '.join(METHODS)}")
        self.method = method
        self.min_confidence = MIN_CONFIDENCE * (method == "hybrid") if min_confidence is None else min_confidence
        self._methods = load_methods(method, list(examples), weights)
        self._hybrid = Hybrid(weights) if method == "hybrid" else None

    def solve(self, text: str) -> Solution:
        """Solves a word problem, or a bare expression or system. Raises InputError for text past the limits."""
        problem = Problem.read(text)
        if direct := calculate(problem):
            return direct
        if reason := out_of_scope(problem):
            return Solution(self.method, reason=reason)
        if not (ranked := self.rank(problem)):
            return Solution(self.method, reason="no equation fits it")
        if ranked[0].confidence < self.min_confidence:
            return Solution(self.method, confidence=ranked[0].confidence, reason="no equation is likely enough")
        return ranked[0]

    def rank(self, problem: Problem) -> list[Solution]:
        """Every answer found for a problem that has numbers, the most confident first."""
        retrieval = self._methods.get("retrieval")
        if isinstance(retrieval, Retrieval) and (known := pool({"retrieval": retrieval.recall(problem)}, problem)):
            return [_solution("retrieval", known[0], 1, problem)]
        candidates = pool({name: method.propose(problem) for name, method in self._methods.items()}, problem)
        if self._hybrid:
            confidences = self._hybrid.confidences(candidates, problem)
        else:
            confidences = [candidate.scores[self.method] for candidate in candidates]
        found = (_solution(self.method, *pair, problem) for pair in zip(candidates, confidences, strict=True))
        return sorted(found, key=lambda solution: -solution.confidence)


def _solution(method: str, candidate: Candidate, confidence: float, problem: Problem) -> Solution:
    equation = render(candidate.equation, problem.spellings)
    if candidate.rounding:
        equation = f"{candidate.rounding}({equation})"
    return Solution(method, candidate.values, equation, confidence, problem.answer_unit, tree=candidate.equation)


def calculate(problem: Problem) -> Solution | None:
    """The value or every real solution; None if the text is anything but a formula."""
    formula = _WRAPPING.sub("", problem.text)
    try:
        equation = parse(formula.replace(",", ";"))
    except InputError:
        return None
    try:
        values = tuple(value for solution in solutions(equation) for value in solution)
    except ArithmeticError as error:
        return Solution("calculator", reason=str(error))
    return Solution("calculator", values, render(equation, problem.spellings), 1, tree=equation)
