"""Which of a question's terms each sentence of some passages holds.

A term is a pair of neighbouring characters or a one-character word, so a match does not depend on segmentation.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gaokao_qa.common.probability import Floats
from gaokao_qa.index.corpus import Corpus, Passage
from gaokao_qa.index.fulltext import PHRASES
from gaokao_qa.index.page import Page
from gaokao_qa.index.vectors import idf
from gaokao_qa.score.dates import LEAD, subject_span
from gaokao_qa.score.polarity import DENIED, NEGATED, PAIRS, WRONG_CLAIM, directions, edges
from gaokao_qa.text import codes, cut, fold, sentence_spans

_ACROSS_WORDS, _ONE_CHARACTER = 0.4, 0.5  # weights, against 1 for a pair within a word


class _Text(NamedTuple):
    folded: str  # with a line end after it, so that no pair runs on into the next passage
    sentences: list[tuple[int, int]]  # in the page
    offsets: list[int]  # where each sentence starts in `folded`
    denials: list[int]  # where each denied stretch starts and ends in `folded`
    negations: list[int]  # the same for each negated one
    are_wrong: list[bool]  # whether each sentence is marked as a wrong claim
    directions: NDArray[np.int8]  # sentences by pairs of opposites


class Matcher:
    """Compares questions with one index's passages, and remembers the passages that it has read."""

    def __init__(self, index: Corpus) -> None:
        self.index = index
        self.text = lru_cache(8192)(self._read)
        self.subject_span = lru_cache(2**15)(lambda page: subject_span(fold(index.page(page).text[:LEAD])))
        self._word_frequency = lru_cache(2**14)(lambda word: int(index.vectors["words"].frequencies([word])[0]))

    def _read(self, passage: Passage) -> _Text:
        page, start, end = passage
        text = self.index.page(page).text
        sentences, folded = sentence_spans(text, start, end) or [(start, end)], fold(text[start:end]) + "\n"
        each = [folded[first - start : last - start] for first, last in sentences]
        return _Text(
            folded,
            sentences,
            [0, *(at - start for at, _ in sentences[1:])],
            edges(DENIED, folded),
            edges(NEGATED, folded),
            [bool(WRONG_CLAIM.match(sentence)) for sentence in each],
            np.array([directions(sentence) for sentence in each]),
        )

    def frequency(self, term: str) -> int:
        """On how many pages a term occurs."""
        found: int = (self._word_frequency if len(term) == 1 else self.index.fulltext[PHRASES].frequency)(term)
        return found

    def terms(self, text: str) -> dict[str, float]:
        """A text's terms with their weights, before idf."""
        found: dict[str, float] = {}
        before = ""
        for word in cut(fold(text)):
            if word in self.index.stop_words or not word[0].isalnum():
                before = ""
                continue
            if before:
                found.setdefault(before + word[0], _ACROSS_WORDS)
            if len(word) == 1:
                found[word] = _ONE_CHARACTER
            for at in range(len(word) - 1):
                found[word[at : at + 2]] = 1 if len(word) == 2 else 0.75 if word[at] > "z" else 0.4
            before = word[-1]
        return found


class Overlap:
    """`weights` is texts by terms (idf included); `held` is sentences by terms; `in_passage` is passages by terms.

    `denied` and `negated` are the held terms that stand only within a denial or a wrong claim, or within a negation.
    """

    def __init__(self, matcher: Matcher, texts: Sequence[str], passages: Sequence[Passage]) -> None:
        self.index, self.texts, self.passages = matcher.index, texts, passages
        bags = [matcher.terms(text) for text in texts]
        self.terms = terms = sorted({term for bag in bags for term in bag}) or [" "]
        column = {term: at for at, term in enumerate(terms)}
        self.frequencies = np.array([matcher.frequency(term) for term in terms])
        self.plain_weights = np.zeros((len(texts), len(terms)))
        for row, bag in zip(self.plain_weights, bags, strict=True):
            row[[column[term] for term in bag]] = list(bag.values())
        self.weights: Floats = self.plain_weights * idf(self.index.size, self.frequencies)
        self.weights[(self.plain_weights == _ACROSS_WORDS) & (self.frequencies == 0)] = 0
        read = [matcher.text(passage) for passage in passages]
        self.sentences = [span for text in read for span in text.sentences]
        sizes = np.array([len(text.sentences) for text in read], int)
        self.firsts = sizes.cumsum() - sizes  # each passage's first sentence
        self.owners = np.arange(len(read)).repeat(sizes)
        self.held = np.zeros((len(self.sentences), len(terms)), np.float32)
        self.denied, self.negated = np.zeros_like(self.held), np.zeros_like(self.held)
        self.is_wrong = np.array([is_wrong for text in read for is_wrong in text.are_wrong], bool)
        self.directions = np.vstack([np.zeros((0, PAIRS), np.int8), *(text.directions for text in read)])
        if read:
            self._fill(read)
        self.counts = np.add.reduceat(self.held, self.firsts)
        self.in_passage = np.minimum(self.counts, 1)

    def sentence(self, row: int) -> tuple[Page, str]:
        """A sentence as written, with its page."""
        page, (start, end) = self.index.page(self.passages[self.owners[row]].page), self.sentences[row]
        return page, page.text[start:end]

    def _fill(self, read: list[_Text]) -> None:
        starts = [0, *accumulate(len(text.folded) for text in read)]

        def joined(parts: Iterable[list[int]]) -> NDArray[np.int64]:
            return np.array([start + at for part, start in zip(parts, starts, strict=False) for at in part], np.int64)

        places, columns = _occurrences(self.terms, "".join(text.folded for text in read))
        rows = joined(text.offsets for text in read).searchsorted(places, "right") - 1
        self.held[rows, columns] = 1
        for within, stretches in (
            (self.denied, joined(text.denials for text in read)),
            (self.negated, joined(text.negations for text in read)),
        ):
            is_outside = stretches.searchsorted(places, "right") % 2 == 0
            within[rows, columns] = 1
            within[rows[is_outside], columns[is_outside]] = 0


def _occurrences(terms: list[str], text: str) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The place of each occurrence of a term in a text, and which term it is."""
    firsts, seconds = codes("".join(term.ljust(2, "\0") for term in terms)).reshape(-1, 2).T
    points, letters = codes(text), np.unique(np.concatenate([[0], firsts, seconds]))
    number = np.full(letters[-1] + 2, len(letters), np.int16)  # characters that no term has share the last number
    number[letters] = np.arange(len(letters))
    column = np.full((len(letters) + 1, len(letters) + 1), -1, np.int16)
    column[number[firsts], number[seconds]] = np.arange(len(terms))
    numbers = number.take(points, mode="clip")
    at = (numbers[:-1] < len(letters)).nonzero()[0]
    found = np.concatenate([column[numbers[at], 0], column[numbers[at], numbers[at + 1]]])
    return np.tile(at, 2)[found >= 0], found[found >= 0].astype(np.int64)
