"""The solver's front door: a formula is calculated, and a word problem goes to the methods."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

from gaokao_qa.errors import InputError
from gaokao_qa.solver.asking import questions, unanswerable
from gaokao_qa.solver.candidates import Candidate, counts_things, pool
from gaokao_qa.solver.datasets import Example
from gaokao_qa.solver.expression import UNKNOWNS, Node, evaluate, parse, render, substitute, unknowns
from gaokao_qa.solver.features import WEIGHTS
from gaokao_qa.solver.hybrid import Hybrid
from gaokao_qa.solver.methods import Method
from gaokao_qa.solver.methods.retrieval import Retrieval
from gaokao_qa.solver.problem import Problem, out_of_scope
from gaokao_qa.solver.restating import Restated, restate, scaled
from gaokao_qa.solver.rules import by_rule
from gaokao_qa.solver.solution import Solution
from gaokao_qa.solver.values import answers, solutions

METHODS = ("hybrid", "retrieval", "classifier", "search", "neural")
MIN_CONFIDENCE = 0.05
RULE_CONFIDENCE = 0.95  # A rule's arithmetic is exact, but it can mistake the wording.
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
        parts = questions(problem) if self._hybrid else [problem]
        if len(parts) > 1 and (whole := self._known(problem, restate(problem))) and len(whole.values) == len(parts):
            return whole
        found = [self.rank(part, 1)[0] for part in parts]
        solution = Solution.joining(_with_remainder(found, parts) if len(parts) == 2 else found)
        if solution.values and solution.confidence < self.min_confidence:
            return Solution(self.method, confidence=solution.confidence, reason="no equation is likely enough")
        return solution

    def rank(self, problem: Problem, limit: int | None = None) -> list[Solution]:
        """The answers found for one question, the most confident first; or one solution that declines it."""
        restated = restate(problem) if self._hybrid else Restated(problem)
        if known := self._known(problem, restated):
            return [known]
        plain = restated.problem
        if reason := out_of_scope(plain) or (unanswerable(plain) if self._hybrid else None):
            return [Solution(self.method, reason=reason)]
        candidates = self.candidates(plain)
        if self._hybrid:
            confidences = self._hybrid.confidences(candidates, plain)
        else:
            confidences = [candidate.scores[self.method] for candidate in candidates]
        ranked = sorted(zip(candidates, confidences, strict=True), key=lambda pair: -pair[1])
        found = [_solution(self.method, *pair, problem, restated) for pair in ranked[:limit]]
        return found or [Solution(self.method, reason="no equation fits it")]

    def candidates(self, problem: Problem) -> list[Candidate]:
        """The answers that the methods propose."""
        return pool({name: method.propose(problem) for name, method in self._methods.items()}, problem)

    def _known(self, problem: Problem, restated: Restated) -> Solution | None:
        """The solution of a solved problem with new numbers, or that of a rule."""
        retrieval = self._methods.get("retrieval")
        if isinstance(retrieval, Retrieval) and (known := pool({"retrieval": retrieval.recall(problem)}, problem)):
            return _solution("retrieval", known[0], 1, problem, Restated(problem))
        return solve_by_rule(problem, restated) if self._hybrid else None


def solve_by_rule(problem: Problem, restated: Restated) -> Solution | None:
    """None if no rule applies. A rule that gives a negative or undefined answer declines the problem."""
    parts = []
    try:
        for equation, unit, is_signed in by_rule(restated.problem):
            values = tuple(root for (root,) in solutions(equation)) if is_signed else answers(equation)
            if min(values) < 0 and not is_signed:
                return Solution("rule", reason="its numbers contradict each other")
            part = _solution("rule", Candidate(values, equation, "", {}), RULE_CONFIDENCE, problem, restated)
            parts.append(part if unit is None else replace(part, unit=unit))
    except (ArithmeticError, InputError) as error:
        return Solution("rule", reason=str(error))
    return replace(Solution.joining(parts), confidence=RULE_CONFIDENCE) if parts else None


def _solution(method: str, candidate: Candidate, confidence: float, problem: Problem, restated: Restated) -> Solution:
    """A candidate for the restated problem, in the terms of the problem as written."""
    tree, values = restated.traced(candidate.equation), candidate.values
    shown = Node(candidate.rounding, tree, Fraction(0)) if candidate.rounding else tree
    if not unknowns(tree):
        tree, shown = scaled(tree, restated.factor), restated.finished(shown)
    elif restated.factor != 1:
        tree = shown = substitute(tree, lambda leaf: scaled(leaf, 1 / restated.factor) if leaf in UNKNOWNS else leaf)
    if restated.factor != 1 or restated.places is not None:
        values = tuple(evaluate(restated.finished(Fraction(value))) for value in values)
    return Solution(method, values, render(shown, problem.spellings), confidence, problem.answer_unit, tree=tree)


def _with_remainder(found: list[Solution], parts: list[Problem]) -> list[Solution]:
    """After a division, a question about what is left over asks for its remainder."""
    first, tree = found[0], found[0].tree
    if not isinstance(tree, Node) or tree.op != "/" or not re.search("[剩余]", "".join(parts[1].question)):
        return found
    if not evaluate(tree) % 1 or not counts_things(parts[0]):
        return found

    def part(equation: Node, unit: str, confidence: float) -> Solution:
        return Solution(first.method, (evaluate(equation),), render(equation), confidence, unit, tree=equation)

    quotient, remainder = Node("floor", tree, Fraction(0)), Node("mod", tree.left, tree.right)
    return [part(quotient, first.unit, first.confidence), part(remainder, parts[1].answer_unit, RULE_CONFIDENCE)]


def calculate(problem: Problem) -> Solution | None:
    """The value or every real solution; None if the text is anything but a formula."""
    formula = _WRAPPING.sub("", problem.text)
    try:
        equation = parse(formula.replace(",", ";") if "=" in formula else formula)
    except InputError:
        return None
    try:
        values = tuple(value for solution in solutions(equation) for value in solution)
    except ArithmeticError as error:
        return Solution("calculator", reason=str(error))
    return Solution("calculator", values, render(equation, problem.spellings), 1, tree=equation)
