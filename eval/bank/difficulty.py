"""Spearman correlation of out-of-fold difficulty with CMATH's grades and TAL-SCQ5K's levels."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.stats import spearmanr
from sklearn.model_selection import KFold

from eval.bank.data import cmath, tal
from gaokao_qa.bank.pairwise import Ranker, features
from gaokao_qa.questions import Question

_CHANGES: dict[str, Callable[[str], str]] = {
    "larger_numbers": lambda text: re.sub(r"(?<![\d.])[1-9]\d*(?![\d年月]|\)班|）班)", r"\g<0>937", text),
    "rare_characters": lambda text: re.sub("小[明红华]|妈妈|学校", "龘靐", text) + "饕餮魑魅",
}


def run() -> dict[str, Any]:
    """Both sets."""
    return {"cmath": _cross_validated(cmath()), "tal_scq5k": _cross_validated(tal())}


def _cross_validated(questions: list[Question]) -> dict[str, Any]:
    """The penalty was chosen on every third question, so only the other two thirds are scored."""
    rows, labels = list(map(features, questions)), np.array([question.difficulty for question in questions])
    scores, raised = np.zeros(len(rows)), dict.fromkeys(_CHANGES, 0)
    for training, test in KFold(5, shuffle=True, random_state=0).split(rows):
        ranker = Ranker([rows[at] for at in training], labels[training])
        scores[test] = ranker.scores([rows[at] for at in test])
        for name, change in _CHANGES.items():
            changed = ranker.scores([features(replace(questions[at], stem=change(questions[at].stem))) for at in test])
            raised[name] += int((changed > scores[test] + 1e-9).sum())
    scored = np.flatnonzero(np.arange(len(rows)) % 3)
    resampled = np.random.default_rng(0).choice(scored, (1000, len(scored)))
    lengths = np.array([len(question.text) for question in questions])
    return {
        "questions": len(rows),
        "scored": len(scored),
        "spearman": spearmanr(scores[scored], labels[scored])[0],
        "interval_95": np.quantile([spearmanr(scores[it], labels[it])[0] for it in resampled], [0.025, 0.975]).tolist(),
        "length_alone": spearmanr(lengths[scored], labels[scored])[0],
        "scores_raised_by": raised,
    }
