"""The evidence signals of each claim, which the ranker weighs.

Trained rankers know a signal by its name, so a released signal keeps its name and its meaning.
"""

import numpy as np

from gaokao_qa.common.probability import Floats, normalised
from gaokao_qa.score.match import Match
from gaokao_qa.score.timeline import relation
from gaokao_qa.syllabus import SUBJECTS

_SHARPNESSES = (2, 5, 12)  # from many passages counting, to little but the best
_SIDES = ("within", "after", "before")  # of a period
_LIFT_SMOOTHING = 0.03
_NO_WORD_LIFT = 3  # stands in for the least lift of a claim that has no two-character word
_RAREST = 1e-3  # share of pages
_CLAIM_AGAINST_STEM = 0.3
_MARK_LENGTH = 5  # characters, as in 错误说法：
_PERIOD_PASSAGES = 2  # the best passages, whose dates imply the question's period


def features(match: Match) -> dict[str, Floats]:
    """Each signal, by "group/name", with a value for each claim."""
    count, subject = len(match.logic.claims), match.retrieved.subjects[0]
    groups = {
        "passages": _holding(match) | _expectation(match),
        "statements": _statements(match),
        "concepts": _concepts(match),
        "time": _time(match),
        "options": _options(match),
        "subject": {name: np.full(count, float(name == subject)) for name in SUBJECTS},
    }
    return {f"{group}/{name}": values for group, some in groups.items() for name, values in some.items()}


def sharpened(weights: Floats, power: float | Floats) -> Floats:
    """A distribution along the last axis, in which the greatest weights take more the higher the power."""
    return normalised(_relative(weights) ** power)


def _relative(weights: Floats) -> Floats:
    """As shares of the greatest along the last axis."""
    return np.asarray(weights / np.maximum(_top(weights)[..., None], 1e-9))


def lift(expected: Floats, background: Floats) -> Floats:
    """ln(a term's chance on this topic / its chance on any page), smoothed."""
    return np.asarray(np.log((expected + _LIFT_SMOOTHING) / (background + _LIFT_SMOOTHING)))


def _top(values: Floats) -> Floats:
    """The greatest along the last axis, or 0."""
    greatest: Floats = np.maximum.reduce(values, -1, initial=0)
    return greatest


def _background(match: Match) -> Floats:
    """The share of all pages that have each term."""
    return np.asarray((match.overlap.frequencies + 1) / (match.corpus.size + 1))


def _holding(match: Match) -> dict[str, Floats]:
    """How much of a claim the stem, a sentence or a passage holds or denies, on the topic and off it."""
    overlap, logic, topicality = match.overlap, match.logic, match.topicality
    on_topic, stem_in_sentences, denied = match.sentence_topicality, match.stem_in_sentences, match.denied
    of_stem = set(logic.stem)
    shared_characters = [len(of_stem.intersection(claim)) / (len(set(claim)) or 1) for claim in logic.claims]
    return {
        "stem found": np.full(len(logic.claims), _top(match.about_stem)),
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
    powers = np.array(_SHARPNESSES, float)[:, None]
    topics = sharpened(match.topicality, powers)  # powers by passages
    expected = topics @ match.overlap.in_passage  # powers by terms
    lifts = lift(expected, _background(match))
    is_whole_word = match.overlap.plain_weights[1:] == 1
    by_power = {
        "expected": expected @ match.claim_terms.T,
        "lift": lifts @ match.claim_terms.T,
        "least lift": np.where(is_whole_word, lifts[:, None], _NO_WORD_LIFT).min(2),
        "best sentence": topics @ match.in_best_sentences.T,
        "reverse": sharpened(match.about_claims, powers[:, None]) @ match.relative_topicality,
    }
    return {f"{name} {power}": rows[at] for at, power in enumerate(_SHARPNESSES) for name, rows in by_power.items()}


def _statements(match: Match) -> dict[str, Floats]:
    """How close a claim comes to a sentence that says the same, to one that says the reverse, and to a wrong claim."""
    overlap, is_reversed, whole_claims = match.overlap, match.is_reversed, match.whole_shares
    is_asked = (overlap.plain_weights[1:] > 0) | (overlap.plain_weights[0] > 0)
    lengths = overlap.lengths - _MARK_LENGTH * overlap.is_wrong
    explained = np.minimum(is_asked @ overlap.held.T / np.maximum(lengths, 1), 1)  # of a sentence, by stem and claim
    closeness = {
        "anywhere": whole_claims**2,
        "on topic": match.shared**2 * match.sentence_topicality,
        "both ways": match.shared * whole_claims * explained,
        "with stem": match.shared * np.sqrt(match.stem_in_sentences),
    }
    sides = {
        "same": ~is_reversed & ~overlap.is_wrong,
        "reverse": is_reversed & ~overlap.is_wrong,
        "wrong claim": ~is_reversed & overlap.is_wrong,
        "reverse of a wrong claim": is_reversed & overlap.is_wrong,
    }
    close = np.array(list(closeness.values()))  # measures by claims by sentences
    closest = {side: _top(close * is_on_side) for side, is_on_side in sides.items()}
    stance = np.where(is_reversed == overlap.is_wrong, 1.0, -1.0)
    votes = normalised(np.square(np.square(_relative(close))))  # `sharpened` by 4; ** is slow on so many zeros
    closest["stance of the closest"] = (votes * stance).sum(2) * np.sqrt(_top(close))
    return {f"{name}, {measure}": rows[at] for at, measure in enumerate(closeness) for name, rows in closest.items()}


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
    implied = match.passage_dates[np.argsort(-match.topicality * match.fitness_to_date)[:_PERIOD_PASSAGES]]
    typical, count = sharpened(match.about_claims, 6), len(match.logic.claims)
    dates = np.concatenate([match.claim_dates, match.passage_dates])
    found: dict[str, Floats] = {}
    for name, period in (("stated", match.stem_dates), ("implied", implied)):
        related = relation(dates, period)
        of_claims, of_passages = related[:, :count], related[:, count:]
        of_passages[0] *= match.narrowness**0.5  # a page on a long age is within any period
        by_side = {
            "date": of_claims,
            "concept": _top(match.named_by_claims * of_passages[:, None]),
            "attested": _top(match.in_best_sentences**2 * of_passages[:, None]),
            "typically": of_passages @ typical.T,
        }
        found |= {f"{what} {side} {name}": rows[at] for at, side in enumerate(_SIDES) for what, rows in by_side.items()}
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
