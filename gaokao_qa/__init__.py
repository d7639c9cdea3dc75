"""Answers gaokao multiple-choice questions from Chinese Wikipedia and shows its evidence."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gaokao_qa.answer import Answer, Evidence
    from gaokao_qa.engine import Engine
    from gaokao_qa.errors import InputError
    from gaokao_qa.index.corpus import Corpus, Passage
    from gaokao_qa.questions import Question, read_questions

__version__ = "0.2.0"
__all__ = ["Answer", "Corpus", "Engine", "Evidence", "InputError", "Passage", "Question", "read_questions"]
_HOMES = {
    "Answer": "answer",
    "Corpus": "index.corpus",
    "Engine": "engine",
    "Evidence": "answer",
    "InputError": "errors",
    "Passage": "index.corpus",
    "Question": "questions",
    "read_questions": "questions",
}


def __getattr__(name: str) -> object:
    """Import on first use, so that `--help` does not wait for the engine."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
