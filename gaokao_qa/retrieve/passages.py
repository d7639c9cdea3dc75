"""Finds the passages that bear on a stem and its claims."""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from itertools import islice

from gaokao_qa.index.corpus import Corpus, Passage
from gaokao_qa.index.fulltext import OTHER_PASSAGES, WIKI_PASSAGES
from gaokao_qa.questions.logic import Logic
from gaokao_qa.text import pieces_of

SHORT_PAGE = 900  # characters; a page this short is read whole
_QUERY_WORDS = 24
_COMMON_IN_LARGE_INDEX = 20_000  # pages; such words cost the most to search and say the least
# For each collection, the hits kept for the stem, for stem and claim together, and for the claim alone.
_DEPTHS = {OTHER_PASSAGES: (16, 4, 4), WIKI_PASSAGES: (6, 2, 0)}
# Hits that are looked at for each one kept. An embedded article may be for another subject, but a wiki serves them all.
_LOOKED_AT = {OTHER_PASSAGES: 4, WIKI_PASSAGES: 1}
_MENTIONS = 3
_REMEMBERED_PAGES = 2**15


class PageFacts:
    """What is asked of every page that is found. It is small, so it is remembered for longer than the page itself."""

    def __init__(self, index: Corpus) -> None:
        self._index = index
        self.lesson = lru_cache(_REMEMBERED_PAGES)(self._lesson)
        self.extent = lru_cache(_REMEMBERED_PAGES)(self._extent)

    def _lesson(self, page: int) -> str:
        """Only an embedded article has one."""
        return "" if self._index.is_wiki(page) else self._index.page(page).lesson

    def _extent(self, page: int) -> tuple[Passage | None, bool]:
        """A page's first passage, if it has text; and whether it is short, in which case that is the whole of it."""
        if not len(rows := self._index.passages_of(page)):
            return None, False
        (_, start, end), length = rows[0].tolist(), int(rows[-1, 2])
        return (Passage(page, 0, length), True) if length <= SHORT_PAGE else (Passage(page, start, end), False)


def content_words(index: Corpus, text: str) -> list[str]:
    """The folded words of a stem or a claim that are not stop words."""
    return [piece for piece in pieces_of(text) if piece not in index.stop_words and piece[0].isalnum()]


def rarest(index: Corpus, words: Iterable[str], limit: int = _QUERY_WORDS) -> list[str]:
    """The distinct words that the index has, rarest first."""
    return _rarest_of_each(index, [set(words)], limit)[0]


def _rarest_of_each(index: Corpus, bags: Sequence[set[str]], limit: int) -> list[list[str]]:
    every = list(set().union(*bags))
    counts = dict(zip(every, index.vectors["words"].frequencies(every).tolist(), strict=True))
    found = []
    for bag in bags:
        known = sorted([(counts[word], word) for word in bag if counts[word]])[:limit]
        found.append([word for at, (count, word) in enumerate(known) if at < 2 or count < _COMMON_IN_LARGE_INDEX])
    return found


def search(index: Corpus, logic: Logic, is_wanted: Callable[[int], bool]) -> list[Passage]:
    """The best passages of wanted pages by BM25: for the stem's words, for each claim's with them, and alone."""
    stem, *claims = _rarest_of_each(index, [set(content_words(index, text)) for text in logic.texts], _QUERY_WORDS)

    def best(collection: str, words: list[str], limit: int) -> list[Passage]:
        hits = index.fulltext[collection].search(words, limit * _LOOKED_AT[collection])
        passages = (index.passage(hit.id) for hit in hits)
        return list(islice((passage for passage in passages if is_wanted(passage.page)), limit))

    found = []
    for collection, (for_stem, together, alone) in _DEPTHS.items():
        if not index.fulltext[collection].size:
            continue
        found += best(collection, stem, for_stem)
        for words in filter(None, claims):
            found += best(collection, words * 2 + stem[: _QUERY_WORDS // 2], together)
            found += best(collection, words, alone) if alone else []
    return list(dict.fromkeys(found))


def widen(index: Corpus, passage: Passage) -> Passage:
    """The whole of a short page in place of its passage."""
    first, is_short = index.derived(PageFacts).extent(passage.page)
    return first if first and is_short else passage


def opening(index: Corpus, page: int) -> list[Passage]:
    """A page's first passage, if it has text."""
    first, _ = index.derived(PageFacts).extent(page)
    return [first] if first else []


def mentioning(index: Corpus, page: int, words: Sequence[str]) -> list[Passage]:
    """The passages of a page with the first few mentions of each word."""
    text, places = index.folded(page), []
    for word in words:
        at = -1
        for _ in range(_MENTIONS):
            if (at := text.find(word, at + 1)) < 0:
                break
            places.append(at)
    rows = index.passages_of(page)
    numbers = sorted(set((rows[:, 1].searchsorted(places, "right") - 1).tolist()))
    return [Passage(*row) for row in rows[numbers].tolist()] if len(rows) else []
