"""Finds the pages that contain a question's quotations, whatever their script and punctuation."""

import re

from gaokao_qa.index.corpus import Corpus
from gaokao_qa.index.fulltext import PHRASES
from gaokao_qa.text import bigrams, fold, squeeze

MAX_PAGES = 10  # a short quotation can be on thousands of pages; BM25 picks among them
_QUOTED = re.compile(r'[“「『＂"]([^“”「」『』＂"]+)[”」』＂"“]|‘([^‘’]+)’')
_ELLIPSIS = re.compile(r"[…⋯]+|[.。·．]{3,}")


def quotes_in(text: str) -> list[str]:
    """The quoted spans of a text, as written. An ellipsis parts one span from the next."""
    pieces = (piece.strip() for quote in _QUOTED.finditer(text) for piece in _ELLIPSIS.split(quote[1] or quote[2]))
    return list(dict.fromkeys(piece for piece in pieces if len(squeeze(piece)) > 1))


def quote_pages(index: Corpus, quotes: list[str], limit: int = MAX_PAGES) -> list[int]:
    """The pages that exactly contain the most of these quotations."""
    runs = [run for quote in quotes if (run := bigrams(squeeze(fold(quote))))]
    return [hit.id for hit in index.fulltext[PHRASES].containing_most(runs, limit)]
