"""Questions that dates alone can settle: an order, the earliest or latest option, and when something happened."""

import re
from typing import NamedTuple

import numpy as np

from gaokao_qa.common.probability import Floats
from gaokao_qa.questions.logic import last_clause
from gaokao_qa.score.match import Match
from gaokao_qa.score.timeline import precision

_BEGINS = "发生|出现|建立|成立|创立|创建|设立|签订|颁布|发明|问世|诞生|产生|爆发|开始|召开|发表"
_EXTREME = re.compile(rf"(?:{_BEGINS}|时间|年代)的?(?:时间)?最([早晚迟])|最([早先晚后迟])(?:{_BEGINS})的.{{0,4}}是$")
_WHEN = re.compile(rf"(?:({_BEGINS}|始)|结束|灭亡)(?:于|在|的(?:时间|年代|朝代|时期)[是为]?)(?:哪.{{0,3}}|何.)?$")
_DATE_LENGTH = 12
_NEAR_THE_START = np.array([0.9, 0.1])  # of a span's first and last year: things are ordered by when they began


class Dating(NamedTuple):
    """For each claim: its place on the time scale, the passage that says so (or -1), and whether that is certain."""

    dates: Floats
    passages: list[int]
    is_sure: Floats


def date_claims(match: Match) -> Dating:
    """By a claim's own date, else by the dated passage most about it, which is certain if the claim names its page."""
    dates = match.claim_dates.copy()
    is_sure, passages = ~np.isnan(dates[:, 0]), [-1] * len(dates)
    on_both = match.about_claims * (1 + match.about_stem)
    fitness = on_both * precision(match.passage_dates) ** 0.3 * (1 + match.named_by_claims)
    for claim in np.flatnonzero(~is_sure & fitness.any(1)):
        passages[claim] = best = int(fitness[claim].argmax())
        dates[claim], is_sure[claim] = match.passage_dates[best], match.named_by_claims[claim, best]
    return Dating(dates @ _NEAR_THE_START, passages, is_sure.astype(float))


def asked_extreme(match: Match) -> int:
    """1 if the question asks only which option is latest, -1 if earliest, else 0."""
    asked = _EXTREME.search(last_clause(match.logic.stem)) if match.logic.kind == "plain" else None
    if not asked:
        return 0
    return -1 if (asked[1] or asked[2]) in "早先" else 1


def is_extreme(match: Match) -> Floats:
    """For the option that is earliest or latest as asked, how certain the dates are."""
    if not (direction := asked_extreme(match)):
        return np.zeros(len(match.logic.options))
    dates, _, is_sure = date_claims(match)
    dates = np.nan_to_num(direction * dates, nan=-np.inf)
    return np.asarray((dates == dates.max()) * is_sure.mean() ** 2)


def is_when(match: Match) -> Floats:
    """Where the options are dates: which hold the year in which the stem's concept began, or ended."""
    logic, asked = match.logic, _WHEN.search(last_clause(match.logic.stem))
    are_dates = all(match.dates[1:]) and max(map(len, logic.claims)) <= _DATE_LENGTH
    if not (logic.kind == "plain" and asked and are_dates):
        return np.zeros(len(logic.options))
    fitness = match.named_by_stem * precision(match.passage_dates) ** 0.5 * match.relative_topicality
    if not fitness.any():
        return np.zeros(len(logic.options))
    year = match.passage_dates[fitness.argmax(), 0 if asked[1] else 1]
    options = match.claim_dates
    return np.asarray((options[:, 0] <= year) * (year <= options[:, 1]) * match.relative_topicality[fitness.argmax()])
