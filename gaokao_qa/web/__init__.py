"""The web page, the JSON API and the OpenAI-compatible API: thin shells over the engine."""

from gaokao_qa.web.app import create_app

__all__ = ["create_app"]
