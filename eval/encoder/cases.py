"""Solved questions after the frozen layers. States are cached by input, so an interrupted pass resumes."""

from dataclasses import dataclass

import xxhash
from safetensors.torch import load_file, save_file
from torch import Tensor

from eval.indexes import WORK
from gaokao_qa.answer import Answer
from gaokao_qa.index.vectors import Floats
from gaokao_qa.questions import Question
from gaokao_qa.score.logic import Logic, analyse
from gaokao_qa.score.readers.encoder.features import LAYERS, Encoder, pooled
from gaokao_qa.score.readers.encoder.inputs import Input

_CACHE = WORK / f"encoder-{'-'.join(map(str, LAYERS))}"


@dataclass
class Case:
    """`features` is claims by features; `states` is every token after the last frozen layer, in float16."""

    question: Question
    answer: Answer
    logic: Logic
    given: Input
    features: Floats
    states: Tensor

    @classmethod
    def of(cls, encoder: Encoder, question: Question, answer: Answer) -> "Case":
        """Encode a question, unless the same input is in the cache."""
        given = Input.of(encoder.vocabulary, logic := analyse(question), answer)
        if not (path := _CACHE / xxhash.xxh64_hexdigest(given.tokens.numpy().tobytes())).exists():
            states = list(encoder.bert.states(given))
            _CACHE.mkdir(parents=True, exist_ok=True)
            save_file({"features": pooled(given, states), "states": states[-1].half()}, draft := _CACHE / "draft")
            draft.replace(path)
        cached = load_file(path)
        return cls(question, answer, logic, given, cached["features"].numpy(), cached["states"])

    @property
    def key(self) -> int:
        """The right option's place."""
        return list(self.question.options).index(self.question.answer or "")
