"""The category graph: each subject's domain, and how many pages lie at or below each category."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from gaokao_qa.common.subjects import SUBJECT_WORDS
from gaokao_qa.index.keys import SUBJECT_BITS, Keys, keys_of
from index_build.titles import Titles

MAX_DEPTH = 3  # unbounded, the descent from 历史 reaches most of Wikipedia


class CategoryGraph:
    """Made of lists that each hold a category's folded name and then its parents', given in any number of groups.

    Categories are numbered by their sorted `keys`. `up` leads from each to itself and its parents, and `domains` says
    whether it is in each subject's domain.
    """

    def __init__(self, groups: Iterable[list[list[str]]]) -> None:
        lists: list[list[str]] = []
        every: set[str] = set()
        for group in groups:
            lists += [names for names in group if len(names) > 1]
            every.update(*group)
        names = list(every)
        keys = keys_of(names)
        order = keys.argsort()
        self.keys: Keys = keys[order]
        children = self.keys.searchsorted(keys_of(child for child, *parents in lists for _ in parents))
        parents = self.keys.searchsorted(keys_of(parent for _, *parents in lists for parent in parents))
        itself = sparse.eye_array(len(keys), dtype=bool, format="csr")
        self.up = _matrix(children, parents, (len(keys), len(keys))) + itself
        words = [SUBJECT_WORDS[subject] for subject in sorted(SUBJECT_BITS, key=SUBJECT_BITS.__getitem__)]
        marks = np.array([[word in name for word in words] for name in names], bool)
        self.domains = marks.reshape(-1, len(words))[order]
        for _ in range(MAX_DEPTH):
            self.domains = self.up @ self.domains


def category_tables(titles: Titles) -> tuple[Keys, NDArray[np.uint32], NDArray[np.uint8]]:
    """The sorted category keys, their page counts with subcategories, and each page's domains (a bit a subject)."""
    graph = CategoryGraph(chunk.json("graph") for chunk, _, _ in titles.kept())
    keys = graph.keys
    counts, domains = np.zeros(len(keys), np.uint32), []
    for chunk, kept, _ in titles.kept():
        bags = chunk.bags("categories")
        above = _matrix(bags.rows, keys.searchsorted(bags.keys)[bags.columns], (len(kept), len(keys)))[kept]
        uncategorised = np.diff(above.indptr)[:, None] == 0
        domains.append(np.packbits((above @ graph.domains) | uncategorised, axis=1, bitorder="little")[:, 0])
        for _ in range(MAX_DEPTH):
            above = above @ graph.up
        np.add.at(counts, above.indices, np.uint32(1))
    return keys, counts, np.concatenate(domains)


def _matrix(rows: NDArray[np.integer], columns: NDArray[np.integer], shape: tuple[int, int]) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(rows), bool), (rows, columns)), shape)
