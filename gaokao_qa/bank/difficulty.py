"""Difficulty from 0 (easy) to 1 (hard): predicted from wording, then moved towards what students scored."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gaokao_qa.bank.traits import number_in
from gaokao_qa.errors import InputError
from gaokao_qa.questions import Question

MIN_LABELLED = 10
PRIOR_RESPONSES = 10  # the wording counts as much as this many students
ASSUMED_RESPONSES = 40  # one class, where a rate comes without a count
_PLAUSIBLE_RATES = (0.05, 0.95)
_UNSHIFTED_QUESTIONS = 5  # imagined ones, so that a few rates move the scale only a little
_YEARS = ["一", "二", "三", "四", "五", "六", "七", "八", "九", "十", "十一", "十二"]
_IN_A_STAGE = re.compile(r"([初高])中?([一二三]|[123](?!\d))")  # as in 高一 and 初中二年级
_IN_ALL = re.compile(r"(十[一二]?|[一二三四五六七八九]|\d{1,2})年级")
_YEARS_BEFORE = {"初": 6, "高": 9}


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
    # Reports and exams import this module, and should not wait for SciPy.
    from scipy.special import expit, logit

    from gaokao_qa.bank.pairwise import Ranker, features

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
        message = f"to learn from, at least {MIN_LABELLED} questions need a {wanted}, and not all the same"
        advice = f"要先有至少 {MIN_LABELLED} 道题标了难度或正确率，而且不全相同，才能估计其余的题。"
        raise InputError(message, "too_few_labels", advice=advice)
    rows = list(map(features, questions))
    ranker = Ranker(rows, labels)
    odds, wrong = ranker.own_scores, columns["correct_rate"]
    odds = odds / max(odds.std(), 1)
    rated = ~np.isnan(wrong)
    # Shift the whole scale to these students, so that rated and unrated questions stay comparable.
    gaps = logit(wrong[rated].clip(*_PLAUSIBLE_RATES)) - odds[rated]
    prior = expit(odds + gaps.sum() / (rated.sum() + _UNSHIFTED_QUESTIONS))
    counts = np.array([number_in(question, "responses") for question in questions], float)
    counts = np.nan_to_num(counts, nan=ASSUMED_RESPONSES).clip(0) * rated
    scores = (PRIOR_RESPONSES * prior + counts * np.nan_to_num(wrong)) / (PRIOR_RESPONSES + counts)
    drivers = map(ranker.drivers, rows, (question.text for question in questions))
    return name, list(map(Estimate, scores.tolist(), prior.tolist(), drivers))


def _grade(question: Question) -> float | None:
    """The year of school, from 1 to 12."""

    def year(written: str) -> int:
        return int(written) if written.isdecimal() else _YEARS.index(written) + 1

    text = str(question.extra.get("grade"))
    if found := _IN_A_STAGE.search(text):
        return _YEARS_BEFORE[found[1]] + year(found[2])
    return year(found[1]) if (found := _IN_ALL.search(text)) else number_in(question, "grade")
