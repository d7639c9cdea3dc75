"""The lesson that a question belongs to: the one under which its best embedded articles are filed."""

import numpy as np

from gaokao_qa.common.probability import Floats, softmax
from gaokao_qa.explain.pages import relevance
from gaokao_qa.score.match import Match
from gaokao_qa.syllabus import Lesson, lessons

# Fitted to the model-labelled lessons of 1,000 training questions.
_BY_ALL_ARTICLES, _BY_THE_BEST, _BY_THE_OPTIONS = 1.0, 0.45, 0.9
_NO_VOTES = 0.05
_MIN_MATCH = 0.1  # below this, no article is about the stem or any claim


def lesson_shares(match: Match, chances: Floats) -> dict[Lesson, float]:
    """Each lesson's chance, the greatest first; none if no embedded article is about the question.

    The articles vote by their relevance, and again by how far they are about all the options, true or false, since a
    question's options tend to come from one lesson.
    """
    filed = np.array([match.corpus.page(passage.page).lesson for passage in match.retrieved.passages], str)
    closeness = np.maximum(match.topicality, match.about_claims.max(0))
    if not (closeness[filed != ""] >= _MIN_MATCH).any():
        return {}
    candidates = np.unique(filed[filed != ""])

    def log_votes(weights: Floats, sharpness: int) -> Floats:
        relative = weights / max(weights.max(), 1e-9)
        return np.asarray(np.log((candidates[:, None] == filed) @ relative**sharpness + _NO_VOTES))

    relevant = relevance(match, chances)
    shares = softmax(
        _BY_ALL_ARTICLES * log_votes(relevant, 1)
        + _BY_THE_BEST * log_votes(relevant, 4)
        + _BY_THE_OPTIONS * log_votes(match.about_claims.mean(0), 2)
    )
    return {lessons()[str(candidates[at])]: float(shares[at]) for at in np.argsort(-shares, kind="stable")}


def lesson_of(match: Match, chances: Floats) -> Lesson | None:
    """The likeliest lesson."""
    return next(iter(lesson_shares(match, chances)), None)
