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

from gaokao_qa.common.probability import Floats
from gaokao_qa.index.vectors import idf
from gaokao_qa.score.match import Match
from gaokao_qa.score.polarity import WRONG_CLAIM
from gaokao_qa.text import fold, squeeze

WEIGHTS = Path(__file__).parent / "weights" / "support.json"
_TRIED = 4  # sentences for each claim
_LEAST_SHARE = 0.12  # of a claim's weight
_DENIED_SHARE = 0.55  # the same, for a sentence to deny it
_OF_A_DENIAL = 0.76  # of its characters, that the claim and the stem must have
_NEGATIONS = "并不未没有无非尚"
_CLAUSE = re.compile(r"[^,;。]+")
_UNKNOWN = 0.3  # the weight of a term that no page has, against the rarest that one has
_ALL_OF_A_CLAIM, _MOST_OF_THE_STEM = 0.9, 0.55
_PLAINLY = 1.0  # the least log odds of a sentence that has both
_OFF_TOPIC = 0.1  # what a sentence with nothing of the stem keeps of its fitness
_RUN = 4  # characters
_RARE_TERM = 7  # about its idf among the embedded articles
_BESIDE_A_NUMBER = 4  # characters
_NUMBER = re.compile(r"\d{2,}")
_SUREST = 0.9  # no choice or key counts for more than this


class Pair(NamedTuple):
    """A claim, the row of a sentence, and their signals by name."""

    claim: int
    row: int
    signals: dict[str, float]
    is_denial: bool  # the sentence turns the claim round, or says the same under the mark of a wrong claim
    is_plain: bool  # it has all of the claim and most of the stem, which in a short question is few words


class _Wording(NamedTuple):
    """Of a claim."""

    characters: set[str]  # without the stop words
    needed_numbers: list[str]  # its numbers, if it has little else

    @classmethod
    def of(cls, claim: str, stop_words: frozenset[str]) -> "_Wording":
        folded = fold(claim)
        squeezed, numbers = squeeze(folded), _NUMBER.findall(folded)
        is_little_else = len(squeezed) <= _BESIDE_A_NUMBER + sum(map(len, numbers))
        return cls(set(squeezed) - stop_words, numbers if is_little_else else [])


@cache
def _weights() -> dict[str, dict[str, float]]:
    weights: dict[str, dict[str, float]] = orjson.loads(WEIGHTS.read_bytes())
    return weights


def log_odds(model: str, pair: Pair) -> float:
    """Of "on topic" or "supports". The latter lacks what `with_belief` adds."""
    weights = _weights()[model]
    fitted = sum(weights[name] * value for name, value in pair.signals.items())
    return max(fitted, _PLAINLY) if pair.is_plain else fitted


def belief_signal(chance: float) -> float:
    """The log odds that a claim is true, within bounds."""
    chance = min(max(chance, 1 - _SUREST), _SUREST)
    return log(chance / (1 - chance))


def with_belief(strength: float, chance: float) -> float:
    """The log odds of support, given the claim's chance: a sentence that mentions a wrong option rarely supports it."""
    return strength + _weights()["supports"]["belief"] * belief_signal(chance)


def _stem_shares(match: Match, in_sentences: Floats) -> Floats:
    """For each sentence, the mean of its own and its passage's share of the stem.

    Words that no page has count for little, or in a small index they would outweigh all that it does have.
    """
    weights = match.overlap.weights[0] * ~(match.overlap.weights[1:] > 0).any(0)
    is_known = match.overlap.frequencies > 0
    weights = np.where(is_known, weights, np.minimum(weights, (weights * is_known).max()) * _UNKNOWN)
    held = (in_sentences @ weights + (match.overlap.in_passage @ weights)[match.overlap.owners]) / 2
    return np.asarray(held / max(weights.sum(), 1e-9))


