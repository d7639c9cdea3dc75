"""The pretrained model with the trained head on it."""

from pathlib import Path

import numpy as np

from gaokao_qa.answer import Answer
from gaokao_qa.common.probability import Floats
from gaokao_qa.errors import InputError
from gaokao_qa.questions import Question
from gaokao_qa.questions.logic import analyse
from gaokao_qa.score.readers.encoder.features import Encoder
from gaokao_qa.score.readers.encoder.head import Head
from gaokao_qa.score.readers.encoder.inputs import Input
from gaokao_qa.score.readers.encoder.top import TopLayer, mean_verdicts


class Model:
    """Everything that needs torch."""

    def __init__(self, folder: str | Path | None, head: Head) -> None:
        self._encoder, self._head = Encoder(folder), head
        if self._encoder.width != head.weights.shape[1]:
            raise InputError("the encoder's model is not the one that its head was trained on: the widths differ")
        self._tops = [TopLayer(self._encoder.tensors, trained) for trained in head.tops]

    def chances(self, question: Question, answer: Answer) -> Floats:
        """Each option's probability, given the method's answer."""
        logic = analyse(question)
        encoded = self._encoder.encode(Input.of(self._encoder.vocabulary, logic, answer))
        top = mean_verdicts(self._tops, encoded)
        return self._head.chances(question, logic, answer, np.asarray(encoded.features), top)
