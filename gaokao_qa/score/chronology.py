"""Questions that dates alone can settle: an order, the earliest or latest option, and when something happened."""

import re
from typing import NamedTuple

import numpy as np

from gaokao_qa.common.probability import Floats, normalised
from gaokao_qa.questions.logic import Logic, last_clause
from gaokao_qa.retrieve.passages import content_words
from gaokao_qa.score.dates import Span, cover, spans_in
from gaokao_qa.score.match import Match
from gaokao_qa.score.overlap import Matcher
from gaokao_qa.score.timeline import on_scale
from gaokao_qa.text import fold, squeeze

_BEGINS = "发生|出现|建立|成立|创立|创建|设立|签订|颁布|发明|问世|诞生|产生|爆发|开始|召开|发表"
_EXTREME = re.compile(rf"(?:{_BEGINS}|时间|年代)的?(?:时间)?最([早晚迟])|最([早先晚后迟])(?:{_BEGINS})的.{{0,4}}是$")
_WHEN = re.compile(rf"(?:({_BEGINS}|始)|结束|灭亡)(?:于|在|的(?:时间|年代|朝代|时期)[是为]?)(?:哪.{{0,3}}|何.)?$")
_DATE_LENGTH = 12
_NEAR_THE_START = np.array([0.9, 0.1])  # of a span's first and last year: things are ordered by when they began
_NAMES_IT = 0.7  # the share of a claim that a title must be for the page's dates to be the claim's
_TELLS_OF_IT = 0.7  # the share of a claim that a dated sentence must hold
_RESEMBLES_IT = 0.4  # the share that a page must hold for its dates to be a guess at the claim's
_ON_TOPIC_GAIN = 0.3  # of a sentence that is also about the question
_SENTENCES_TRIED = 8
_EVENT_YEARS = 12  # a sentence that gives a longer time does not date an event
_MONTH_PLACES = 13  # in a year: one for no month, then the twelve
_MONTH = re.compile(r"年(\d{1,2})月")
_SUBJECT = re.compile(r"[^(是]*(?:.{0,30}?(?:[又简也]称|称为)[^,。]*)?")  # the names with which a page opens
_CLAUSE = re.compile(r"[^,;。]+")
_IS_THE_TOPIC = 0.9  # relative topicality
_NARROW = 0.6  # precision on the time scale


class Dated(NamedTuple):
    """A claim's years, and the sentence that gives them: None where the claim itself does."""

    years: Span
    month: int  # 0 if it is not given
    row: int | None


class Dating(NamedTuple):
    """For each claim: its place on the time scale, and whether that is certain."""

    dates: Floats
    is_sure: Floats


def own_page(match: Match, claim: int) -> Dated | None:
    """The dates of the page that a claim is the name of. One that merely names a page, such as 加入联合国, has none."""
    overlap, text = match.overlap, match.logic.claims[claim]
    if not (concepts := match.retrieved.concepts[claim + 1]):
        return None
    length = sum(map(len, content_words(match.corpus, text)))
    if not any(len(squeeze(concept.title)) >= _NAMES_IT * length for concept in concepts):
        return None
    longest = max(concepts, key=lambda concept: len(concept.title))
    for at in np.flatnonzero(match.named_by_claims[claim]).tolist():
        page, start, _ = overlap.passages[at]
        years, row = match.corpus.derived(Matcher).subject_span(page), int(overlap.firsts[at])
        opening = overlap.folded(row)
        # A redirect may lead from a part to the whole, as from a battle to its war.
        if years and not start and page in longest.pages and longest.title in _SUBJECT.findall(opening)[0]:
            return Dated(years, _month(opening), row)
    return None


def dated(match: Match, claim: int) -> Dated | None:
    """When a claim happened: by its own words, else by its own page, else by a sentence that tells of it."""
    if years := cover(match.dates[claim + 1]):
        return Dated(years, _month(fold(match.logic.claims[claim])), None)
    return own_page(match, claim) or _by_sentence(match, claim)


