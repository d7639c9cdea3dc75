"""Finds the pages that contain a question's quotations, whatever their script and punctuation."""

import re
from collections.abc import Iterator
from itertools import chain, takewhile

from gaokao_qa.index.corpus import Corpus, Passage
from gaokao_qa.index.fulltext import PHRASES, bm25_idf
from gaokao_qa.text import bigrams, fold, squeeze, words

MAX_PAGES = 10  # a short quotation can be on thousands of pages; BM25 picks among them
_WORDS = 6  # of a quotation, that are sought
_CANDIDATES = 2  # passages that are read for each page that is wanted
_ALWAYS_READ = 3  # passages, since a quotation may run on from one into the next
_LEAST_SHARE = 0.6  # of its words' idf that another must score to be read; a long one with them all scores 0.7
_QUOTED = re.compile(r'[“「『＂"]([^“”「」『』＂"]+)[”」』＂"“]|‘([^‘’]+)’')
_ELLIPSIS = re.compile(r"[…⋯]+|[.。·．]{3,}")


def quotes_in(text: str) -> list[str]:
    """The quoted spans of a text, as written. An ellipsis parts one span from the next."""
    pieces = (piece.strip() for quote in _QUOTED.finditer(text) for piece in _ELLIPSIS.split(quote[1] or quote[2]))
    return list(dict.fromkeys(piece for piece in pieces if len(squeeze(piece)) > 1))


def quote_pages(index: Corpus, quotes: list[str], limit: int = MAX_PAGES) -> list[int]:
    """The pages that exactly contain the most of these quotations. A large wiki's come after any others."""
    sought = {phrase: folded for folded in map(fold, quotes) if len(phrase := squeeze(folded)) > 1}
    pages = [hit.id for hit in index.fulltext[PHRASES].containing_most(list(map(bigrams, sought)), limit)]
    if not (sought and index.without_phrases.size):
        return pages
    best = squeeze(fold(index.page(pages[0]).title) + index.folded(pages[0])) if pages else ""
    held = {page: {phrase for phrase in sought if phrase in best} for page in pages}  # each holds as many

    def has_enough() -> bool:
        return sum(len(phrases) == len(sought) for phrases in held.values()) >= limit

    for passage in takewhile(lambda _: not has_enough(), _likely_passages(index, sought, limit)):
        around = _squeezed_around(index, passage, 2 * max(map(len, sought)))
        held.setdefault(passage.page, set()).update(phrase for phrase in sought if phrase in around)
    most = max(map(len, held.values()), default=0)
    return [page for page, phrases in held.items() if len(phrases) == most > 0][:limit]


def _likely_passages(index: Corpus, sought: dict[str, str], limit: int) -> Iterator[Passage]:
    """Of those outside the phrase index, the ones with most of the quotations' words, or a word that one opens."""
    passages = index.without_phrases
    each = [words(folded) for folded in sought.values()]
    together = [list(chain.from_iterable(each))] if len(each) > 1 else []
    for query in together + each:
        rarest = sorted(filter(passages.frequency, dict.fromkeys(query)), key=passages.frequency)[:_WORDS]
        weight = sum(bm25_idf(passages.size, passages.frequency(word)) for word in rarest)
        hits = passages.search(rarest, _CANDIDATES * limit)
        likely = hits[:_ALWAYS_READ] + [hit for hit in hits[_ALWAYS_READ:] if hit.score >= _LEAST_SHARE * weight]
        yield from (index.passage(hit.id) for hit in likely)
    for phrase in sought:
        longer = [word for word in passages.completions(phrase, _WORDS) if word != phrase]
        yield from (index.passage(hit.id) for hit in passages.search(longer, limit))


def _squeezed_around(index: Corpus, passage: Passage, margin: int) -> str:
    page = index.page(passage.page)
    return squeeze(fold(page.title + page.text[max(passage.start - margin, 0) : passage.end + margin]))
