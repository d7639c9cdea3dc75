"""Fits the hybrid's weights and its calibration, on problems that none of the methods was trained on."""

import json
import zlib
from fractions import Fraction
from itertools import compress
from pathlib import Path

import numpy as np
import typer
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from gaokao_qa.common.probability import fit_conditional_logit, softmax
from gaokao_qa.solver.asking import questions, unanswerable
from gaokao_qa.solver.candidates import pool
from gaokao_qa.solver.datasets import Example
from gaokao_qa.solver.expression import evaluate
from gaokao_qa.solver.features import WEIGHTS, Array
from gaokao_qa.solver.hybrid import calibration_row, signal_rows
from gaokao_qa.solver.methods import Method
from gaokao_qa.solver.problem import Problem, out_of_scope
from gaokao_qa.solver.restating import restate
from gaokao_qa.solver.solver import load_methods, solve_by_rule
from gaokao_qa.solver.values import same_values

from .corpus import cmath, split, unusual

PULL, FOLDS = 1.0, 5
OUT_OF_RANGE_WEIGHT = 4  # Users' problems are seldom Math23K's, so the others count for more in the calibration.
Row = dict[str, float]


class Case:
    """A problem as the methods see it, the signals of each choice, and which choices are right."""

    def __init__(self, example: Example, methods: dict[str, Method], weight: float) -> None:
        restated = restate(example.problem)
        self.problem: Problem = restated.problem
        self.weight = weight
        candidates = pool({name: method.propose(self.problem) for name, method in methods.items()}, self.problem)
        found = ([evaluate(restated.finished(Fraction(value))) for value in it.values] for it in candidates)
        right = [same_values(values, example.answers) for values in found]
        self.rows = signal_rows(candidates, self.problem)
        self.right = np.array([*right, not any(right)])


def reaches_the_methods(problem: Problem) -> bool:
    """Whether it asks one thing, and is neither solved by a rule nor declined outright."""
    restated = restate(problem)
    is_declined = out_of_scope(restated.problem) or unanswerable(restated.problem)
    return len(questions(problem)) == 1 and not is_declined and not solve_by_rule(problem, restated)


def fit_choice(cases: list[Case], names: DictVectorizer) -> Array:
    """The weights that make the right choices most likely, under an L2 penalty."""
    signals = [names.transform(case.rows) for case in cases]
    return fit_conditional_logit(signals, [case.right for case in cases], np.zeros(signals[0].shape[1]), PULL)


def leaders(cases: list[Case], names: DictVectorizer) -> list[tuple[Row, bool, float]]:
    """Each case's leading candidate under weights fitted on other problems: its row, whether right, and its weight."""
    folds = np.array([zlib.crc32(case.problem.text.encode()) % FOLDS for case in cases])
    fitted = [fit_choice(list(compress(cases, folds != fold)), names) for fold in range(FOLDS)]
    found = []
    for case, fold in zip(cases, folds, strict=True):
        if (shares := softmax(names.transform(case.rows) @ fitted[fold])[:-1]).size:
            best = int(shares.argmax())
            found.append((calibration_row(case.rows[best], shares[best], case.problem), case.right[best], case.weight))
    return found


def write(path: Path, names: DictVectorizer, weights: Array) -> None:
    """Saves the weights by name."""
    named = dict(zip(names.feature_names_, weights.round(4).tolist(), strict=True))
    path.write_text(json.dumps(named, indent=2) + "\n", "utf-8")


def main(weights: Path = WEIGHTS) -> None:
    """Writes hybrid.json and calibration.json. Each problem counts with and without solved problems for retrieval."""
    training, selection = split()
    methods = load_methods("hybrid", training, weights)
    shipped = {name: method for name, method in methods.items() if name != "retrieval"}
    cases = [
        Case(example, proposers, weight)
        for examples, weight in ((selection, 1), (cmath("tuning") + unusual("tuning"), OUT_OF_RANGE_WEIGHT))
        for example in examples
        if reaches_the_methods(example.problem)
        for proposers in (shipped, methods)
    ]
    names = DictVectorizer(sparse=False).fit([row for case in cases for row in case.rows])
    write(weights / "hybrid.json", names, fit_choice(cases, names))

    rows, right, counts = zip(*leaders(cases, names), strict=True)
    print(f"cross-validated accuracy of the leading candidate: {np.mean(right):.3f}")
    signs = DictVectorizer(sparse=False)
    model = LogisticRegression(C=0.1, fit_intercept=False, max_iter=1000).fit(signs.fit_transform(rows), right, counts)
    write(weights / "calibration.json", signs, model.coef_[0])


if __name__ == "__main__":
    typer.run(main)
