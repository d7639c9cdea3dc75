"""How well each retrieved passage matches the stem and each claim: what the signals and the citations start from."""

from functools import cached_property
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from gaokao_qa.common.probability import Floats, normalised
from gaokao_qa.index.corpus import Corpus
from gaokao_qa.questions.logic import Logic
from gaokao_qa.retrieve.gather import Retrieved
from gaokao_qa.score.dates import Span, cover, spans_in
from gaokao_qa.score.overlap import Matcher, Overlap
from gaokao_qa.score.polarity import NEGATED, directions
from gaokao_qa.score.timeline import on_scale, precision, relation
from gaokao_qa.text import fold

_K1, _B, _TYPICAL_PASSAGE = 1.2, 0.6, 350  # BM25's constants, and a length in characters
_ALSO_IN_STEM = 0.4  # what is left of a claim's term that the stem has too
_NAMED_BY_CLAIM, _NAMED_BY_STEM, _QUOTED = 0.5, 0.5, 0.15  # a passage's gain when the question points to its page
_BROAD_PAGE = 0.3  # the share of the stem's gain that a page on a long age, or on none, still gets
_IN_PERIOD, _OUT_OF_PERIOD = 0.25, 0.35  # a passage's gain, and its loss
_PULL_OF_NARROW_DATES = 0.3  # an exponent; at 0 a long age would do as well as a year
_NEGATED_SHARE = 0.25  # of what a claim and a sentence share, that must be negated in only one for them to disagree


def saturation(counts: Floats, lengths: Floats) -> Floats:
    """BM25's weight for a term in n of a passage's sentences: n (k1 + 1) / (n + k1 (1 - b + b length / typical))."""
    damping = _K1 * (1 - _B + _B * lengths[:, None] / _TYPICAL_PASSAGE)
    return np.asarray(counts * (_K1 + 1) / (counts + damping))


def distinctive_terms(claims: Floats, stem: Floats) -> Floats:
    """Each claim's term weights, summing to 1. A term tells less if the stem or the other claims have it too."""
    claims_with_term = np.maximum((claims > 0).sum(0), 1)
    return normalised(claims / claims_with_term * np.where(stem > 0, _ALSO_IN_STEM, 1))


def stated_dates(text: str, stem: str) -> list[Span]:
    """The dates in a stem or a claim. A bare number is a year if the stem speaks of years."""
    is_bare_year = text.isdecimal() and "年" in stem
    return spans_in(fold(text) + ("年" if is_bare_year else ""))


class Match:
    """One question against its passages. An array of two axes is claims by passages, or claims by sentences."""

    def __init__(self, corpus: Corpus, logic: Logic, retrieved: Retrieved) -> None:
        matcher, passages = corpus.derived(Matcher), retrieved.passages
        self.corpus, self.logic, self.retrieved = corpus, logic, retrieved
        self.overlap = overlap = Overlap(matcher, logic.texts, passages)

        # Which passages are of a page that the question names or quotes.
        pages = [passage.page for passage in passages]
        pointed_to = [*retrieved.concept_pages, retrieved.quote_pages]
        is_named = np.array([[page in some for page in pages] for some in pointed_to], float)
        self.named_by_stem, self.named_by_claims, self.is_quoted = is_named[0], is_named[1:-1], is_named[-1]

        # Dates as written, for the stem and then each claim; and on the time scale.
        self.dates = [stated_dates(text, logic.stem) for text in logic.texts]
        self.stem_dates = on_scale(self.dates[0])
        self.claim_dates = on_scale([cover(spans) for spans in self.dates[1:]])
        self.passage_dates = on_scale([matcher.subject_span(page) for page in pages])
        self.narrowness = precision(self.passage_dates)
        self.against_stem_dates = relation(self.passage_dates, self.stem_dates)  # within, after and before, by passages

        # `about_` weighs repeated mentions as BM25 does; `in_` is the share of a claim's weight that is there at all.
        self.stem_terms = normalised(overlap.weights[0])
        self.claim_terms = distinctive_terms(overlap.weights[1:], self.stem_terms)
        saturated = saturation(overlap.counts, np.array([end - start for _, start, end in passages], float))
        self.about_stem = saturated @ self.stem_terms
        self.about_claims = self.claim_terms @ saturated.T * (1 + _NAMED_BY_CLAIM * self.named_by_claims)
        self.in_passages = self.claim_terms @ overlap.in_passage.T
        self.stem_in_sentences = overlap.held @ self.stem_terms
        self.shared = self.claim_terms @ overlap.held.T  # whatever the sentence says of it
        self.denied = self.claim_terms @ overlap.denied.T
        self.in_sentences = self.shared - self.denied
        self.whole_shares = normalised(overlap.weights[1:]) @ overlap.held.T  # not stressing distinctive terms
        self.in_best_sentences = np.maximum.reduceat(self.in_sentences, overlap.firsts, axis=1)

    @cached_property
    def is_reversed(self) -> NDArray[np.bool_]:
        """Claims by sentences: whether the one negates what they share and the other does not, or says the opposite."""
        claims = [fold(claim) for claim in self.logic.claims]
        return np.asarray(self._differs_in_negation(claims) != self._is_opposite(claims))

    def _differs_in_negation(self, claims: list[str]) -> NDArray[np.bool_]:
        overlap, negations = self.overlap, ["\n".join(NEGATED.findall(claim)) for claim in claims]
        if any(negations):
            is_negated = np.array([[term in negation for term in overlap.terms] for negation in negations])
            plain_terms, negated_terms = self.claim_terms * ~is_negated, self.claim_terms * is_negated
            unlike = plain_terms @ overlap.negated.T + negated_terms @ (overlap.held - overlap.negated).T
        else:
            unlike = self.claim_terms @ overlap.negated.T
        return np.asarray(unlike > _NEGATED_SHARE * self.shared)

    def _is_opposite(self, claims: list[str]) -> NDArray[np.bool_]:
        of_claims = directions("\n".join(claims), [0, *accumulate(len(claim) + 1 for claim in claims[:-1])])
        if not len(pairs := np.flatnonzero(of_claims.any(0))):
            return np.zeros(self.shared.shape, bool)
        return np.asarray((of_claims[:, None, pairs] * self.overlap.directions[:, pairs] < 0).any(2))

    @cached_property
    def fitness_to_date(self) -> Floats:
        """How well each passage can date what it is about: not at all without dates, and best with a single year."""
        return self.narrowness**_PULL_OF_NARROW_DATES

    @cached_property
    def topicality(self) -> Floats:
        """How far each passage is about the question: by the stem's words, its concepts and its period."""
        pointed_to = _NAMED_BY_STEM * self.named_by_stem * (_BROAD_PAGE + (1 - _BROAD_PAGE) * self.narrowness)
        pointed_to += _QUOTED * self.is_quoted
        within, after, before = self.against_stem_dates
        timeliness = _IN_PERIOD * within * self.narrowness - _OUT_OF_PERIOD * (after + before)
        return np.asarray(self.about_stem * (1 + pointed_to) * (1 + timeliness))

    @cached_property
    def relative_topicality(self) -> Floats:
        """As a share of the best passage's."""
        return self.topicality / max(self.topicality.max(initial=0), 1e-9)

    @cached_property
    def sentence_topicality(self) -> Floats:
        """The relative topicality of each sentence's passage."""
        return self.relative_topicality[self.overlap.owners]
