"""From each option's chance of being the one right answer, its chance of being among several."""

from dataclasses import replace
from itertools import product

import numpy as np

from gaokao_qa.answer import Answer
from gaokao_qa.common.probability import Floats, softmax
from gaokao_qa.questions import Question

MAX_OPTIONS = 12
_TRUST = 1.3  # in the single-choice log odds: a little under the best on ①②③④ training questions, which it has seen
_FLOOR = 1e-6
_SAYS_TWO = ("双选", "双项", "有两项", "两个正确")
_DECAY = 0.6  # each further right option is this much less likely
_WEIGHT_OF_ONE = 0.2  # where a single right option is allowed; two have _DECAY squared


def size_prior(question: Question) -> Floats:
    """The chance of each number of right options, from 0 up, by what the question calls itself. We set these."""
    sizes, said = np.arange(len(question.options) + 1), f"{question.type or ''} {question.stem}"
    if any(words in said for words in _SAYS_TWO):
        return np.asarray(sizes == 2, float)
    may_be_one = "不定项" in said or "可多选" in said or len(question.options) < 3
    weights = np.where(sizes >= 2, _DECAY**sizes, (sizes == 1) * may_be_one * _WEIGHT_OF_ONE)
    weights[-1] /= 2  # setters seldom make every option right
    return np.asarray(weights / weights.sum())


def set_chances(log_odds: Floats, prior: Floats, trust: float = _TRUST) -> tuple[Floats, Floats]:
    """Every possible set of options as a row of 0 and 1, and its chance: prior(size) x exp(sum of its log odds)."""
    sets = np.array([row for row in product((0.0, 1.0), repeat=len(log_odds)) if prior[int(sum(row))]])
    sizes = sets.sum(1).astype(int)
    prior_of_set = prior[sizes] / np.bincount(sizes)[sizes]
    return sets, softmax(np.log(prior_of_set) + trust * sets @ (log_odds - log_odds.mean()))


def select_several(question: Question, answer: Answer) -> Answer:
    """The likeliest set of options. Each score becomes that option's own probability, so they no longer sum to 1."""
    sets, chances = set_chances(np.log(np.maximum(list(answer.scores.values()), _FLOOR)), size_prior(question))
    letters = "".join(label for label, is_in in zip(answer.scores, sets[chances.argmax()], strict=True) if is_in)
    scores = dict(zip(answer.scores, (chances @ sets).round(6).tolist(), strict=True))
    return replace(answer, scores=scores, kind="multi", selected=(letters, round(float(chances.max()), 6)))
