"""The evidence signals of each claim, which the ranker weighs.

Trained rankers know a signal by its name, so a released signal keeps its name and its meaning.
"""

import numpy as np

from gaokao_qa.common.probability import Floats, normalised
from gaokao_qa.score.match import Match
from gaokao_qa.score.timeline import precision, relation
from gaokao_qa.syllabus import SUBJECTS

_SHARPNESSES = (2, 5, 12)  # from many passages counting, to little but the best
_LIFT_SMOOTHING = 0.03
_NO_WORD_LIFT = 3  # stands in for the least lift of a claim that has no two-character word
_RAREST = 1e-3  # share of pages
_CLAIM_AGAINST_STEM = 0.3
_MARK_LENGTH = 5  # characters, as in 错误说法：
_PERIOD_PASSAGES = 2  # the best passages, whose dates imply the question's period


def features(match: Match) -> dict[str, Floats]:
    """Each signal, by "group/name", with a value for each claim."""
    groups = {
        "passages": _holding(match) | _expectation(match),
        "statements": _statements(match),
        "concepts": _concepts(match),
        "time": _time(match),
        "options": _options(match),
        "subject": {name: np.array(name == match.retrieved.subjects[0], float) for name in SUBJECTS},
    }
    ones = np.ones(len(match.logic.claims))
    return {f"{group}/{name}": ones * value for group, some in groups.items() for name, value in some.items()}


def sharpened(weights: Floats, power: float) -> Floats:
    """A distribution along the last axis, in which the greatest weights take more the higher the power."""
    return normalised((weights / np.maximum(weights.max(-1, keepdims=True, initial=0), 1e-9)) ** power)


def lift(expected: Floats, background: Floats) -> Floats:
    """ln(a term's chance on this topic / its chance on any page), smoothed."""
    return np.asarray(np.log((expected + _LIFT_SMOOTHING) / (background + _LIFT_SMOOTHING)))


def _top(values: Floats) -> Floats:
    return np.asarray(values.max(-1, initial=0))


def _background(match: Match) -> Floats:
    """The share of all pages that have each term."""
    return np.asarray((match.overlap.frequencies + 1) / (match.corpus.size + 1))


def _holding(match: Match) -> dict[str, Floats]:
    """How much of a claim the stem, a sentence or a passage holds or denies, on the topic and off it."""
    overlap, logic, topicality = match.overlap, match.logic, match.topicality
    on_topic = match.relative_topicality[overlap.owners]  # of each sentence
    stem_in_sentences = overlap.held @ match.stem_terms
    denied = match.claim_terms @ overlap.denied.T
    shared_characters = [len({*claim} & {*logic.stem}) / (len({*claim}) or 1) for claim in logic.claims]
    return {
        "stem found": _top(match.about_stem),
        "said by stem": normalised(overlap.weights[1:]) @ (match.stem_terms > 0),
        "characters of stem": np.array(shared_characters),
        "known terms": match.claim_terms @ (overlap.frequencies > 0),
        "rarity": match.claim_terms @ np.log(np.maximum(_background(match), _RAREST)),
        "anywhere": _top(match.in_sentences),
        "anywhere in a passage": _top(match.in_passages),
        "with stem in a sentence": np.sqrt(_top(match.in_sentences * stem_in_sentences)),
        "with stem in a passage": np.sqrt(_top(match.in_passages * topicality)),
        "sentence on topic": _top(match.in_sentences**2 * on_topic**2),
        "sentence off topic": _top(match.in_sentences**2 * (1 - on_topic)),
        "denied": _top(denied**2),
        "denied on topic": _top(denied * on_topic**2),
        "near stem": match.in_sentences @ sharpened(stem_in_sentences * on_topic, 3),
        "gain": _top(topicality + _CLAIM_AGAINST_STEM * match.about_claims) - _top(topicality),
    }


def _expectation(match: Match) -> dict[str, Floats]:
    """Taking topicality as each passage's chance of being the question's topic: how expected a claim's terms are."""
    is_whole_word = match.overlap.plain_weights[1:] == 1
    found = {}
    for power in _SHARPNESSES:
        topic = sharpened(match.topicality, power)
        expected = topic @ match.overlap.in_passage
        lifts = lift(expected, _background(match))
        found[f"expected {power}"] = match.claim_terms @ expected
        found[f"lift {power}"] = match.claim_terms @ lifts
        found[f"least lift {power}"] = np.where(is_whole_word, lifts, _NO_WORD_LIFT).min(1)
        found[f"best sentence {power}"] = match.in_best_sentences @ topic
        found[f"reverse {power}"] = sharpened(match.about_claims, power) @ match.relative_topicality
    return found


