"""Which of a question's terms each sentence of some passages holds.

A term is a pair of neighbouring characters or a one-character word, so a match does not depend on segmentation.
"""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gaokao_qa.common.probability import Floats
from gaokao_qa.index.corpus import Corpus, Passage
from gaokao_qa.index.page import Page
from gaokao_qa.index.vectors import idf
from gaokao_qa.score.dates import LEAD, subject_span
from gaokao_qa.score.polarity import DENIED, IN_EVERY_MARK, NEGATED, WRONG_CLAIM, directions, edges
from gaokao_qa.text import codes, fold, pieces_of, sentence_spans

Places = NDArray[np.int64]
Edges = tuple[int, ...]
# A term's weight, against 1 for a word of two characters.
_IN_LONGER_WORD, _ONE_CHARACTER = 0.75, 0.5
_WEAK_PAIR = 0.4  # across two words, or within a Latin word or a number; it counts only if some page has it


class _Text(NamedTuple):
    """A passage, with places counted from its start."""

    folded: str  # with a line end after it, so that no pair runs on into the next passage
    title: str  # of its page, as written
    sentences: Edges  # where each sentence starts and ends
    denials: Edges  # the same for each denied stretch
    negations: Edges  # and for each negated one
    wrong_claims: Edges  # where each sentence that is marked as one starts


class Matcher:
    """Compares questions with one index's passages, and remembers the passages that it has read."""

    def __init__(self, index: Corpus) -> None:
        self.index = index
        self.text = lru_cache(8192)(self._read)
        self.subject_span = lru_cache(2**15)(lambda page: subject_span(fold(index.page(page).text[:LEAD])))

    def _read(self, passage: Passage) -> _Text:
        page = self.index.page(passage.page)
        text = page.text[passage.start : passage.end]
        sentences, folded = sentence_spans(text, 0, len(text)) or [(0, len(text))], fold(text) + "\n"
        may_be_marked = sentences if IN_EVERY_MARK in folded else []
        return _Text(
            folded,
            page.title,
            tuple(chain.from_iterable(sentences)),
            tuple(edges(DENIED, folded)),
            tuple(edges(NEGATED, folded)),
            tuple(first for first, last in may_be_marked if WRONG_CLAIM.match(folded, first, last)),
        )

    def frequencies(self, terms: Sequence[str]) -> NDArray[np.int64]:
        """On how many pages each term occurs: a word of one character, or a pair."""
        is_pair = np.array([len(term) == 2 for term in terms], bool)
        found = np.zeros(len(terms), np.int64)
        found[is_pair] = self.index.pair_frequencies([term for term in terms if len(term) == 2])
        found[~is_pair] = self.index.vectors["words"].frequencies([term for term in terms if len(term) != 2])
        return found

    def terms(self, text: str) -> dict[str, float]:
        """A text's terms with their weights, before idf."""
        found: dict[str, float] = {}
        before = ""
        for word in pieces_of(text):
            if word in self.index.stop_words or not word[0].isalnum():
                before = ""
                continue
            if before:
                found.setdefault(before + word[0], _WEAK_PAIR)
            if len(word) == 1:
                found[word] = _ONE_CHARACTER
            for at in range(len(word) - 1):
                found[word[at : at + 2]] = _pair_weight(word, at)
            before = word[-1]
        return found


def _pair_weight(word: str, at: int) -> float:
    """Of the pair of characters at a place in a word."""
    if len(word) == 2:
        return 1
    return _IN_LONGER_WORD if word[at] > "z" else _WEAK_PAIR


class _TermFinder:
    """Finds all of some terms in one pass over a text, by a table of first characters by second ones."""

    def __init__(self, terms: Sequence[str]) -> None:
        letters = codes("".join(sorted({"\0", *"".join(terms)})))  # a term of one character has \0 as its second
        self._other = len(letters)  # the number that all other characters share
        self._numbers = np.full(letters[-1] + 2, self._other, np.int16)
        self._numbers[letters] = np.arange(len(letters))
        firsts, seconds = self._numbers[codes("".join([term.ljust(2, "\0") for term in terms]))].reshape(-1, 2).T
        self._terms = np.full((self._other + 1, self._other + 1), -1, np.int16)
        self._terms[firsts, seconds] = np.arange(len(terms))

    def occurrences(self, text: str) -> tuple[Places, Places]:
        """The place of each occurrence of a term in a text that ends with a line end, and which term it is."""
        numbers = self._numbers.take(codes(text), mode="clip")
        places = (numbers[:-1] < self._other).nonzero()[0]
        firsts, seconds = numbers[places].astype(int), numbers[places + 1].astype(int)
        found = np.concatenate([self._terms[firsts, 0], self._terms[firsts, seconds]])
        is_term = (found >= 0).nonzero()[0]
        return places.take(is_term, mode="wrap"), found[is_term].astype(np.int64)


