"""Recognises a question's subject from its character n-grams. `python -m eval.train_subjects` fits the weights."""

from functools import cache
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from gaokao_qa.common.ast_lock import read_arrays
from gaokao_qa.common.probability import Floats, softmax
from gaokao_qa.common.subjects import SUBJECT_WORDS
from gaokao_qa.questions import Question
from gaokao_qa.score.ngrams import ngrams
from gaokao_qa.syllabus import SUBJECTS

WEIGHTS = Path(__file__).parent / "weights" / "subjects.npz"
RECOGNISED = (*SUBJECTS, "math")
COLUMNS = 2**16
_PLAUSIBLE = 0.25  # of the likeliest subject's chance


@cache
def _weights() -> NDArray[Any]:
    return read_arrays(WEIGHTS)["weights"].astype("float32")


def subject_chances(question: Question) -> Floats:
    """The chance of each RECOGNISED subject, from the stem and options alone."""
    _, columns, values = ngrams([question.text])
    return softmax(values @ _weights()[columns % COLUMNS])


def plausible_subjects(question: Question) -> list[str]:
    """The subject that a question states; or else those that it may belong to, the likeliest first."""
    if question.subject in SUBJECT_WORDS:
        return [question.subject]
    chances = subject_chances(question)
    return [RECOGNISED[at] for at in (-chances).argsort().tolist() if chances[at] >= _PLAUSIBLE * chances.max()]