def _statements(match: Match) -> dict[str, Floats]:
    """How close a claim comes to a sentence that says the same, to one that says the reverse, and to a wrong claim."""
    overlap, is_reversed = match.overlap, match.is_reversed
    on_topic = match.relative_topicality[overlap.owners]
    whole_claims = normalised(overlap.weights[1:]) @ overlap.held.T
    is_asked = (overlap.plain_weights[1:] > 0) | (overlap.plain_weights[0] > 0)
    lengths = np.array([end - start for start, end in overlap.sentences]) - _MARK_LENGTH * overlap.is_wrong
    explained = np.minimum(is_asked @ overlap.held.T / np.maximum(lengths, 1), 1)  # of a sentence, by stem and claim
    stem_in_sentences = overlap.held @ match.stem_terms
    closeness = {
        "anywhere": whole_claims**2,
        "on topic": match.shared**2 * on_topic,
        "both ways": match.shared * whole_claims * explained,
        "with stem": match.shared * np.sqrt(stem_in_sentences),
    }
    sides = {
        "same": ~is_reversed & ~overlap.is_wrong,
        "reverse": is_reversed & ~overlap.is_wrong,
        "wrong claim": ~is_reversed & overlap.is_wrong,
        "reverse of a wrong claim": is_reversed & overlap.is_wrong,
    }
    stance = np.where(is_reversed == overlap.is_wrong, 1, -1)
    found = {}
    for measure, close in closeness.items():
        for side, is_on_side in sides.items():
            found[f"{side}, {measure}"] = _top(close * is_on_side)
        found[f"stance of the closest, {measure}"] = (sharpened(close, 4) * stance).sum(1) * np.sqrt(_top(close))
    return found


def _concepts(match: Match) -> dict[str, Floats]:
    """What the pages that a claim names say of the stem, and the reverse."""
    named, on_topic = match.named_by_claims, match.relative_topicality
    return {
        "has one": _top(named),
        "its page on topic": _top(named * on_topic),
        "its page off topic": _top(named * (1 - on_topic)),
        "its page holds stem": _top(named * match.about_stem),
        "its page holds claim": _top(named * match.in_best_sentences),
        "on a stem page": _top(match.named_by_stem * match.in_best_sentences),
        "on a quoted page": _top(match.is_quoted * match.in_best_sentences),
    }


def _time(match: Match) -> dict[str, Floats]:
    """Whether a claim's dates, concepts and passages lie within, after or before the period stated or implied."""
    narrowness = precision(match.passage_dates)
    implied = match.passage_dates[np.argsort(-match.topicality * narrowness**0.3)[:_PERIOD_PASSAGES]]
    typical = sharpened(match.about_claims, 6)
    found = {}
    for name, period in (("stated", match.stem_dates), ("implied", implied)):
        of_passages, of_claims = relation(match.passage_dates, period), relation(match.claim_dates, period)
        of_passages[0] *= narrowness**0.5  # a page on a long age is within any period
        for side, passages, claims in zip(("within", "after", "before"), of_passages, of_claims, strict=True):
            found[f"date {side} {name}"] = claims
            found[f"concept {side} {name}"] = _top(match.named_by_claims * passages)
            found[f"attested {side} {name}"] = _top(match.in_best_sentences**2 * passages)
            found[f"typically {side} {name}"] = typical @ passages
    return found


def _options(match: Match) -> dict[str, Floats]:
    """False options tend to be variations on the true one."""
    terms = np.sqrt(normalised((match.overlap.plain_weights[1:] > 0).astype(float)))
    topics = np.sqrt(sharpened(match.about_claims, 4))
    return {
        "like another": _top(terms @ terms.T * (1 - np.eye(len(terms)))),
        "on the others' topic": (topics @ topics.T).mean(1),
        "length": np.log([len(claim) + 1 for claim in match.logic.claims]),
    }
