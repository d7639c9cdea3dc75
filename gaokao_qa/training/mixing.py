"""`train --reader`: fits a language model's mix to solved questions, and measures it by cross-validation."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from sklearn.model_selection import KFold
from tqdm import tqdm

from gaokao_qa.answer import Answer
from gaokao_qa.common import network
from gaokao_qa.common.probability import Floats
from gaokao_qa.engine import Engine
from gaokao_qa.errors import InputError
from gaokao_qa.questions import Question
from gaokao_qa.score.readers.llm.completion import ReplyError
from gaokao_qa.score.readers.llm.mix import Case, Mix, fit_mix
from gaokao_qa.score.readers.llm.reader import ModelReader, is_readable
from gaokao_qa.training.trainer import FOLDS, MIN_QUESTIONS


@dataclass
class MixTraining:
    """A mix, and each case's probabilities from a mix that had not seen it."""

    mix: Mix
    cases: Sequence[Case]
    held_out: list[Floats]

    @property
    def accuracies(self) -> dict[str, float]:
        """Of the mix by cross-validation, and of each of its parts alone."""
        answers = {
            "accuracy": self.held_out,
            "model_accuracy": [np.array(case.verdict.chances) for case in self.cases],
            "ranker_accuracy": [np.array(case.scores) for case in self.cases],
        }
        keys = [case.key for case in self.cases]
        return {name: float(np.equal([it.argmax() for it in found], keys).mean()) for name, found in answers.items()}


def train_mix(
    engine: Engine, questions: Sequence[Question], reader: ModelReader, *, progress: bool = False
) -> MixTraining:
    """Ask the model each question, however sure the ranker is, and fit. Questions that it fails on are left out."""
    solved = [it for it in questions if it.answer in it.options and it.is_single_choice]
    answered = [pair for pair in zip(solved, engine.answer_all(solved), strict=True) if is_readable(pair[1])]
    _require_enough(len(answered))

    def case_of(pair: tuple[Question, Answer]) -> Case | None:
        question, answer = pair
        with suppress(ReplyError):
            return Case(list(answer.scores.values()), reader.verdict(question, answer), question.key_place)
        return None

    asked = network.concurrently(case_of, answered, reader.model.concurrency)
    cases = list(filter(None, tqdm(asked, "Asking the model", len(answered), disable=not progress)))
    _require_enough(len(cases))
    return cross_validate(cases)


def cross_validate(cases: Sequence[Case]) -> MixTraining:
    """Fit to all the cases, and to all but each fold."""
    held_out: dict[int, Floats] = {}
    for seen, unseen in KFold(FOLDS, shuffle=True, random_state=0).split(range(len(cases))):
        mix = fit_mix([cases[at] for at in seen])
        held_out |= {at: mix.decide(cases[at]) for at in unseen}
    return MixTraining(fit_mix(cases), cases, [held_out[at] for at in range(len(cases))])


def _require_enough(count: int) -> None:
    if count < MIN_QUESTIONS:
        raise InputError(f"the mix needs {MIN_QUESTIONS} single-choice questions with keys and replies; found {count}")
