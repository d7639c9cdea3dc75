"""Revises a method's answers with the encoder."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

from gaokao_qa.answer import Answer
from gaokao_qa.common.probability import shares
from gaokao_qa.errors import InputError, how_to_install
from gaokao_qa.questions import Question
from gaokao_qa.score.readers.encoder.head import SHIPPED, Head, is_readable

_EXTRA = ("torch", "safetensors", "huggingface_hub")


class EncoderReader:
    """Uses bert-base-chinese from `folder`, else from the folder that GAOKAO_QA_ENCODER names, else from the hub."""

    name = "encoder"
    is_offline = True

    def __init__(self, folder: str | Path | None = None, head: Head | None = None) -> None:
        if missing := [module for module in _EXTRA if not find_spec(module)]:
            raise InputError(f"the encoder reader needs {', '.join(missing)}; {how_to_install('encoder')}")
        from gaokao_qa.score.readers.encoder.model import Model

        self._model = Model(folder, head or Head.load(SHIPPED))

    def read_all(self, items: Iterable[tuple[Question, Answer]]) -> Iterator[Answer]:
        """The revised answers, lazily and in order. Ordering, math and unsupported questions keep theirs."""
        return (self._read(question, answer) for question, answer in items)

    def _read(self, question: Question, answer: Answer) -> Answer:
        if not is_readable(question, answer):
            return answer
        scores = shares(list(answer.scores), self._model.chances(question, answer))
        evidence = sorted(answer.evidence, key=lambda it: -scores.get(it.option, 0))  # some is of no option
        revised = replace(answer, scores=scores, evidence=evidence)
        return revised if revised.answer == answer.answer else replace(revised, decided_by="model")
