"""A reader that asks a language model behind an OpenAI-compatible endpoint."""

from gaokao_qa.score.readers.llm.endpoint import LLMReader

__all__ = ["LLMReader"]
