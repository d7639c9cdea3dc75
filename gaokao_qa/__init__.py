"""Answers gaokao multiple-choice questions from Chinese Wikipedia and shows its evidence."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gaokao_qa.answer import Answer
    from gaokao_qa.engine import Engine
    from gaokao_qa.errors import InputError
    from gaokao_qa.questions import Question, read_questions

__version__ = "0.1.0"
__all__ = ["Answer", "Engine", "InputError", "Question", "read_questions"]
_HOMES = dict(zip(__all__, ["answer", "engine", "errors", "questions", "questions"], strict=True))


def __getattr__(name: str) -> object:
    """Import on first use, so that `--help` does not wait for the engine."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
