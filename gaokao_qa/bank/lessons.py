"""Files questions under the syllabus's lessons, by the embedded articles that they lead to. It needs no examples."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from gaokao_qa.engine import Engine
from gaokao_qa.explain.lesson import lesson_shares
from gaokao_qa.questions import Question
from gaokao_qa.questions.logic import Logic, analyse
from gaokao_qa.retrieve.gather import gather
from gaokao_qa.score.match import Match
from gaokao_qa.score.subjects import plausible_subjects
from gaokao_qa.syllabus import Lesson


class Filing(NamedTuple):
    """A lesson, and its share of the articles' votes."""

    lesson: Lesson
    share: float


def file_by_lesson(questions: Sequence[Question], workers: int | None = 1) -> list[Filing | None]:
    """Each question's lesson, or None if no embedded article is about it. A key, if there is one, helps."""
    return list(_starter().map(_filing, questions, workers)) if questions else []


@cache
def _starter() -> Engine:
    """Kept open, as a server files one upload after another and the engine remembers the articles it has read."""
    return Engine.open("starter")


def _filing(engine: Engine, question: Question) -> Filing | None:
    if len(question.options) > 1:
        logic = analyse(question)
        keyed = np.array([label in (question.answer or "") for label in question.options], float)
    else:
        logic, keyed = Logic("plain", question.stem, [question.answer or question.stem], [[0]], 1), np.ones(1)
    match = Match(engine.index, logic, gather(engine.index, logic, plausible_subjects(question)))
    shares = lesson_shares(match, keyed / keyed.sum() if keyed.any() else np.full(len(keyed), 1 / len(keyed)))
    return next((Filing(*best) for best in shares.items()), None)
