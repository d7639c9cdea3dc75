"""Finds page titles in a text."""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from gaokao_qa.index.corpus import Corpus
from gaokao_qa.text import fold, pieces_of

_MAX_WORDS = 7
_MIN_LINK_RATE = 0.02


class Concept(NamedTuple):
    """A title as written in the text, and folded, with the pages that have it or that it redirects to."""

    text: str
    title: str
    pages: list[int]


class _Name(NamedTuple):
    pages: list[int]
    links: int  # how many pages link to it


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
    """Titles that are runs of whole words. Of two that overlap the longer wins, then the more linked."""
    return each_on_word_boundaries(index, [text])[0]


def each_on_word_boundaries(index: Corpus, texts: Sequence[str]) -> list[list[Concept]]:
    """`on_word_boundaries` of several texts, with one look into the index for them all."""
    runs = [_runs_of_words(text) for text in texts]
    names = _names_among(index, [title for some in runs for title, _, _ in some])
    found = []
    for text, some in zip(texts, runs, strict=True):
        named = [run for run in some if run[0] in names]
        named.sort(key=lambda run: (-len(run[0]), -names[run[0]].links))
        chosen: dict[tuple[int, int], Concept] = {}
        for title, start, end in named:
            if all(end <= left or right <= start for left, right in chosen):
                chosen[start, end] = Concept(text[start:end], title, names[title].pages)
        found.append([chosen[span] for span in sorted(chosen)])
    return found


def _runs_of_words(text: str) -> list[tuple[str, int, int]]:
    """Each run that could be a title, folded, with its start and end."""
    pieces = pieces_of(text)
    folded, edges = "".join(pieces), [0, *accumulate(map(len, pieces))]
    return [
        (folded[start:end], start, end)
        for at, start in enumerate(edges[:-1])
        if folded[start].isalnum()
        for end in edges[at + 1 : at + 1 + _MAX_WORDS]
        if end - start > 1
    ]


def _names_among(index: Corpus, runs: list[str]) -> dict[str, _Name]:
    """The runs that name a concept. A word that is used on many pages but hardly ever linked (发展, 影响) does not."""
    titled = {run: pages for run, pages in zip(runs, index.titled(runs), strict=True) if pages}
    titles = [title for title in titled if title not in index.stop_words and not title.isdigit()]
    links, uses = index.link_counts(titles).tolist(), index.vectors["words"].frequencies(titles).tolist()
    return {
        title: _Name(titled[title], linked)
        for title, linked, used in zip(titles, links, uses, strict=True)
        if linked + 1 >= _MIN_LINK_RATE * used or not all(map(index.is_wiki, titled[title]))
    }
