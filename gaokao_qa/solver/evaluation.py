"""Answer accuracy and equation accuracy on files of solved problems."""

import random
import time
from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from gaokao_qa.common.probability import calibration_error
from gaokao_qa.solver.datasets import Example, read_examples
from gaokao_qa.solver.expression import Expression, substitute
from gaokao_qa.solver.problem import Problem
from gaokao_qa.solver.solver import Solver
from gaokao_qa.solver.values import same_values, solutions

SURE = 0.8
HEADER = ["file", "method", "problems", "answer accuracy", "95% interval", "equation accuracy", "answered", "ms"]


def evaluate_files(
    paths: Sequence[str | Path], methods: Sequence[str] = ("hybrid",), examples: str | Path | None = None
) -> tuple[dict[str, Any], list[list[str]]]:
    """Figures by file and method, and the same as table rows under a header row. `examples` feeds retrieval."""
    files = {str(path): read_examples(path) for path in paths}
    solved = read_examples(examples) if examples else []
    solvers = {method: Solver(method, solved) for method in methods}
    results = {path: {name: score(solver, found) for name, solver in solvers.items()} for path, found in files.items()}
    rows = [_row(Path(path).name, name, figures) for path, found in results.items() for name, figures in found.items()]
    return results, [HEADER, *rows]


def score(solver: Solver, examples: Sequence[Example]) -> dict[str, Any]:
    """A declined problem counts as wrong. Equation accuracy is over the problems whose key has an equation."""
    from scipy.stats import binomtest

    right, answered, equations, confidences, seconds = [], [], [], [], []
    for example in tqdm(examples, solver.method, leave=False, disable=None):
        started = time.perf_counter()
        solution = solver.solve(example.text)
        seconds.append(time.perf_counter() - started)
        right.append(same_values(solution.values, example.answers))
        answered.append(bool(solution.values))
        confidences.append(solution.confidence)
        if example.equation is not None:
            tree = solution.tree
            equations.append(right[-1] and tree is not None and equivalent(tree, example.equation, example.problem))
    sure = [hit for hit, confidence in zip(right, confidences, strict=True) if confidence > SURE]
    interval = binomtest(sum(right), len(right)).proportion_ci(method="wilson")
    return {
        "problems": len(examples),
        "answer_accuracy": _share(right),
        "answer_interval": [round(float(end), 4) for end in interval],
        "equation_accuracy": _share(equations),
        "answered": _share(answered),
        "accuracy_when_answered": _share([hit for hit, given in zip(right, answered, strict=True) if given]),
        "calibration_error": round(calibration_error(confidences, right), 4),
        "sure": len(sure),
        "sure_and_wrong": sure.count(False),
        "mean_ms": round(1000 * float(np.mean(seconds)), 1),
        "p95_ms": round(1000 * float(np.quantile(seconds, 0.95)), 1),
    }


def _share(flags: list[bool]) -> float | None:
    return round(sum(flags) / len(flags), 4) if flags else None


def _row(file: str, method: str, figures: dict[str, Any]) -> list[str]:
    answer, equation, answered = (
        "-" if figures[name] is None else f"{figures[name]:.1%}"
        for name in ("answer_accuracy", "equation_accuracy", "answered")
    )
    interval = "{:.1%}-{:.1%}".format(*figures["answer_interval"])
    return [file, method, str(figures["problems"]), answer, interval, equation, answered, str(figures["mean_ms"])]


def equivalent(one: Expression, other: Expression, problem: Problem) -> bool:
    """Whether the two keep the same solutions when each of the problem's numbers is moved at random by up to 5%."""
    rng = random.Random(0)
    for _ in range(2):
        moved: dict[object, Fraction] = {v: v * Fraction(10**6 + rng.randint(1, 50_000), 10**6) for v in problem.values}

        def solve(equation: Expression, moved: dict[object, Fraction] = moved) -> list[Fraction]:
            found = solutions(substitute(equation, lambda leaf: moved.get(leaf, leaf)))
            return [Fraction(value) for solution in found for value in solution]

        try:
            if not same_values(solve(one), solve(other), tolerance=1e-9):
                return False
        except ArithmeticError:
            return False
    return True
