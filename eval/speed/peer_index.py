"""The same index behind jieba, pyahocorasick and bm25s or rank-bm25, so that the same method runs on those."""

from collections.abc import Callable, Iterable
from functools import lru_cache
from pathlib import Path
from typing import Any

import ahocorasick
import bm25s
import jieba
import numpy as np
import rank_bm25
from scipy import sparse

from gaokao_qa.index.corpus import Corpus
from gaokao_qa.index.fulltext import PAGES, PHRASES, Hit
from gaokao_qa.index.keys import find, keys_of
from gaokao_qa.index.locate import open_index
from gaokao_qa.index.vectors import VectorTable
from gaokao_qa.text import fold, squeeze

_CANDIDATES = 30
Ranking = Callable[[list[int], int], list[int]]  # the best pages for some word columns


def jieba_cut(folded: str, hmm: bool) -> list[str]:
    """Stands in for rjieba.cut."""
    return list(jieba.cut(folded, HMM=hmm))


def _words(index: Corpus) -> VectorTable:
    (layer,) = index.layers
    return layer.vectors["words"]


def _counts(index: Corpus) -> sparse.csc_array:
    """Pages by words."""
    table = _words(index)
    columns, counts = zip(*map(table.counts, range(table.pages)), strict=True)
    starts = np.cumsum([0, *map(len, columns)], dtype=np.int32)
    arrays = (np.concatenate(counts, dtype=np.float32), np.concatenate(columns).astype(np.int32), starts)
    return sparse.csr_array(arrays, (index.size, len(table.keys))).tocsc()


def by_bm25s(index: Corpus) -> Ranking:
    """bm25s, with the score matrix that its own indexing would make."""
    counts, retriever = _counts(index), bm25s.BM25()
    lengths, pages = counts.sum(1), np.diff(counts.indptr)
    damping = (1.2 * (0.25 + 0.75 * lengths / lengths.mean())).astype(np.float32)[counts.indices]
    weights = np.log1p((index.size - pages + 0.5) / (pages + 0.5)).astype(np.float32).repeat(pages)
    data = weights * counts.data / (counts.data + damping)
    retriever.scores = {"data": data, "indices": counts.indices, "indptr": counts.indptr, "num_docs": index.size}
    retriever.nonoccurrence_array = None
    return lambda columns, k: bm25s.selection.topk(retriever.get_scores_from_ids(columns), k, "numpy")[1].tolist()


def by_rank_bm25(index: Corpus, words: Iterable[str]) -> Ranking:
    """rank-bm25, holding only the words that will be asked for, since all of them do not fit in memory."""
    wanted = np.unique(find(_words(index).keys, keys_of(words)))[1:]
    rows = _counts(index)[:, wanted].tocsr()
    corpus = (
        wanted[rows.indices[start:end]].tolist() for start, end in zip(rows.indptr, rows.indptr[1:], strict=False)
    )
    scorer = rank_bm25.BM25Okapi(corpus)
    return lambda columns, k: np.argpartition(-scorer.get_scores(columns), k)[:k].tolist()


class PeerIndex(Corpus):
    """An index's largest layer alone. A quotation is looked for in the pages that BM25 ranks best for its words."""

    ranking: Ranking

    def __init__(self, folder: Path) -> None:
        super().__init__([max(open_index(folder).layers, key=lambda layer: layer.size)], str(folder))
        self._automaton = ahocorasick.Automaton(ahocorasick.STORE_LENGTH)
        for page in self.stored_pages():
            if not page.is_category:
                self._automaton.add_word(fold(page.title))
        self._automaton.make_automaton()
        self._squeezed = lru_cache(4096)(lambda page: squeeze(self.folded(page)))
        collections: dict[str, Any] = self.fulltext
        self.frequency = collections[PHRASES].frequency
        collections[PAGES] = collections[PHRASES] = self

    def title_spans(self, folded: str) -> list[tuple[int, int]]:
        """Leftmost longest, from all matches, because `iter_long` drops some."""
        spans, edge = [], 0
        for start, length in sorted((end + 1 - length, -length) for end, length in self._automaton.iter(folded)):
            if start >= edge:
                spans.append((start, edge := start - length))
        return spans

    def search(self, words: Iterable[str], limit: int) -> list[Hit]:
        """As FullText.search."""
        columns = find(_words(self).keys, keys_of(words))
        return (
            [Hit(page, 0) for page in self.ranking(columns[columns >= 0].tolist(), limit)]
            if (columns >= 0).any()
            else []
        )

    def containing_most(self, phrases: list[list[str]], limit: int) -> list[Hit]:
        """As FullText.containing_most."""
        quotes = [run[0] + "".join(pair[1] for pair in run[1:]) for run in phrases]
        hits = self.search(self.content_words(" ".join(quotes)), _CANDIDATES)
        counts = [sum(quote in self._squeezed(hit.id) for quote in quotes) for hit in hits]
        return [hit for hit, count in zip(hits, counts, strict=True) if count == max(counts) > 0][:limit]
