"""Which of a question's terms each sentence of some passages holds.

A term is a pair of neighbouring characters or a one-character word, so a match does not depend on segmentation.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gaokao_qa.index.fulltext import PAGES
from gaokao_qa.index.reader import Index, Passage
from gaokao_qa.index.vectors import Floats, idf
from gaokao_qa.score.dates import subject_span
from gaokao_qa.text import codes, cut, fold, sentence_spans

_ACROSS_WORDS, _ONE_CHARACTER = 0.4, 0.5  # weights, against 1 for a pair within a word
_DENIAL = re.compile(r"(?:尚未|并未|未能|没有|并非|不是|并不|不能|不等于|尚无|从未|谈不上)[^,。;\n]*")


class _Text(NamedTuple):
    sentences: list[tuple[int, int]]
    terms: NDArray[np.uint64]  # distinct within a sentence
    rows: NDArray[np.int64]  # the sentence of each term
    denied: NDArray[np.bool_]  # whether it follows a negation in its clause


def _term_codes(folded: str) -> NDArray[np.uint64]:
    """For each character, its own code and the code of the pair that it starts."""
    points = codes(folded + " ").astype(np.uint64)
    return np.column_stack([points[:-1] << 21, points[:-1] << 21 | points[1:]])


class Matcher:
    """Compares questions with one index's passages, and remembers the passages that it has read."""

    def __init__(self, index: Index) -> None:
        self.index = index
        self.text = lru_cache(8192)(self._read)
        self.frequency = lru_cache(2**17)(self._frequency)
        self.subject_span = lru_cache(2**15)(lambda page: subject_span(index.folded(page)))

    def _read(self, passage: Passage) -> _Text:
        page, start, end = passage
        sentences = sentence_spans(self.index.page(page).text, start, end) or [(start, end)]
        folded = self.index.folded(page)[start:end]
        rows = np.maximum(np.searchsorted([at - start for at, _ in sentences], np.arange(len(folded)), "right") - 1, 0)
        denied = np.zeros(len(folded), bool)
        for denial in _DENIAL.finditer(folded):
            denied[denial.start() : denial.end()] = True
        terms = _term_codes(folded).ravel()
        first = np.unique(terms << 16 | rows.repeat(2).astype(np.uint64), return_index=True)[1]
        return _Text(sentences, terms[first], rows[first // 2], denied[first // 2])

    def _frequency(self, term: str) -> int:
        if len(term) == 1:
            return int(self.index.vectors["words"].frequencies([term])[0])
        return self.index.fulltext[PAGES].bigram_frequency(term)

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
    """`weights` is texts by terms (idf included); `held` is sentences by terms; `in_passage` is passages by terms."""

    def __init__(self, matcher: Matcher, texts: Sequence[str], passages: Sequence[Passage]) -> None:
        self.index, self.passages = matcher.index, passages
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
        self.denied = np.zeros_like(self.held)
        if read:
            self._fill(read)
        self.counts = np.add.reduceat(self.held, self.firsts)
        self.in_passage = np.minimum(self.counts, 1)

    def _fill(self, read: list[_Text]) -> None:
        wanted = _term_codes("".join(term.ljust(2, "\0") for term in self.terms))[::2, 1]
        terms = np.concatenate([text.terms for text in read])
        may_match = np.zeros(2**16, bool)  # a cheap first sieve
        may_match[(wanted ^ wanted >> 20).astype(np.uint16)] = True
        at = may_match[(terms ^ terms >> 20).astype(np.uint16)].nonzero()[0]
        columns = wanted.searchsorted(terms[at])
        exact = wanted.take(columns, mode="clip") == terms[at]
        at, columns = at[exact], columns[exact]
        owners = np.cumsum([len(text.terms) for text in read]).searchsorted(at, "right")
        rows = np.concatenate([text.rows for text in read])[at] + self.firsts[owners]
        self.held[rows, columns] = 1
        self.denied[rows, columns] = np.concatenate([text.denied for text in read])[at]


def normalised(weights: Floats) -> Floats:
    """Rows that sum to 1, or to 0 if they are empty."""
    return np.asarray(weights / np.maximum(weights.sum(-1, keepdims=True), 1e-9))
