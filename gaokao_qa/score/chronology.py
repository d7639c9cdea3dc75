"""Questions that dates alone can settle: an order, the earliest or latest option, and when something happened."""

import re
from typing import NamedTuple

import numpy as np

from gaokao_qa.common.probability import Floats
from gaokao_qa.questions.logic import last_clause
from gaokao_qa.score.features import Case
from gaokao_qa.score.timeline import precision

_BEGINS = "发生|出现|建立|成立|创立|创建|设立|签订|颁布|发明|问世|诞生|产生|爆发|开始|召开|发表"
_EXTREME = re.compile(rf"(?:{_BEGINS}|时间|年代)的?(?:时间)?最([早晚迟])|最([早先晚后迟])(?:{_BEGINS})的.{{0,4}}是$")
_WHEN = re.compile(rf"(?:({_BEGINS}|始)|结束|灭亡)(?:于|在|的(?:时间|年代|朝代|时期)[是为]?)(?:哪.{{0,3}}|何.)?$")
_DATE_LENGTH = 12


class Dating(NamedTuple):
    """For each claim: its place on the time scale, the passage that says so (or -1), and whether that is certain."""

    dates: Floats
    passages: list[int]
    is_sure: Floats


def date_claims(case: Case) -> Dating:
    """By a claim's own date, else by the dated passage most about it, which is certain if the claim names its page."""
    dates = case.claim_dates.copy()
    is_sure, passages = ~np.isnan(dates[:, 0]), [-1] * len(dates)
    merits = (
        case.about_claims * precision(case.passage_dates) ** 0.3 * (1 + case.about_stem) * (1 + case.is_concept[1:])
    )
    for claim in np.flatnonzero(~is_sure & merits.any(1)):
        passages[claim] = best = int(merits[claim].argmax())
        dates[claim], is_sure[claim] = case.passage_dates[best], case.is_concept[1 + claim, best]
    return Dating(dates @ [0.9, 0.1], passages, is_sure.astype(float))


def asked_extreme(case: Case) -> int:
    """1 if the question asks only which option is latest, -1 if earliest, else 0."""
    match = _EXTREME.search(last_clause(case.logic.stem)) if case.logic.kind == "plain" else None
    return 0 if not match else -1 if (match[1] or match[2]) in "早先" else 1


def is_extreme(case: Case) -> Floats:
    """For the option that is earliest or latest as asked, how certain the dates are."""
    if not (direction := asked_extreme(case)):
        return np.zeros(len(case.logic.options))
    dates, _, is_sure = date_claims(case)
    dates = np.nan_to_num(direction * dates, nan=-np.inf)
    return np.asarray((dates == dates.max()) * is_sure.mean() ** 2)


def is_when(case: Case) -> Floats:
    """Where the options are dates: which hold the year in which the stem's concept began, or ended."""
    logic, asked = case.logic, _WHEN.search(last_clause(case.logic.stem))
    are_dates = all(case.dates[1:]) and max(map(len, logic.claims)) <= _DATE_LENGTH
    if not (logic.kind == "plain" and asked and are_dates):
        return np.zeros(len(logic.options))
    merits = case.is_concept[0] * precision(case.passage_dates) ** 0.5 * case.relative_topicality
    if not merits.any():
        return np.zeros(len(logic.options))
    year = case.passage_dates[merits.argmax(), 0 if asked[1] else 1]
    options = case.claim_dates
    return np.asarray((options[:, 0] <= year) * (year <= options[:, 1]) * case.relative_topicality[merits.argmax()])
