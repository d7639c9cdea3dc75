"""A rule that no ranker can overrule: a sentence that answers the question in the question's own words decides it."""

from typing import NamedTuple

import numpy as np

from gaokao_qa.common.probability import Floats
from gaokao_qa.score.chronology import asked_extreme
from gaokao_qa.score.support import Comparison
from gaokao_qa.text import fold, squeeze

_OF_THE_STEM = 0.33  # the share of the stem's weight that the sentence must hold
_LEAD, _LEAD_OF_A_NOTE = 0.2, 0.08  # over any sentence that has another option; the user's own pages need less
_MOST_OF_IT = 0.8  # the share of an option that makes a sentence count against the others
_CHANCE = 0.7  # the rule is right a little more often than this, on the training questions


class Stated(NamedTuple):
    """An option's place, and the row of the sentence that states it."""

    option: int
    row: int


def stated_outright(compared: Comparison) -> Stated | None:
    """The one option that a sentence states word for word together with much of the stem."""
    match = compared.match
    logic, overlap = match.logic, match.overlap
    if logic.kind != "plain" or asked_extreme(logic) or not overlap.passages:
        return None
    is_stated = (match.shared >= _MOST_OF_IT) & ~match.is_reversed & ~overlap.is_wrong
    shares = is_stated * compared.stem_shares
    runner_up, option = np.argsort(shares.max(1))[-2:].tolist()
    row = int(shares[option].argmax())
    page, sentence = overlap.sentence(row)
    lead = _LEAD_OF_A_NOTE if page.source.kind == "notes" else _LEAD
    if shares[option, row] < max(_OF_THE_STEM, shares[runner_up].max() + lead):
        return None
    wording = squeeze(fold(logic.claims[option]))
    is_new = wording not in squeeze(fold(logic.stem))
    return Stated(option, row) if is_new and wording in squeeze(fold(sentence)) else None


def deferring(chances: Floats, option: int) -> Floats:
    """The chances with that option's raised to what the rule deserves, and the others' scaled to the rest."""
    if chances[option] >= _CHANCE:
        return chances
    raised = chances * (1 - _CHANCE) / (1 - chances[option])
    raised[option] = _CHANCE
    return np.asarray(raised)
