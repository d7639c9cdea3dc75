"""The lesson that a question belongs to: the one under which its best embedded articles are filed."""

import numpy as np

from gaokao_qa.common.probability import Floats, softmax
from gaokao_qa.explain.pages import relevance
from gaokao_qa.retrieve.passages import PageFacts
from gaokao_qa.score.match import Match
from gaokao_qa.syllabus import Lesson, lessons

# Fitted to the model-labelled lessons of 1,000 training questions.
_BY_ALL_ARTICLES, _BY_THE_BEST, _BY_THE_OPTIONS = 1.0, 0.45, 0.9
_NO_VOTES = 0.05
_MIN_MATCH = 0.1  # below this, no article is about the stem or any claim


def lesson_shares(match: Match, chances: Floats) -> dict[Lesson, float]:
    """Each lesson's chance, the greatest first; none if no embedded article is about the question."""
    return {lessons()[lesson]: share for lesson, share in _shares_by_id(match, chances).items()}


def _shares_by_id(match: Match, chances: Floats) -> dict[str, float]:
    """The lessons' chances, the greatest first.

    The articles vote by their relevance, and again by how far they are about all the options, true or false, since a
    question's options tend to come from one lesson.
    """
    facts = match.corpus.derived(PageFacts)
    filed = [facts.lesson(passage.page) for passage in match.retrieved.passages]
    candidates = sorted(set(filed) - {""})
    is_filed_under = np.array(candidates, str)[:, None] == np.array(filed, str)  # candidates by passages
    closeness = np.maximum(match.topicality, match.about_claims.max(0))
    if not (is_filed_under & (closeness >= _MIN_MATCH)).any():
        return {}

    def log_votes(weights: Floats, sharpness: int) -> Floats:
        relative = weights / max(weights.max(), 1e-9)
        return np.asarray(np.log(is_filed_under @ relative**sharpness + _NO_VOTES))

    relevant = relevance(match, chances)
    shares = softmax(
        _BY_ALL_ARTICLES * log_votes(relevant, 1)
        + _BY_THE_BEST * log_votes(relevant, 4)
        + _BY_THE_OPTIONS * log_votes(match.about_claims.mean(0), 2)
    )
    return dict(sorted(zip(candidates, shares.tolist(), strict=True), key=lambda entry: -entry[1]))


def lesson_of(match: Match, chances: Floats) -> Lesson | None:
    """The likeliest lesson."""
    return next((lessons()[lesson] for lesson in _shares_by_id(match, chances)), None)
