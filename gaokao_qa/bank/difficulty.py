"""Difficulty from 0 (easy) to 1 (hard): predicted from wording, then moved towards what students scored."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import Bounds, minimize
from scipy.special import expit, logit
from sklearn.feature_extraction import DictVectorizer

from gaokao_qa.bank.terms import Array
from gaokao_qa.errors import InputError
from gaokao_qa.questions import Question
from gaokao_qa.solver.quantities import clean, extract_quantities
from gaokao_qa.text import bigrams, segment

_PENALTY = 2.0
_PAIRS_EACH = 40
_MIN_QUESTIONS = 3  # a term found in fewer labelled questions is ignored
_TRAIT_SCALE = 3.0  # traits are fewer and surer than terms, so their weights are penalised less
_KINDS = {"decimal": "含小数", "fraction": "含分数", "percent": "含百分数"}
COLUMN = "难度估计"
MIN_LABELLED = 10
PRIOR_RESPONSES = 10  # the wording counts as much as this many students
ASSUMED_RESPONSES = 40  # one class, where a rate comes without a count
_YEARS = ["一", "二", "三", "四", "五", "六", "七", "八", "九", "十", "十一", "十二"]
_IN_A_STAGE = re.compile(r"([初高])中?([一二三]|[123](?!\d))")  # as in 高一 and 初中二年级
_IN_ALL = re.compile(r"(十[一二]?|[一二三四五六七八九]|\d{1,2})年级")
_YEARS_BEFORE = {"初": 6, "高": 9}


def features(question: Question) -> dict[str, float]:
    """Which characters and pairs of characters occur, and counts of numbers and clauses.

    A number shows as `#` whatever its size, and nothing measures length in characters.
    """
    text = "|".join(map(clean, (question.stem, *question.options.values())))
    text = re.sub(r"\d+|[一二两三四五六七八九十百千万亿零〇点]{6,}", "7", text)
    masked, quantities = clean(text), extract_quantities(text)
    for quantity in reversed(quantities):
        masked = f"{masked[: quantity.start]}#{masked[quantity.end :]}"
    masked = re.sub(r"[\d#][万亿]*", "#", masked)
    traits = {_KINDS[quantity.kind]: 1.0 for quantity in quantities if quantity.kind in _KINDS}
    traits["数的个数"] = math.log1p(len(quantities))
    traits["分句数"] = math.log1p(len(re.findall("[,.;?!]", masked)))
    found = {term: 1.0 for term in (*masked, *bigrams(masked)) if re.fullmatch(r"[\w#]+|[^,.;:?!()“” |]", term)}
    return found | {name: _TRAIT_SCALE * value for name, value in traits.items()}


class Ranker:
    """Minimises sum(log(1 + exp(s(easier) - s(harder)))) / pairs a question + penalty |w|², with s = w·x and w >= 0.

    As no weight is negative and an unknown term has none, rare characters cannot raise a score,
    not even by displacing common ones.
    """

    def __init__(self, rows: Sequence[dict[str, float]], labels: Array) -> None:
        counts = Counter(name for row in rows for name in row)
        self._vectorizer = DictVectorizer().fit([{name: 1 for name, n in counts.items() if n >= _MIN_QUESTIONS}])
        matrix = self._vectorizer.transform(rows)
        pairs = np.random.default_rng(0).integers(len(rows), size=(2, 2 * _PAIRS_EACH * len(rows)))
        harder, easier = pairs[:, labels[pairs[0]] > labels[pairs[1]]]

        def loss(weights: Array) -> tuple[float, Array]:
            scores = matrix @ weights
            gaps = scores[easier] - scores[harder]
            pulls = np.bincount(easier, expit(gaps), len(rows)) - np.bincount(harder, expit(gaps), len(rows))
            value = np.logaddexp(0, gaps).sum() / _PAIRS_EACH + _PENALTY * weights @ weights
            return value, matrix.T @ pulls / _PAIRS_EACH + 2 * _PENALTY * weights

        start = np.zeros(matrix.shape[1])
        self._weights = minimize(loss, start, jac=True, bounds=Bounds(0), method="L-BFGS-B", options={"maxiter": 100}).x
        self._usual = np.asarray(matrix.mean(0)).ravel()

    def scores(self, rows: Sequence[dict[str, float]]) -> Array:
        """A score for each row of features. The gap between two is the log-odds that the first is harder."""
        return np.asarray(self._vectorizer.transform(rows) @ self._weights - self._usual @ self._weights)

    def drivers(self, row: dict[str, float], text: str, count: int = 4) -> dict[str, float]:
        """The traits and words that add most to a question's score, beyond what they add to the average one's."""

        def gain(name: str) -> float:
            at = self._vectorizer.vocabulary_.get(name)
            return 0.0 if at is None or name not in row else float(self._weights[at] * (row[name] - self._usual[at]))

        gains = {name: gain(name) for name in row if len(name) > 2}  # traits; terms are shorter
        gains |= {f"“{word}”": sum(map(gain, {*word, *bigrams(word)})) for word in segment(text) if len(word) > 1}
        return {name: value for name, value in Counter(gains).most_common(count) if value > 0}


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
        message = f"to learn from, at least {MIN_LABELLED} questions need a {wanted}, and not all the same"
        advice = f"要先有至少 {MIN_LABELLED} 道题标了难度或正确率，而且不全相同，才能估计其余的题。"
        raise InputError(message, "too_few_labels", advice=advice)
    rows = list(map(features, questions))
    ranker = Ranker([rows[at] for at in known], labels[known])
    odds, wrong = ranker.scores(rows), columns["correct_rate"]
    odds /= max(odds.std(), 1)
    rated = ~np.isnan(wrong)
    # Shift the whole scale to these students, so that rated and unrated questions stay comparable.
    prior = expit(odds + (logit(wrong[rated].clip(0.05, 0.95)) - odds[rated]).sum() / (rated.sum() + 5))
    counts = np.array([number_in(question, "responses") for question in questions], float)
    counts = np.nan_to_num(counts, nan=ASSUMED_RESPONSES).clip(0) * rated
    scores = (PRIOR_RESPONSES * prior + counts * np.nan_to_num(wrong)) / (PRIOR_RESPONSES + counts)
    drivers = map(ranker.drivers, rows, (question.text for question in questions))
    return name, list(map(Estimate, scores.tolist(), prior.tolist(), drivers))


def number_in(question: Question, field: str) -> float | None:
    """One of a question's other fields, if it is a number."""
    try:
        return float(question.extra[field])
    except (KeyError, TypeError, ValueError):
        return None


def _grade(question: Question) -> float | None:
    """The year of school, from 1 to 12."""

    def year(written: str) -> int:
        return int(written) if written.isdecimal() else _YEARS.index(written) + 1

    text = str(question.extra.get("grade"))
    if found := _IN_A_STAGE.search(text):
        return _YEARS_BEFORE[found[1]] + year(found[2])
    return year(found[1]) if (found := _IN_ALL.search(text)) else number_in(question, "grade")
