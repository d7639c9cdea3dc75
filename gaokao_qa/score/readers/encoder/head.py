"""The trained part: two verdicts on each claim, and their mix with the method's scores."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gaokao_qa.answer import Answer
from gaokao_qa.common.ast_lock import read_arrays
from gaokao_qa.common.probability import Floats, softmax
from gaokao_qa.common.subjects import DEFAULT_SUBJECT
from gaokao_qa.questions import Question
from gaokao_qa.questions.logic import Logic, analyse
from gaokao_qa.score.ranker import SHIPPED as RANKER

SHIPPED = RANKER.with_name("encoder.npz")
_FLOOR = 1e-3  # so that a score of 0 has a logarithm
_TRUST = 0.6  # chosen on the development set


@dataclass
class Head:
    """Row 0 of `weights` and of `mix` is for history, and row 1 for other subjects."""

    weights: Floats  # of the frozen layers' features
    mix: Floats  # of the `columns`
    tops: list[list[Floats]]  # what was trained in each version of the top layer

    def chances(self, question: Question, logic: Logic, answer: Answer, features: Floats, top: Floats) -> Floats:
        """softmax(a log(score) + b linear verdict + c top layers' verdict) over the options."""
        row = row_of(question)
        verdicts = logic.by_option(np.column_stack([features @ self.weights[row], top]))
        return softmax(columns(answer, verdicts) @ tempered(self.mix[row]))

    def save(self, path: Path) -> None:
        """Write a .npz file, with the tops' arrays stacked and unnamed."""
        stacks = (np.stack(same).astype(np.float16) for same in zip(*self.tops, strict=True))
        np.savez_compressed(path, *stacks, weights=self.weights.astype(np.float32), mix=self.mix)

    @classmethod
    def load(cls, path: Path) -> "Head":
        """Read what `save` wrote."""
        arrays = read_arrays(path)
        stacks = (arrays[f"arr_{at}"] for at in range(len(arrays) - 2))
        return cls(arrays["weights"], arrays["mix"], [list(top) for top in zip(*stacks, strict=True)])


def tempered(mix: Floats) -> Floats:
    """Part of the way from the method alone to the bank's best mix, since the head is weaker on real exams."""
    alone = np.eye(len(mix))[0]
    return np.asarray(alone + _TRUST * (mix - alone))


def is_readable(question: Question, answer: Answer) -> bool:
    """Whether the question turns on which claims are true."""
    return bool(answer.scores) and answer.kind not in ("math", "multi") and analyse(question).kind != "ordering"


def row_of(question: Question) -> int:
    """A question with no subject counts as history."""
    return int(question.subject not in (None, DEFAULT_SUBJECT))


def columns(answer: Answer, verdicts: Floats) -> Floats:
    """Options by the method's log score and the head's verdicts."""
    return np.column_stack([np.log(np.maximum(list(answer.scores.values()), _FLOOR)), verdicts])
