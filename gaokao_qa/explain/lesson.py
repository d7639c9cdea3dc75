"""The lesson that a question belongs to: the one under which its best embedded articles are filed."""

from collections import defaultdict

from gaokao_qa.common.probability import Floats
from gaokao_qa.explain.pages import relevance
from gaokao_qa.score.match import Match
from gaokao_qa.syllabus import Lesson, lessons

_SHARPNESS = 4  # an article half as relevant has a sixteenth of the vote
_MIN_TOPICALITY = 0.1  # below this, no article is about the question


def lesson_of(match: Match, chances: Floats) -> Lesson | None:
    """The lesson with the most votes, if the corpus has an embedded article on the question."""
    votes, is_on_topic = defaultdict[str, float](float), False
    for at, (passage, weight) in enumerate(zip(match.retrieved.passages, relevance(match, chances), strict=True)):
        if lesson := match.corpus.page(passage.page).lesson:
            votes[lesson] += weight**_SHARPNESS
            is_on_topic |= max(match.topicality[at], match.about_claims[:, at].max()) >= _MIN_TOPICALITY
    return lessons()[max(votes, key=votes.__getitem__)] if is_on_topic else None
