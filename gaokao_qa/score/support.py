"""Whether a sentence is on a question's topic, and whether it supports a claim: two logistic models.

`python -m eval.train_support` fits them to labelled sentences.
"""

import re
from functools import cache
from math import log, log1p
from pathlib import Path
from typing import NamedTuple

import numpy as np
import orjson

from gaokao_qa.common.probability import Floats, normalised
from gaokao_qa.questions.logic import last_clause
from gaokao_qa.score.match import Match
from gaokao_qa.score.timeline import relation
from gaokao_qa.text import fold, squeeze

WEIGHTS = Path(__file__).parent / "weights" / "support.json"
_TRIED = 4  # sentences for each claim
_LEAST_SHARE = 0.12  # of a claim's weight
_DENIED_SHARE = 0.55  # the same, for a sentence to deny it
_NUMBER = re.compile(r"\d{2,}")
_SUREST = 0.9  # no choice or key counts for more than this


class Pair(NamedTuple):
    """A claim, the row of a sentence, and their signals by name."""

    claim: int
    row: int
    signals: dict[str, float]
    is_denial: bool  # the sentence turns the claim round, or says the same under the mark of a wrong claim


@cache
def _weights() -> dict[str, dict[str, float]]:
    weights: dict[str, dict[str, float]] = orjson.loads(WEIGHTS.read_bytes())
    return weights


def log_odds(model: str, pair: Pair) -> float:
    """Of "on topic" or "supports". The latter lacks what `with_belief` adds."""
    weights = _weights()[model]
    return sum(weights.get(name, 0) * value for name, value in pair.signals.items())


def belief_signal(chance: float) -> float:
    """The log odds that a claim is true, within bounds."""
    chance = min(max(chance, 1 - _SUREST), _SUREST)
    return log(chance / (1 - chance))


def with_belief(strength: float, chance: float) -> float:
    """The log odds of support, given the claim's chance: a sentence that mentions a wrong option rarely supports it."""
    return strength + _weights()["supports"]["belief"] * belief_signal(chance)


def held_with_titles(match: Match) -> Floats:
    """Sentences by terms. A sentence counts as holding its page's title, which it often leaves unsaid."""
    overlap = match.overlap
    titles = [fold(match.corpus.page(passage.page).title) for passage in overlap.passages]
    in_titles = np.array([[term in title for term in overlap.terms] for title in titles], bool)
    return np.asarray(np.maximum(overlap.held, in_titles.reshape(-1, len(overlap.terms))[overlap.owners]))


def candidates(match: Match) -> list[Pair]:
    """For each claim, the few sentences that share most with it and with the stem; and the best that denies it."""
    overlap, logic = match.overlap, match.logic
    held = held_with_titles(match)
    only_stem = overlap.weights[0] * ~(overlap.weights[1:] > 0)  # claims by terms
    stem_weights = only_stem @ held.T
    stem_shares = stem_weights / np.maximum(only_stem.sum(1, keepdims=True), 1e-9)
    asked = last_clause(logic.stem)
    ask_shares = held @ normalised(overlap.weights[0] * [term in asked for term in overlap.terms])
    plain_shares = normalised(overlap.weights[1:]) @ overlap.held.T
    stem_in_passages = overlap.in_passage @ match.stem_terms
    out_of_period = relation(match.passage_dates, match.stem_dates)[1:].sum(0)

    on_topic = 0.1 + match.relative_topicality[overlap.owners] ** 2 + 2 * stem_shares
    fitness = (match.shared + plain_shares) * on_topic
    stating = fitness * ((match.shared >= _LEAST_SHARE) & ~match.is_reversed & ~overlap.is_wrong)
    holds_most = np.minimum(match.shared, plain_shares) >= _DENIED_SHARE
    denying = fitness * (holds_most & (match.is_reversed != overlap.is_wrong))
    found = []
    for claim in range(len(logic.claims)):
        wording = squeeze(fold(logic.claims[claim]))
        characters, numbers = set(wording) - match.corpus.stop_words, _NUMBER.findall(fold(logic.claims[claim]))
        for row in [*_best(stating[claim], _TRIED), *_best(denying[claim], 1)]:
            sentence, passage = squeeze(fold(overlap.sentence(row)[1])), overlap.owners[row]
            # 1911 holds every pair of 1919, and a claim that is little but a number is not stated without it.
            lacks_number = any(number not in sentence for number in numbers)
            if lacks_number and len(wording) <= 4 + sum(map(len, numbers)):
                continue
            rivals = [share for at, share in enumerate(match.shared[:, row].tolist()) if at != claim]
            signals = {
                "constant": 1,
                "claim": match.shared[claim, row],
                "whole claim": plain_shares[claim, row],
                "characters": len(characters & set(sentence)) / max(len(characters), 1),
                "word for word": wording in sentence,
                "lacks number": lacks_number,
                "claim weight": log1p(overlap.weights[claim + 1].sum()),
                "rival": max(rivals, default=0) * (logic.kind == "plain"),
                "stem": stem_shares[claim, row] ** 0.5,
                "stem weight": log1p(stem_weights[claim, row]),
                "stem length": log1p(overlap.weights[0].sum()),
                "what is asked": ask_shares[row],
                "stem in passage": stem_in_passages[passage] ** 0.5,
                "topicality": match.relative_topicality[passage],
                "named by stem": match.named_by_stem[passage],
                "named by claim": match.named_by_claims[claim, passage],
                "quoted": match.is_quoted[passage],
                "out of period": out_of_period[passage],
                "statement": logic.kind != "plain",
            }
            values = {name: float(value) for name, value in signals.items()}
            found.append(Pair(claim, row, values, bool(denying[claim, row])))
    return found


def _best(fitness: Floats, count: int) -> list[int]:
    rows = np.flatnonzero(fitness)
    best: list[int] = rows[np.argsort(-fitness[rows], kind="stable")[:count]].tolist()
    return best