class Overlap:
    """`weights` is texts by terms (idf included); `held` is sentences by terms; `in_passage` is passages by terms.

    `denied` and `negated` are the held terms that stand only within a denial or a wrong claim, or within a negation.
    """

    def __init__(self, matcher: Matcher, texts: Sequence[str], passages: Sequence[Passage]) -> None:
        self.index, self.texts, self.passages = matcher.index, texts, passages
        bags = [matcher.terms(text) for text in texts]
        self.terms = terms = sorted(set().union(*bags)) or [" "]
        column = {term: at for at, term in enumerate(terms)}
        self.frequencies = matcher.frequencies(terms)
        self.plain_weights = np.zeros((len(texts), len(terms)))
        for row, bag in zip(self.plain_weights, bags, strict=True):
            row[[column[term] for term in bag]] = list(bag.values())
        self.weights: Floats = self.plain_weights * idf(self.index.size, self.frequencies)
        self.weights[(self.plain_weights == _WEAK_PAIR) & (self.frequencies == 0)] = 0

        # The passages are searched as one text.
        self._read = read = [matcher.text(passage) for passage in passages]
        self._folded = "".join([text.folded for text in read])
        self._passage_starts = _starts([len(text.folded) for text in read])
        self._starts, ends = self._joined([text.sentences for text in read]).reshape(-1, 2).T
        self.lengths = ends - self._starts  # of the sentences
        self.firsts = self._starts.searchsorted(self._passage_starts)  # each passage's first sentence
        self.owners = _part_of(self._passage_starts, self._starts)
        self.is_wrong = np.zeros(len(self.owners), bool)
        self.is_wrong[self._starts.searchsorted(self._joined([text.wrong_claims for text in read]))] = True

        self._finder = _TermFinder(terms)
        self._places, columns = self._finder.occurrences(self._folded)
        self._cells = _part_of(self._starts, self._places) * len(terms) + columns  # of `held`, flattened
        self.held = np.zeros((len(self.owners), len(terms)))
        self.held.put(self._cells, 1)
        self.denied = self._only_within([text.denials for text in read])
        self.negated = self._only_within([text.negations for text in read])
        self.counts: NDArray[Any] = np.add.reduceat(self.held, self.firsts).astype(np.float32)
        self.in_passage = np.minimum(self.counts, 1)

    @cached_property
    def in_title(self) -> Floats:
        """Passages by terms: whether the title of its page has the term."""
        titles = [text.title + "\n" for text in self._read]
        places, columns = self._finder.occurrences(fold("".join(titles)))
        found = np.zeros(self.in_passage.shape)
        found[_part_of(_starts([len(title) for title in titles]), places), columns] = 1
        return found

    @cached_property
    def directions(self) -> NDArray[np.int8]:
        """Sentences by pairs of opposites."""
        return directions(self._folded, self._starts)

    def span(self, row: int) -> tuple[int, int]:
        """Where a sentence lies in its page."""
        owner = self.owners[row]
        start = self.passages[owner].start + int(self._starts[row] - self._passage_starts[owner])
        return start, start + int(self.lengths[row])

    def sentence(self, row: int) -> tuple[Page, str]:
        """A sentence as written, with its page."""
        page, (start, end) = self.index.page(self.passages[self.owners[row]].page), self.span(row)
        return page, page.text[start:end]

    def folded(self, row: int) -> str:
        """A sentence, folded."""
        return self._folded[self._starts[row] : self._starts[row] + self.lengths[row]]

    def _joined(self, places: list[Edges]) -> Places:
        """Places in each passage, as places in the one text."""
        return np.fromiter(chain.from_iterable(places), np.int64) + self._passage_starts.repeat(list(map(len, places)))

    def _only_within(self, stretches: list[Edges]) -> Floats:
        """The part of `held` that occurs nowhere in its sentence but within these stretches of the passages."""
        is_within = self._joined(stretches).searchsorted(self._places, "right") % 2 == 1  # past a start, not its end
        found = np.zeros(self.held.shape)
        found.put(self._cells[is_within], 1)
        found.put(self._cells[~is_within], 0)
        return found


def _starts(lengths: list[int]) -> Places:
    """Where parts of these lengths start, when they are joined."""
    return np.array([0, *lengths], np.int64).cumsum()[:-1]


def _part_of(starts: Places, places: Places) -> Places:
    """Which of the parts with these starts each place is in."""
    return starts.searchsorted(places, "right") - 1