class Comparison:
    """A question's claims against the sentences found for it. Arrays are claims by sentences."""

    def __init__(self, match: Match) -> None:
        self.match, overlap, logic = match, match.overlap, match.logic
        # A sentence counts as holding its page's title, which it often leaves unsaid.
        held = np.maximum(overlap.held, overlap.in_title[overlap.owners])
        self.stem_shares = _stem_shares(match, held)  # by sentence
        # In units of the rarest possible term, so that an index's size does not matter.
        weights = overlap.weights / idf(match.corpus.size, np.ones(1))
        self.claim_weights = weights[1:] @ overlap.held.T
        self.stem_weights = (weights[0] * (weights[1:] == 0)) @ held.T  # without the claim's terms
        self.stem_ranks = self.stem_weights / np.maximum(self.stem_weights.max(1, keepdims=True, initial=0), 1e-9)
        self.stem_in_passages = overlap.in_passage @ match.stem_terms
        self.out_of_period = match.against_stem_dates[1:].sum(0)
        self.stem_runs = _runs(squeeze(fold(logic.stem)))
        self._wordings = [_Wording.of(claim, match.corpus.stop_words) for claim in logic.claims]

        whole_shares = match.whole_shares
        self.is_plain = (whole_shares >= _ALL_OF_A_CLAIM) & (self.stem_shares >= _MOST_OF_THE_STEM)
        on_topic = _OFF_TOPIC + match.sentence_topicality**2 + 2 * self.stem_ranks**2
        fitness = (match.shared + whole_shares) * on_topic
        self.stating = fitness * ((match.shared >= _LEAST_SHARE) & ~match.is_reversed & ~overlap.is_wrong)
        holds_most = np.minimum(match.shared, whole_shares) >= _DENIED_SHARE
        # A wrong claim is put right by the next sentence. A claim that is as close to that one is not the wrong claim.
        closeness = self.claim_weights + self.stem_weights
        is_corrected = overlap.is_wrong & (np.roll(closeness * ~match.is_reversed, -1, axis=1) >= closeness)
        self.denying = fitness * (holds_most & (match.is_reversed != overlap.is_wrong) & ~is_corrected)

    def pair(self, claim: int, row: int) -> Pair | None:
        """None if the claim is little but a number, and the sentence lacks it: 1911 holds every pair of 1919."""
        match, passage = self.match, self.match.overlap.owners[row]
        sentence, (characters, needed_numbers) = squeeze(match.overlap.folded(row)), self._wordings[claim]
        if any(number not in sentence for number in needed_numbers):
            return None
        if self.denying[claim, row] and not self._denies_no_more(characters, row):
            return None
        signals = {
            "constant": 1,
            "claim weight": log1p(_RARE_TERM * self.claim_weights[claim, row]),
            "claim's characters": len(characters.intersection(sentence)) / max(len(characters), 1),
            "stem weight": log1p(_RARE_TERM * self.stem_weights[claim, row]),
            "stem and claim": self.stem_ranks[claim, row] * match.shared[claim, row],
            "runs of the stem": log1p(len([run for run in self.stem_runs if run in sentence])),
            "stem in passage": self.stem_in_passages[passage] ** 0.5,
            "topicality": match.relative_topicality[passage],
            "named by stem": match.named_by_stem[passage],
            "out of period": self.out_of_period[passage],
        }
        values = {name: float(value) for name, value in signals.items()}
        return Pair(claim, row, values, bool(self.denying[claim, row]), bool(self.is_plain[claim, row]))

    def _denies_no_more(self, characters: set[str], row: int) -> bool:
        """Whether the question has most of what a sentence denies. 甲导致乙 may be wrong while 甲 is the answer."""
        overlap = self.match.overlap
        folded = overlap.folded(row)
        parts = [WRONG_CLAIM.sub("", folded)] if overlap.is_wrong[row] else _CLAUSE.findall(folded)
        denied = set(squeeze(max(parts, key=lambda part: len(characters.intersection(part)), default="")))
        denied -= {*self.match.corpus.stop_words.intersection(denied), *_NEGATIONS}
        return len(denied & {*characters, *fold(self.match.logic.stem)}) >= _OF_A_DENIAL * len(denied)


def candidates(compared: Comparison) -> list[Pair]:
    """For each claim, the few sentences that share most with it and with the stem; and the best that denies it."""
    pairs = (
        compared.pair(claim, row)
        for claim in range(len(compared.stating))
        for row in [*_best(compared.stating[claim], _TRIED), *_best(compared.denying[claim], 1)]
    )
    return [pair for pair in pairs if pair]


def _runs(squeezed: str) -> set[str]:
    return {squeezed[at : at + _RUN] for at in range(len(squeezed) - _RUN + 1)}


def _best(fitness: Floats, count: int) -> list[int]:
    rows = fitness.nonzero()[0]
    best: list[int] = rows[(-fitness[rows]).argsort(kind="stable")[:count]].tolist()
    return best
