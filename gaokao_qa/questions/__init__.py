"""The Question type and its readers."""

from gaokao_qa.questions.question import Question

__all__ = ["Question"]
