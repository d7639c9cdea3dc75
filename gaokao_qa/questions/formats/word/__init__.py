"""Word documents."""

from gaokao_qa.questions.formats.word.body import word_document

__all__ = ["word_document"]