def _by_sentence(match: Match, claim: int) -> Dated | None:
    """The year that last comes before the claim's words in a sentence."""
    overlap = match.overlap
    weights = normalised(overlap.weights[claim + 1])
    shares = overlap.held @ weights * ~overlap.is_wrong
    fitness = shares * (1 + _ON_TOPIC_GAIN * match.sentence_topicality)
    terms = [(overlap.terms[at], weights[at]) for at in np.flatnonzero(weights)]
    for row in np.argsort(-fitness, kind="stable")[:_SENTENCES_TRIED].tolist():
        if shares[row] < _TELLS_OF_IT:
            continue
        clauses = _CLAUSE.findall(overlap.folded(row))
        held = [sum(weight for term, weight in terms if term in clause) for clause in clauses]
        for clause in reversed(clauses[: held.index(max(held)) + 1]):
            if years := cover(spans_in(clause)):
                if years[1] - years[0] <= _EVENT_YEARS and "年" in clause:
                    return Dated(years, _month(clause), row)
                break
    return None


def _month(folded: str) -> int:
    """The month that follows the first year of a text."""
    found = _MONTH.match(folded, max(folded.find("年"), 0))
    return int(found[1]) if found else 0


def date_claims(match: Match) -> Dating:
    """A claim that nothing dates is guessed to be as old as the dated passage most about it."""
    found = [dated(match, claim) for claim in range(len(match.logic.claims))]
    years = np.array([np.add(it.years, it.month / _MONTH_PLACES) if it else (np.nan, np.nan) for it in found])
    dates, is_sure = on_scale(years.tolist()), np.array([it is not None for it in found])
    on_both = match.about_claims * (1 + match.about_stem) * (match.in_passages >= _RESEMBLES_IT)
    fitness = on_both * match.fitness_to_date * (1 + match.named_by_claims)
    for claim in np.flatnonzero(~is_sure & fitness.any(1)):
        dates[claim] = match.passage_dates[fitness[claim].argmax()]
    return Dating(dates @ _NEAR_THE_START, is_sure.astype(float))


def asked_period(match: Match) -> Span | None:
    """The years that a question is about: those in its stem, else those of the event that it names and is about."""
    if match.dates[0]:
        return cover(match.dates[0])
    is_topic = (match.relative_topicality >= _IS_THE_TOPIC) & (match.narrowness >= _NARROW)
    pages = [match.overlap.passages[at].page for at in np.flatnonzero(match.named_by_stem * is_topic).tolist()]
    return cover([years for page in pages if (years := match.corpus.derived(Matcher).subject_span(page))])


def asked_extreme(logic: Logic) -> int:
    """1 if the question asks only which option is latest, -1 if earliest, else 0."""
    asked = _EXTREME.search(last_clause(logic.stem)) if logic.kind == "plain" and "最" in fold(logic.stem) else None
    are_dates = (len(claim) <= _DATE_LENGTH and bool(spans_in(fold(claim))) for claim in logic.claims)
    if not asked or sum(are_dates) > len(logic.claims) / 2:  # among dates, it asks how early something can have been
        return 0
    return -1 if (asked[1] or asked[2]) in "早先" else 1


def is_extreme(match: Match) -> Floats:
    """For the option that is earliest or latest as asked, how certain the dates are."""
    if not (direction := asked_extreme(match.logic)):
        return np.zeros(len(match.logic.options))
    dates, is_sure = date_claims(match)
    dates = np.nan_to_num(direction * dates, nan=-np.inf)
    return np.asarray((dates == dates.max()) * is_sure.mean() ** 2)


def asked_when(match: Match) -> tuple[int, Floats] | None:
    """Where the options are dates: the passage that dates the stem's concept, and which of them hold its year."""
    logic = match.logic
    are_dates = all(match.dates[1:]) and max(map(len, logic.claims)) <= _DATE_LENGTH
    if not (logic.kind == "plain" and are_dates and (asked := _WHEN.search(last_clause(logic.stem)))):
        return None
    fitness = match.named_by_stem * match.narrowness**0.5 * match.relative_topicality
    if not fitness.any():
        return None
    passage, options = int(fitness.argmax()), match.claim_dates
    year = match.passage_dates[passage, 0 if asked[1] else 1]  # when it began, or else when it ended
    return passage, np.asarray((options[:, 0] <= year) * (year <= options[:, 1]), float)


def is_when(match: Match) -> Floats:
    """For the options that hold the year asked for, how far the page that gives it is about the question."""
    if not (found := asked_when(match)):
        return np.zeros(len(match.logic.options))
    passage, holds_year = found
    return np.asarray(holds_year * match.relative_topicality[passage])
