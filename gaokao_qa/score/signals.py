"""Everything that the ranker sees of a question, and how judgements of claims become judgements of options."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from gaokao_qa.common.probability import Floats
from gaokao_qa.questions.logic import Logic
from gaokao_qa.score.chronology import date_claims, is_extreme, is_when
from gaokao_qa.score.features import Case

_KINDS = ("plain", "negative", "combination")
# What a judge's verdicts give, by "group/name"; then what the options alone and the claims' dates give.
JUDGED = [f"{group}/{kind}" for group in ("evidence", "wording") for kind in _KINDS]
STRUCTURAL = {  # with prior weights, since a bank has few questions that dates alone settle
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
    inputs: Floats
    structure: Floats

    @classmethod
    def of(cls, case: Case) -> "Signals":
        """Each feature enters as a claim's difference from the question's mean, and as that mean."""
        logic, features = case.logic, case.features()
        values = np.column_stack(list(features.values()))
        mean = values.mean(0) + np.zeros_like(values)
        kinds = np.tile([logic.kind == "combination", logic.sign < 0], (len(values), 1))
        names = (*features, *(f"{name} (mean)" for name in features), "logic/combination", "logic/negative")
        return cls(logic, names, np.hstack([values - mean, mean, kinds]).astype(np.float32), _structure(case))

    def judged(self, evidence: Floats, wording: Floats) -> Floats:
        """Options by JUDGED: how far each option's claims stand out as true, or as false if that is asked."""
        logic = self.logic
        columns = np.zeros((len(logic.options), 2, len(_KINDS)))
        if logic.kind != "ordering":
            verdicts = np.column_stack([evidence, wording])
            columns[:, :, _KINDS.index(logic.kind)] = logic.sign * _membership(logic) @ (verdicts - verdicts.mean(0))
        return columns.reshape(len(logic.options), -1)


def _membership(logic: Logic) -> Floats:
    return np.array([[at in some for at in range(len(logic.claims))] for some in logic.options], float)


def _structure(case: Case) -> Floats:
    logic = case.logic
    columns = np.zeros((len(logic.options), len(STRUCTURAL)))
    if logic.kind == "combination":
        members = _membership(logic)
        columns[:, 0], columns[:, 1] = members.sum(1), members.all(1)
        columns[:, 2] = members @ (2 * members.mean(0) - 1)
    elif logic.kind == "ordering":
        first, second = np.array(list(combinations(logic.options[0], 2))).T
        places = np.array(
            [[some.index(at) if at in some else 0 for at in range(len(logic.claims))] for some in logic.options]
        )
        orders, (dates, _, is_sure) = np.sign(places[:, second] - places[:, first]), date_claims(case)
        agreement = orders * np.nan_to_num(np.tanh((dates[second] - dates[first]) * 200)) * logic.sign
        columns[:, 3], columns[:, 4] = orders @ orders.mean(0), agreement.sum(1)
        columns[:, 5] = (agreement > 0).all(1) * is_sure.mean() ** 2
    columns[:, 6], columns[:, 7] = is_extreme(case), is_when(case)
    return np.asarray(columns - columns.mean(0))
