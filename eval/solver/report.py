"""Scores the solver, writes eval/results/solver.json, and fills the tables of docs/solver.md."""

from collections.abc import Callable
from typing import Any

import typer

from eval.data import save, saved
from eval.docs import fill
from gaokao_qa.solver import Solver, read_examples
from gaokao_qa.solver.datasets import Example
from gaokao_qa.solver.evaluation import SURE, score

from .corpus import EVALUATION_FILES, cmath, data_file, split, unusual

SETS: dict[str, Callable[[], list[Example]]] = {
    "Unusual, test half": lambda: [example for example in unusual("test") if example.answers],
    "CMATH, test half": lambda: cmath("test"),
    "CMATH, tuning half": lambda: cmath("tuning"),
    "Math23K": lambda: read_examples(data_file("math23k-valid.jsonl")),
    "HMWP": lambda: read_examples(data_file("hmwp-valid.json")),
}
SINGLE_METHODS = ("neural", "classifier", "search", "retrieval")


def write_tables(results: dict[str, Any]) -> None:
    """Fills the page from the results."""
    header = ["Set", "Problems", "Right", "95% interval", "Answered", "Wrong when over 80% sure", "Calibration gap"]
    rows: list[list[object]] = [[*header]]
    for name, it in results["hybrid"].items():
        interval = "{:.1%}-{:.1%}".format(*it["answer_interval"])
        wrong = f"{it['sure_and_wrong']} of {it['sure']} ({it['sure_and_wrong'] / it['sure']:.1%})"
        right, answered, gap = (f"{it[key]:.1%}" for key in ("answer_accuracy", "answered", "calibration_error"))
        rows.append([name, it["problems"], right, interval, answered, wrong, gap])
    fill("solver.md", "hybrid", rows)
    nonsense = results["unanswerable"]
    fill("solver.md", "unanswerable", [list(nonsense), list(nonsense.values())])
    rows = [["Method alone", "Math23K", "HMWP", "CMATH"]]
    for method in SINGLE_METHODS:
        rows.append([f"`{method}`", *(f"{results[name][method]['answer_accuracy']:.1%}" for name in EVALUATION_FILES)])
    fill("solver.md", "methods", rows)


def main(single_methods: bool = True) -> None:
    """Retrieval draws on the training set, which holds no near-duplicate of a scored problem."""
    results, solver = saved("solver"), Solver()
    guesses = [solver.solve(example.text) for example in unusual("test") if not example.answers]
    results["unanswerable"] = {
        "Problems without an answer": len(guesses),
        "Declined": sum(not guess.values for guess in guesses),
        "Answered, over 80% sure": sum(guess.confidence > SURE for guess in guesses),
    }
    results["hybrid"] = {}
    for name, examples in SETS.items():
        results["hybrid"][name] = score(solver, examples())
        save("solver", results)
    if single_methods:
        training, _ = split()
        solvers = {method: Solver(method, training if method == "retrieval" else ()) for method in SINGLE_METHODS}
        for name in EVALUATION_FILES:
            solved = read_examples(data_file(name))
            results[name] = {method: score(alone, solved) for method, alone in solvers.items()}
        save("solver", results)
    write_tables(results)


if __name__ == "__main__":
    typer.run(main)
