"""Fits the hybrid's weights on the selection slice, which none of the methods was trained on."""

import json
from pathlib import Path

import numpy as np
import typer
from sklearn.feature_extraction import DictVectorizer

from gaokao_qa.common.probability import fit_conditional_logit
from gaokao_qa.solver.candidates import pool
from gaokao_qa.solver.features import WEIGHTS, Array
from gaokao_qa.solver.hybrid import signal_rows
from gaokao_qa.solver.solver import load_methods
from gaokao_qa.solver.values import same_values

from .corpus import split

PULL, FOLDS = 1.0, 5
Case = tuple[Array, Array]  # The signals of each choice, and which choices are right.


def fit(cases: list[Case]) -> Array:
    """The weights that make the right choices most likely, under an L2 penalty."""
    signals, right = zip(*cases, strict=True)
    return fit_conditional_logit(signals, right, np.zeros(signals[0].shape[1]), PULL)


def main(weights: Path = WEIGHTS) -> None:
    """Writes hybrid.json. Each problem counts twice, with and without solved problems for retrieval."""
    training, selection = split()
    methods = load_methods("hybrid", training, weights)
    rows, labels = [], []
    for example in selection:
        if not example.problem.values:
            continue
        proposals = {name: method.propose(example.problem) for name, method in methods.items()}
        for left_out in ("retrieval", None):
            candidates = pool({name: found for name, found in proposals.items() if name != left_out}, example.problem)
            right = [same_values(candidate.values, example.answers) for candidate in candidates]
            rows.append(signal_rows(candidates, example.problem))
            labels.append(np.array([*right, not any(right)]))
    vectorizer = DictVectorizer(sparse=False).fit([row for choices in rows for row in choices])
    cases = [(vectorizer.transform(choices), right) for choices, right in zip(rows, labels, strict=True)]

    hits = np.zeros(len(cases), bool)
    for fold in range(FOLDS):
        fitted = fit([case for index, case in enumerate(cases) if index // 2 % FOLDS != fold])
        for index, (signals, correct) in enumerate(cases):
            if index // 2 % FOLDS == fold and len(correct) > 1:
                hits[index] = correct[np.argmax(signals[:-1] @ fitted)]
    print(f"cross-validated accuracy: {hits[::2].mean():.3f}, with retrieval {hits[1::2].mean():.3f}")
    named = dict(zip(vectorizer.feature_names_, fit(cases).round(4).tolist(), strict=True))
    (weights / "hybrid.json").write_text(json.dumps(named, indent=2) + "\n", "utf-8")


if __name__ == "__main__":
    typer.run(main)
