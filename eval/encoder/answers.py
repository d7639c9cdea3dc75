"""The default method's answers to the training questions, as they would be had the ranker not seen them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gaokao_qa.answer import Answer
from gaokao_qa.common.probability import Floats
from gaokao_qa.engine import Engine
from gaokao_qa.methods.best import Best
from gaokao_qa.questions import Question
from gaokao_qa.score.ranker import Ranker
from gaokao_qa.score.signals import Signals
from gaokao_qa.training import fit, observe


@dataclass
class _Recorded(Ranker):
    chances: Floats

    def log_odds(self, signals: Signals) -> dict[str, Floats]:
        return {"evidence": np.log(self.chances), "wording": np.zeros_like(self.chances)}


def held_out_answers(engine: Engine, bank: Sequence[Question], wanted: Sequence[int]) -> list[Answer]:
    """Answers to some of the bank. The passages' order depends on the scores, so it follows the out-of-fold ones."""
    numbers = range(len(bank))
    held_out = fit(observe(engine, bank, numbers, 1, True), numbers, "", progress=True).held_out
    methods = (Best(ranker=_Recorded([], np.zeros(0), "", held_out[at])) for at in wanted)
    return [method.answer(engine.index, bank[at], False) for at, method in zip(wanted, methods, strict=True)]
