"""Whether mixing harms a model that is much weaker or stronger than the one measured. Such models are simulated."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from gaokao_qa.common.probability import Floats, softmax
from gaokao_qa.score.readers.llm.mix import Case, Mix, Verdict
from gaokao_qa.training.mixing import cross_validate

ACCURACIES = (0.5, 0.7, 0.9)
_FLOOR = 1e-6


def simulated(cases: Sequence[Case], accuracy: float, votes: bool) -> list[Case]:
    """The real model's log odds, with the same amount added to each key until that share of answers is right.

    Its errors so stay on the questions that a real model finds hard, as the ranker's do.
    """
    log_odds = [np.log(np.maximum(case.verdict.chances, _FLOOR)) for case in cases]
    shortfalls = [np.delete(odds, case.key).max() - odds[case.key] for odds, case in zip(log_odds, cases, strict=True)]
    bonus = np.quantile(shortfalls, accuracy)

    def changed(case: Case, odds: Floats) -> Case:
        chances = softmax(odds + bonus * (np.arange(len(odds)) == case.key))
        vote = np.eye(len(odds))[chances.argmax()]
        return replace(case, verdict=Verdict(vote.tolist(), "vote") if votes else Verdict(chances.tolist()))

    return list(map(changed, cases, log_odds))


def strengths(cases: Sequence[Case]) -> list[dict[str, Any]]:
    """For each simulated model, its accuracy alone, in the default mix, and in a refitted one by cross-validation."""
    rows = []
    for accuracy in ACCURACIES:
        for votes in (False, True):
            changed = simulated(cases, accuracy, votes)
            refitted = cross_validate(changed).accuracies
            unfitted = float(np.mean([Mix().decide(case).argmax() == case.key for case in changed]))
            figures = {"alone": refitted["model_accuracy"], "unfitted": unfitted, "refitted": refitted["accuracy"]}
            rows.append({"logprobs": not votes} | {name: round(value, 4) for name, value in figures.items()})
    return rows
