"""Finds the keys of a paper that are worth a second look."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Literal

import orjson

from gaokao_qa.answer import Answer
from gaokao_qa.questions import Question

Verdict = Literal["flagged", "differs", "agrees", "unchecked", "no_key"]
MEASURED = Path(__file__).with_suffix(".json")


@dataclass(frozen=True)
class Measured:
    """The threshold, and how its flags fared on held-out questions among which wrong keys were planted."""

    threshold: float
    precision: float
    recall: float
    false_alarm_rate: float
    planted_rate: float
    accuracy: float
    questions: int
    index: str


@cache
def measured() -> Measured:
    """The figures that come with the package."""
    return Measured(**orjson.loads(MEASURED.read_bytes()))


def key_chance(answer: Answer, key: str) -> float | None:
    """The key's probability, scaled to four options; None if the answer is a guess or its scores are not probabilities.

    If a wrong key is any other option alike, the odds that a key is wrong depend on this probability alone.
    """
    if answer.status != "ok" or answer.decided_by is None or key not in answer.scores:
        return None
    return answer.scores[key] * len(answer.scores) / 4


@dataclass(frozen=True)
class Checked:
    """A question beside the engine's answer to it."""

    question: Question
    answer: Answer

    @property
    def verdict(self) -> Verdict:
        """Only `flagged` casts doubt on the key: where the two merely differ, the engine is nearly always at fault."""
        if not (key := self.question.answer):
            return "no_key"
        if (chance := key_chance(self.answer, key)) is None:
            return "unchecked"
        if key == self.answer.answer:
            return "agrees"
        return "flagged" if chance < measured().threshold else "differs"

    def to_json(self) -> dict[str, Any]:
        """The form that `check --json` prints."""
        return self.answer.to_json() | {"key": self.question.answer, "verdict": self.verdict}


def pair(questions: Iterable[Question], answers: Iterable[Answer]) -> list[Checked]:
    """Each question with its answer."""
    return [Checked(*both) for both in zip(questions, answers, strict=True)]


def tally(paper: Iterable[Checked]) -> Counter[Verdict]:
    """How many questions have each verdict."""
    return Counter(item.verdict for item in paper)
