"""Difficulty from 0 (easy) to 1 (hard): predicted from wording, then moved towards what students scored."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from gaokao_qa.bank.ranking import Ranker, features
from gaokao_qa.errors import InputError
from gaokao_qa.questions import Question

COLUMN = "难度估计"
MIN_LABELLED = 10
_PRIOR_RESPONSES = 10  # the wording counts as much as this many students
_ASSUMED_RESPONSES = 40  # one class, where a rate comes without a count
_DIGITS = "一二三四五六七八九"
_GRADES = {f"{digit}年级": grade for grade, digit in enumerate(_DIGITS, 1)} | {
    f"{stage}{digit}": first + year for stage, first in (("初", 7), ("高", 10)) for year, digit in enumerate("一二三")
}
_GRADES |= {f"{grade}年级": grade for grade in range(1, 10)}


class Estimate(NamedTuple):
    """A question's difficulty, what its wording alone suggests, and the features that raised that."""

    score: float
    from_wording: float
    drivers: dict[str, float]


def estimate_difficulty(questions: Sequence[Question], label: str | None = None) -> tuple[str, list[Estimate]]:
    """The label learned from, and an estimate for each question.

    `label` is "difficulty", "grade" or "correct_rate"; by default, the first of these that enough questions have.
    With a correct rate r from n students, score = (10 wording + n (1 - r)) / (10 + n).
    """
    columns = {
        "difficulty": np.array([question.difficulty for question in questions], float),
        "grade": np.array([_grade(question) for question in questions], float),
        "correct_rate": 1 - np.array([number_in(question, "correct_rate") for question in questions], float),
    }
    if label is not None and label not in columns:
        raise InputError(f"unknown label {label!r}; choose from {', '.join(columns)}")
    for name in [label] if label else columns:
        known = np.flatnonzero(~np.isnan(labels := columns[name]))
        if len(known) >= MIN_LABELLED and np.ptp(labels[known]):
            break
    else:
        wanted = label or "difficulty (难度), grade (年级) or correct rate (正确率)"
        raise InputError(f"to learn from, at least {MIN_LABELLED} questions need a {wanted}, and not all the same")
    rows = list(map(features, questions))
    ranker = Ranker([rows[at] for at in known], labels[known])
    odds, wrong = ranker.scores(rows), columns["correct_rate"]
    odds /= max(odds.std(), 1)
    rated = ~np.isnan(wrong)
    # Shift the whole scale to these students, so that rated and unrated questions stay comparable.
    prior = expit(odds + (logit(wrong[rated].clip(0.05, 0.95)) - odds[rated]).sum() / (rated.sum() + 5))
    counts = np.array([number_in(question, "responses") for question in questions], float)
    counts = np.nan_to_num(counts, nan=_ASSUMED_RESPONSES).clip(0) * rated
    scores = (_PRIOR_RESPONSES * prior + counts * np.nan_to_num(wrong)) / (_PRIOR_RESPONSES + counts)
    drivers = map(ranker.drivers, rows, (question.text for question in questions))
    return name, list(map(Estimate, scores.tolist(), prior.tolist(), drivers))


def number_in(question: Question, field: str) -> float | None:
    """One of a question's other fields, if it is a number."""
    try:
        return float(question.extra[field])
    except (KeyError, TypeError, ValueError):
        return None


def _grade(question: Question) -> float | None:
    text = str(question.extra.get("grade"))
    return next((grade for name, grade in _GRADES.items() if name in text), number_in(question, "grade"))
