"""Everything that the ranker sees of a question, and how judgements of claims become judgements of options."""

from dataclasses import dataclass
from functools import cache
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from gaokao_qa.common.probability import Floats
from gaokao_qa.questions.logic import Logic
from gaokao_qa.score.chronology import date_claims, is_extreme, is_when
from gaokao_qa.score.features import features
from gaokao_qa.score.match import Match

_KINDS = ("plain", "negative", "combination")
_DATE_STEEPNESS = 200  # on the time scale, so that a gap of a few years already counts in full
# What a judge's verdicts give, by "group/name"; then what the options alone and the claims' dates give.
JUDGED = [f"{group}/{kind}" for group in ("evidence", "wording") for kind in _KINDS]
# Stored rankers depend on the order of both. The numbers are prior weights: a bank has few questions that dates settle.
STRUCTURAL = {
    "wording/size": 0.0,
    "wording/all": 0.0,
    "wording/common claims": 0.0,
    "wording/common order": 0.0,
    "evidence/pairs in order": 0.0,
    "evidence/all in order": 3.0,
    "evidence/earliest or latest": 4.0,
    "evidence/when": 3.0,
}


@dataclass
class Signals:
    """`inputs` is claims by `names`; `structure` is options by STRUCTURAL."""

    logic: Logic
    names: tuple[str, ...]
    inputs: NDArray[np.float32]
    structure: Floats

    @classmethod
    def of(cls, match: Match) -> "Signals":
        """Each feature enters as a claim's difference from the question's mean, and as that mean."""
        logic, by_name = match.logic, features(match)
        values = np.array(list(by_name.values())).T
        mean = values.mean(0)
        common = np.append(mean, [logic.kind == "combination", logic.sign < 0])
        inputs = np.concatenate([values - mean, common[None].repeat(len(values), 0)], 1, dtype=np.float32)
        return cls(logic, _input_names(tuple(by_name)), inputs, _structure(match))

    def judged(self, verdicts: Floats) -> Floats:
        """Options by JUDGED: how far each option's claims stand out as true, or as false if that is asked.

        `verdicts` has a row for each claim: a judge's verdict on its evidence, and on its wording.
        """
        logic = self.logic
        columns = np.zeros((len(logic.options), 2, len(_KINDS)))
        if logic.kind != "ordering":
            columns[:, :, _KINDS.index(logic.kind)] = logic.by_option(verdicts)
        return columns.reshape(len(logic.options), -1)


@cache
def _input_names(names: tuple[str, ...]) -> tuple[str, ...]:
    return (*names, *(f"{name} (mean)" for name in names), "logic/combination", "logic/negative")


def _structure(match: Match) -> Floats:
    """Options by STRUCTURAL, each column as the difference from its mean."""
    logic = match.logic
    found = {"evidence/earliest or latest": is_extreme(match), "evidence/when": is_when(match)}
    if logic.kind == "combination":
        found |= _combination_signals(logic)
    elif logic.kind == "ordering":
        found |= _ordering_signals(match)
    absent = np.zeros(len(logic.options))
    columns = np.array([found.get(name, absent) for name in STRUCTURAL]).T
    return np.asarray(columns - columns.mean(0))


def _combination_signals(logic: Logic) -> dict[str, Floats]:
    """How many statements an option lists, and how far the other options list them too."""
    members = logic.membership
    popularity = 2 * members.mean(0) - 1
    return {
        "wording/size": members.sum(1),
        "wording/all": members.prod(1),
        "wording/common claims": members @ popularity,
    }


def _ordering_signals(match: Match) -> dict[str, Floats]:
    """For each pair of items, an option's order of them against the other options' and against their dates."""
    logic, dating = match.logic, date_claims(match)
    first, second = np.array(list(combinations(logic.options[0], 2))).T
    claims = range(len(logic.claims))
    places = np.array([[some.index(at) if at in some else 0 for at in claims] for some in logic.options])
    as_listed = np.sign(places[:, second] - places[:, first])
    as_dated = np.nan_to_num(np.tanh((dating.dates[second] - dating.dates[first]) * _DATE_STEEPNESS))
    agreement = as_listed * as_dated * logic.sign
    return {
        "wording/common order": as_listed @ as_listed.mean(0),
        "evidence/pairs in order": agreement.sum(1),
        "evidence/all in order": (agreement > 0).all(1) * dating.is_sure.mean() ** 2,
    }
