"""A reader whose language model runs on this machine, and the fetching of that model."""

from gaokao_qa.score.readers.local.reader import LocalReader, default_reader
from gaokao_qa.score.readers.local.store import DEFAULT_MODEL, Status, fetch, remove, status

__all__ = ["DEFAULT_MODEL", "LocalReader", "Status", "default_reader", "fetch", "remove", "status"]
