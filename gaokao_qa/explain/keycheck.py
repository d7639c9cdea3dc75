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
    reader: str  # "none", "encoder" or the language model's name


@cache
def measured(method: str = "") -> Measured:
    """The figures that come with the package for an answer's method, such as `best+local`, or for a reader's name."""
    by_reader, reader = orjson.loads(MEASURED.read_bytes()), method.rpartition("+")[2]
    return Measured(**by_reader.get("local" if reader == "llm" else reader, by_reader["none"]))


def key_chance(answer: Answer, key: str) -> float | None:
    """The key's probability, scaled to four options; None if the answer is a guess or its scores are not probabilities.

    If a wrong key is any other option alike, the odds that a key is wrong depend on this probability alone.
    """
    is_guess = answer.status == "no_evidence" and not answer.evidence and answer.decided_by != "model"
    is_single = key in answer.scores and not answer.selected
    if answer.status == "needs_figure" or is_guess or answer.decided_by is None or not is_single:
        return None
    return answer.scores[key] * len(answer.scores) / 4


def has_grounds(answer: Answer, key: str) -> bool:
    """Whether more than wording speaks against a key: evidence for the choice or against the key, or a model."""
    against = "supports" if answer.analysis and answer.analysis.asks_for_false else "refutes"
    is_refuted = any(it.stance == against and key in it.about for it in answer.evidence)
    return answer.status == "ok" or is_refuted or answer.decided_by == "model"


@dataclass(frozen=True)
class Checked:
    """A question beside the engine's answer to it."""

    question: Question
    answer: Answer

    @property
    def verdict(self) -> Verdict:
        """Only `flagged` casts doubt on the key: where the two merely differ, the engine is usually at fault."""
        if not (key := self.question.answer):
            return "no_key"
        if (chance := key_chance(self.answer, key)) is None:
            return "unchecked"
        if key == self.answer.answer:
            return "agrees"
        is_unlikely = chance < measured(self.answer.method).threshold
        return "flagged" if is_unlikely and has_grounds(self.answer, key) else "differs"

    def to_json(self) -> dict[str, Any]:
        """The form that `check --json` prints."""
        return self.answer.to_json() | {"key": self.question.answer, "verdict": self.verdict}


def pair(questions: Iterable[Question], answers: Iterable[Answer]) -> list[Checked]:
    """Each question with its answer."""
    return [Checked(*both) for both in zip(questions, answers, strict=True)]


def tally(paper: Iterable[Checked]) -> Counter[Verdict]:
    """How many questions have each verdict."""
    return Counter(item.verdict for item in paper)
