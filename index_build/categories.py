"""The category graph: each subject's domain, and how many pages lie at or below each category."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from gaokao_qa.common.subjects import SUBJECT_WORDS
from gaokao_qa.index.keys import SUBJECT_BITS, Keys, keys_of
from index_build.titles import Titles

MAX_DEPTH = 3  # unbounded, the descent from 历史 reaches most of Wikipedia


def category_tables(titles: Titles) -> tuple[Keys, NDArray[np.uint32], NDArray[np.uint8]]:
    """The sorted category keys, their page counts with subcategories, and each page's domains (a bit a subject)."""
    lists: list[list[str]] = []
    every: set[str] = set()
    for chunk, _, _ in titles.kept():
        graph = chunk.json("graph")
        lists += [names for names in graph if len(names) > 1]
        every.update(*graph)
    names = list(every)
    keys = keys_of(names)
    order = keys.argsort()
    keys = keys[order]
    children = keys.searchsorted(keys_of(child for child, *parents in lists for _ in parents))
    parents = keys.searchsorted(keys_of(parent for _, *parents in lists for parent in parents))
    up = _matrix(children, parents, (len(keys), len(keys))) + sparse.eye_array(len(keys), dtype=bool, format="csr")
    words = [SUBJECT_WORDS[subject] for subject in sorted(SUBJECT_BITS, key=SUBJECT_BITS.__getitem__)]
    marks = np.array([[word in name for word in words] for name in names], bool)
    marks = marks.reshape(-1, len(words))[order]
    for _ in range(MAX_DEPTH):
        marks = up @ marks
    counts, domains = np.zeros(len(keys), np.uint32), []
    for chunk, kept, _ in titles.kept():
        bags = chunk.bags("categories")
        above = _matrix(bags.rows, keys.searchsorted(bags.keys)[bags.columns], (len(kept), len(keys)))[kept]
        uncategorised = np.diff(above.indptr)[:, None] == 0
        domains.append(np.packbits((above @ marks) | uncategorised, axis=1, bitorder="little")[:, 0])
        for _ in range(MAX_DEPTH):
            above = above @ up
        np.add.at(counts, above.indices, np.uint32(1))
    return keys, counts, np.concatenate(domains)


def _matrix(rows: NDArray[np.integer], columns: NDArray[np.integer], shape: tuple[int, int]) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(rows), bool), (rows, columns)), shape)
