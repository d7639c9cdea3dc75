"""Solved questions after the frozen layers. States are cached by input, so an interrupted pass resumes."""

from dataclasses import dataclass

import xxhash
from safetensors.torch import load_file, save_file

from eval.indexes import WORK
from gaokao_qa.answer import Answer
from gaokao_qa.questions import Question
from gaokao_qa.questions.logic import Logic, analyse
from gaokao_qa.score.readers.encoder.inputs import Input
from gaokao_qa.score.readers.encoder.model import LAYERS, Encoded, Encoder

_CACHE = WORK / f"encoder-{'-'.join(map(str, LAYERS))}"


@dataclass
class Case:
    """A solved question, its method's answer, and what the frozen layers made of them."""

    question: Question
    answer: Answer
    logic: Logic
    encoded: Encoded

    @classmethod
    def of(cls, encoder: Encoder, question: Question, answer: Answer) -> "Case":
        """Encode a question, unless the same input is in the cache."""
        given = Input.of(encoder.vocabulary, logic := analyse(question), answer)
        if not (path := _CACHE / xxhash.xxh64_hexdigest(given.tokens.numpy().tobytes())).exists():
            _, features, states = encoder.encode(given)
            _CACHE.mkdir(parents=True, exist_ok=True)
            save_file({"features": features, "states": states.half()}, draft := _CACHE / "draft")
            draft.replace(path)
        return cls(question, answer, logic, Encoded(given, **load_file(path)))

    @property
    def key(self) -> int:
        """The right option's place."""
        return self.question.key_place
