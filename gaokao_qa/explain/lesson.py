"""The lesson that a question belongs to: the one under which its best embedded articles are filed."""

from collections import defaultdict

from gaokao_qa.common.probability import Floats
from gaokao_qa.explain.pages import relevance
from gaokao_qa.score.match import Match
from gaokao_qa.syllabus import Lesson, lessons

_SHARPNESS = 4  # an article half as relevant has a sixteenth of the vote
_MIN_MATCH = 0.1  # below this, no article is about the stem or any claim


def lesson_shares(match: Match, chances: Floats) -> dict[Lesson, float]:
    """Each lesson's share of the articles' votes, the greatest first. None if no article is about the question."""
    votes, is_on_topic = defaultdict[str, float](float), False
    for at, weight in enumerate(relevance(match, chances).tolist()):
        if weight and (lesson := match.corpus.page(match.retrieved.passages[at].page).lesson):
            votes[lesson] += weight**_SHARPNESS
            is_on_topic |= max(match.topicality[at], match.about_claims[:, at].max()) >= _MIN_MATCH
    ranked = sorted(votes, key=votes.__getitem__, reverse=True) if is_on_topic else []
    return {lessons()[lesson]: votes[lesson] / sum(votes.values()) for lesson in ranked}


def lesson_of(match: Match, chances: Floats) -> Lesson | None:
    """The lesson with the most votes."""
    return next(iter(lesson_shares(match, chances)), None)
