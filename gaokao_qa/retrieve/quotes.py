"""Finds the pages that contain a question's quotations, whatever their script and punctuation."""

import re
from collections.abc import Callable, Iterator

from gaokao_qa.index.corpus import Corpus, Passage
from gaokao_qa.index.fulltext import PHRASES, Hit
from gaokao_qa.text import bigrams, fold, squeeze, words

MAX_PAGES = 10  # a short quotation can be on thousands of pages; BM25 picks among them
_WORDS = 6  # of a quotation, that are sought
_CANDIDATES = 2  # passages that are read for each page that is wanted
_PARTIAL_MATCHES = 3  # passages that are read though they lack a word
_RARE_SHARE, _RARE_COUNT = 0.002, 20  # a word in no more of the passages than either is rare
_QUOTED = re.compile(r'[“「『＂"]([^“”「」『』＂"]+)[”」』＂"“]|‘([^‘’]+)’')
_ELLIPSIS = re.compile(r"[…⋯]+|[.。·．]{3,}")


def quotes_in(text: str) -> list[str]:
    """The quoted spans of a text, as written. An ellipsis parts one span from the next."""
    pieces = (piece.strip() for quote in _QUOTED.finditer(text) for piece in _ELLIPSIS.split(quote[1] or quote[2]))
    return list(dict.fromkeys(piece for piece in pieces if len(squeeze(piece)) > 1))


def quote_pages(
    index: Corpus, quotes: list[str], limit: int = MAX_PAGES, is_wanted: Callable[[int], bool] = lambda _: True
) -> list[int]:
    """The pages that exactly contain the most of these quotations. A large wiki's come after any others."""
    sought = {phrase: folded for folded in map(fold, quotes) if len(phrase := squeeze(folded)) > 1}
    hits = index.fulltext[PHRASES].containing_most(list(map(bigrams, sought)), max(limit, MAX_PAGES))
    pages = [hit.id for hit in hits if is_wanted(hit.id)][:limit]
    if not (sought and index.without_phrases.size):
        return pages
    best = squeeze(fold(index.page(pages[0]).title) + index.folded(pages[0])) if pages else ""
    held = {page: {phrase for phrase in sought if phrase in best} for page in pages}  # each holds as many
    passages = _likely_passages(index, sought, limit)
    while sum(len(it) == len(sought) for it in held.values()) < limit and (passage := next(passages, None)):
        around = _squeezed_around(index, passage, 2 * max(map(len, sought)))
        held.setdefault(passage.page, set()).update(phrase for phrase in sought if phrase in around)
    most = max(map(len, held.values()), default=0)
    return [page for page, phrases in held.items() if len(phrases) == most > 0 and is_wanted(page)][:limit]


def _likely_passages(index: Corpus, sought: dict[str, str], limit: int) -> Iterator[Passage]:
    """Of those outside the phrase index, the ones with all of the quotations' words, and then some with part of them.

    A quotation may run on into the next passage, or its ends may be parts of longer words there.
    """
    passages, depth = index.without_phrases, _CANDIDATES * max(limit, MAX_PAGES // 2)
    rare = max(_RARE_SHARE * passages.size, _RARE_COUNT)

    def rarest(text: str) -> list[str]:
        return sorted(filter(passages.frequency, dict.fromkeys(words(text))), key=passages.frequency)[:_WORDS]

    def found() -> Iterator[Hit]:
        for text in dict.fromkeys([" ".join(sought.values()), *sought.values()]):
            yield from passages.with_all(rarest(text), depth)
        for phrase, text in sought.items():
            telling = [word for word in rarest(text) if passages.frequency(word) <= rare]
            yield from passages.search(telling, _PARTIAL_MATCHES)
            longer = [word for word in passages.completions(phrase, _WORDS) if word != phrase]
            yield from passages.search(longer, limit)

    return (index.passage(hit.id) for hit in found())


def _squeezed_around(index: Corpus, passage: Passage, margin: int) -> str:
    page = index.page(passage.page)
    return squeeze(fold(page.title + page.text[max(passage.start - margin, 0) : passage.end + margin]))
