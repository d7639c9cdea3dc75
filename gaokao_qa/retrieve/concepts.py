"""Finds page titles in a text."""

from itertools import accumulate
from typing import NamedTuple

from gaokao_qa.index.corpus import Corpus
from gaokao_qa.text import cut, fold

_MAX_WORDS = 7
_MIN_LINK_RATE = 0.02


class Concept(NamedTuple):
    """A title as written in the text, and folded, with the pages that have it or that it redirects to."""

    text: str
    title: str
    pages: list[int]


def leftmost_longest(index: Corpus, text: str, *, skip_stop_words: bool = True) -> list[Concept]:
    """The paper's matching: repeatedly the leftmost longest title, whatever words it cuts through."""
    folded = fold(text)
    spans = index.title_spans(folded)
    if skip_stop_words:
        spans = [(start, end) for start, end in spans if folded[start:end] not in index.stop_words]
    titles = [folded[start:end] for start, end in spans]
    found = zip(spans, titles, index.titled(titles), strict=True)
    return [Concept(text[start:end], title, pages) for (start, end), title, pages in found]


def on_word_boundaries(index: Corpus, text: str) -> list[Concept]:
    """Titles that are runs of whole words. Of two that overlap the longer wins, then the more linked.

    A word that is used on many pages but hardly ever linked (发展, 影响) is not a concept.
    """
    folded = fold(text)
    pieces = cut(folded)
    edges = [0, *accumulate(map(len, pieces))]
    spans = [
        (start, end)
        for at, (start, piece) in enumerate(zip(edges, pieces, strict=False))
        if piece[0].isalnum()
        for end in edges[at + 1 : at + 1 + _MAX_WORDS]
        if end - start > 1
    ]
    titles = [folded[start:end] for start, end in spans]
    known = [entry for entry in zip(spans, titles, index.titled(titles), strict=True) if entry[2]]
    titles = [title for _, title, _ in known]
    links, uses = index.link_counts(titles).tolist(), index.vectors["words"].frequencies(titles).tolist()
    chosen: dict[tuple[int, int], Concept] = {}
    for at in sorted(range(len(known)), key=lambda at: (-len(titles[at]), -links[at])):
        (start, end), title, pages = known[at]
        is_term = links[at] + 1 >= _MIN_LINK_RATE * uses[at] or any(not index.is_wiki(page) for page in pages)
        is_free = all(end <= left or right <= start for left, right in chosen)
        if is_term and is_free and title not in index.stop_words and not title.isdigit():
            chosen[start, end] = Concept(text[start:end], title, pages)
    return [chosen[span] for span in sorted(chosen)]
