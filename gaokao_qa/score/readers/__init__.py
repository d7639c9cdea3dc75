"""Readers: models that decide afresh from the evidence that a method found."""

from collections.abc import Iterable, Iterator
from typing import Protocol

from gaokao_qa.answer import Answer
from gaokao_qa.questions import Question


class Reader(Protocol):
    """A second stage after any method."""

    name: str

    def read_all(self, items: Iterable[tuple[Question, Answer]]) -> Iterator[Answer]:
        """A new answer for each question and its method's answer, in order."""
