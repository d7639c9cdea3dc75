"""Which of the retrieved passages and pages an answer rests on, once the options' chances are known."""

import numpy as np

from gaokao_qa.common.probability import Floats, normalised
from gaokao_qa.index.corpus import Passage
from gaokao_qa.score.match import Match

_CLAIM_WEIGHT = 0.5  # against the stem's 1
_OFF_TOPIC_CREDIT = 0.3  # what a passage on a likely claim keeps if it is not about the stem at all
_NAMED_BY_STEM, _NAMED_BY_CLAIM = 0.15, 1.2  # chosen on the development set's gold pages
_PAGE_CUT = 0.7  # of the best page's relevance
_MAX_PAGES = 6


def belief(match: Match, chances: Floats) -> Floats:
    """A weight for each claim, summing to 1, that goes mostly to those which are probably true."""
    true_options = chances if match.logic.sign > 0 else 1 - chances
    return normalised((true_options @ match.logic.membership) ** 2)


def relevance(match: Match, chances: Floats) -> Floats:
    """How far each passage is about the stem, and about the claims that are probably true."""
    on_topic = match.relative_topicality
    on_claims = belief(match, chances) @ match.about_claims
    return np.asarray(on_topic + _CLAIM_WEIGHT * on_claims * (_OFF_TOPIC_CREDIT + on_topic))


def ranked_passages(match: Match, chances: Floats) -> list[Passage]:
    """The passages, most relevant first."""
    return [match.retrieved.passages[at] for at in np.argsort(-relevance(match, chances), kind="stable").tolist()]


def kept_pages(match: Match, chances: Floats) -> list[int]:
    """As many pages as come close to the best one. A page gains from being named by the stem or a likely claim."""
    named = _NAMED_BY_STEM * match.named_by_stem + _NAMED_BY_CLAIM * belief(match, chances) @ match.named_by_claims
    scores = relevance(match, chances) + named
    ranking = np.argsort(-scores, kind="stable")
    close = ranking[scores[ranking] > _PAGE_CUT * scores.max(initial=0)].tolist()
    return list(dict.fromkeys(match.retrieved.passages[at].page for at in close))[:_MAX_PAGES]
