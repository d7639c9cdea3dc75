"""Finds the passages that bear on a stem and its claims."""

from collections.abc import Callable, Iterable, Sequence
from itertools import islice

from gaokao_qa.index.corpus import Corpus, Passage
from gaokao_qa.index.fulltext import OTHER_PASSAGES, WIKI_PASSAGES
from gaokao_qa.questions.logic import Logic
from gaokao_qa.text import fold

SHORT_PAGE = 900  # characters; a page this short is read whole
_QUERY_WORDS = 24
_COMMON_IN_LARGE_INDEX = 20_000  # pages; such words cost the most to search and say the least
# For each collection, the hits kept for the stem, for stem and claim together, and for the claim alone.
_DEPTHS = {OTHER_PASSAGES: (16, 4, 4), WIKI_PASSAGES: (6, 2, 0)}
_DEEPER = 4  # times as many hits are looked at, when some of the first are unwanted
_MENTIONS = 3


def rarest(index: Corpus, words: Iterable[str], limit: int = _QUERY_WORDS) -> list[str]:
    """The distinct words that the index has, rarest first."""
    distinct = list(dict.fromkeys(words))
    counted = sorted(zip(index.vectors["words"].frequencies(distinct).tolist(), distinct, strict=True))
    known = [(count, word) for count, word in counted if count][:limit]
    return [word for at, (count, word) in enumerate(known) if at < 2 or count < _COMMON_IN_LARGE_INDEX]


def search(index: Corpus, logic: Logic, is_wanted: Callable[[int], bool]) -> list[Passage]:
    """The best passages of wanted pages by BM25: for the stem's words, for each claim's with them, and alone."""
    stem, *claims = (rarest(index, index.content_words(fold(text))) for text in logic.texts)

    def best(collection: str, words: list[str], limit: int) -> list[Passage]:
        for depth in (limit, _DEEPER * limit):
            hits = index.fulltext[collection].search(words, depth)
            passages = (index.passage(hit.id) for hit in hits)
            kept = list(islice((passage for passage in passages if is_wanted(passage.page)), limit))
            if len(kept) == min(limit, len(hits)):
                break
        return kept

    found = []
    for collection, (for_stem, together, alone) in _DEPTHS.items():
        found += best(collection, stem, for_stem)
        for words in filter(None, claims):
            found += best(collection, words * 2 + stem[: _QUERY_WORDS // 2], together)
            found += best(collection, words, alone)
    return list(dict.fromkeys(found))


def widen(index: Corpus, passage: Passage) -> Passage:
    """The whole of a short page in place of its passage."""
    length = int(index.passages_of(passage.page)[-1, 2])
    return Passage(passage.page, 0, length) if length <= SHORT_PAGE else passage


def opening(index: Corpus, page: int) -> list[Passage]:
    """A page's first passage, if it has text."""
    return [widen(index, Passage(*row)) for row in index.passages_of(page)[:1].tolist()]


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
