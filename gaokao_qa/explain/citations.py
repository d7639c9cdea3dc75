"""Picks the sentences to show as evidence."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from gaokao_qa.answer import Evidence
from gaokao_qa.common.probability import Floats, normalised
from gaokao_qa.index.corpus import Corpus, Passage
from gaokao_qa.score.chronology import asked_extreme, date_claims
from gaokao_qa.score.match import Match
from gaokao_qa.score.overlap import Overlap
from gaokao_qa.text import fold

_MIN_CLAIM_SHARE = 0.45  # of a claim's weight, that a sentence must hold
_MIN_CENTRAL_SHARE = 0.3  # the same, for several words in one of the best passages
_MIN_STEM_SHARE = 0.08  # of the stem's weight, that the sentence's passage must hold
_MIN_TOPICALITY = 0.3  # of the best passage's
_MIN_WORDS = 4.3  # shared with claim and stem together, unless the passage holds a third of a short stem
_ONLY_A_NUMBER = re.compile(r"\D{0,4}(\d+)\D{0,4}")
_PER_CLAIM = 2
_MAX_SENTENCE = 300


def cite_options(match: Match, labels: list[str], chances: Floats) -> list[Evidence]:
    """A claim's sentences go to the likeliest option that makes it. A claim that loses gets only its best."""
    found: dict[str, list[int]] = {label: [] for label in labels}
    if match.logic.kind == "ordering" or asked_extreme(match):  # the opening sentence gives a page's dates
        cited = [[int(match.overlap.firsts[at])] if at >= 0 else [] for at in date_claims(match).passages]
    else:
        cited = cite(match.overlap, match.topicality, match.named_by_claims + match.is_quoted)
    for claim, sentences in enumerate(cited):
        if makers := [at for at, some in enumerate(match.logic.options) if claim in some]:
            maker = max(makers, key=chances.__getitem__)
            found[labels[maker]] += sentences if maker == chances.argmax() else sentences[:1]
    return as_evidence(match.overlap, found)


def cite(overlap: Overlap, topicality: Floats | None = None, named: Floats | None = None) -> list[list[int]]:
    """For each text after the stem, the sentences that hold much of it in a passage about the stem, best first.

    `named` is claims by passages: a page that the claim names, or the stem quotes, needs fewer words in common.
    """
    stem, claims = normalised(overlap.weights[0]), normalised(overlap.weights[1:])
    about_stem = overlap.in_passage @ stem
    topicality = about_stem if topicality is None else topicality
    relative = topicality / max(topicality.max(initial=0), 1e-9)
    on_topic = (about_stem >= _MIN_STEM_SHARE) & (relative >= _MIN_TOPICALITY)
    words = overlap.plain_weights * [len(term) > 1 for term in overlap.terms]
    shares, claim_words = overlap.held @ claims.T, overlap.held @ words[1:].T
    stem_words = np.where(about_stem > 1 / 3, _MIN_WORDS, overlap.in_passage @ words[0])[overlap.owners, None]
    if named is not None:
        stem_words = stem_words + 2 * named.T[overlap.owners]
    is_central = (relative[overlap.owners, None] > 0.8) & (claim_words > 2)
    is_cited = shares >= np.where(is_central, _MIN_CENTRAL_SHARE, _MIN_CLAIM_SHARE)
    is_cited &= (claim_words > 0) & (claim_words + stem_words >= _MIN_WORDS)
    for claim, text in enumerate(overlap.texts[1:]):
        if number := _ONLY_A_NUMBER.fullmatch(fold(text)):  # 1911 holds every pair of 1919
            for row in is_cited[:, claim].nonzero()[0].tolist():
                is_cited[row, claim] = number[1] in fold(overlap.sentence(row)[1])
    weight = (topicality[overlap.owners] + 1.5 * overlap.held @ stem) * on_topic[overlap.owners]
    fitness = shares * is_cited * weight[:, None]
    best = np.argsort(-fitness, axis=0, kind="stable")[:_PER_CLAIM].T.tolist()
    return [[row for row in rows if fitness[row, at] > 0.6 * fitness[rows[0], at]] for at, rows in enumerate(best)]


def as_evidence(overlap: Overlap, sentences: Mapping[str, Sequence[int]]) -> list[Evidence]:
    """Each option's sentences, credited."""
    cited = ((label, *overlap.sentence(row)) for label, rows in sentences.items() for row in rows)
    found = (Evidence.of(label, page, text[:_MAX_SENTENCE].strip()) for label, page, text in cited)
    return list(dict.fromkeys(found))


def as_context(index: Corpus, passages: Sequence[Passage]) -> list[Evidence]:
    """Whole passages, credited."""
    return [
        Evidence.of("", index.page(page), index.page(page).text[start:end].strip()) for page, start, end in passages
    ]
