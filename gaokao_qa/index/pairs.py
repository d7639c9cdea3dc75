"""On how many pages each pair of neighbouring characters stands, for a layer too large to have a phrase index."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from gaokao_qa.text import codes

PairKeys = NDArray[np.uint32]
_PLANE = 2**16  # a character beyond it, which is rare, is counted with one within it


def _keys(first: NDArray[np.uint32], second: NDArray[np.uint32]) -> PairKeys:
    return np.asarray(first << 16 | second % _PLANE, np.uint32)


def pair_keys(pairs: Sequence[str]) -> PairKeys:
    """The key of each pair."""
    points = codes("".join(pairs))
    return _keys(points[::2], points[1::2])


@cache
def _survives_squeezing() -> NDArray[np.bool_]:
    """By code point."""
    return np.strings.isalnum(np.arange(0x110000, dtype=np.uint32).view("U1"))


def count_pairs(folded_pages: Sequence[str]) -> tuple[PairKeys, NDArray[np.uint32]]:
    """The sorted keys of the pairs in these pages once they are squeezed, and how many pages have each."""
    points = codes("".join(folded_pages))
    pages = np.arange(len(folded_pages), dtype=np.uint32).repeat([len(page) for page in folded_pages])
    is_kept = _survives_squeezing().take(points)
    points, pages = points[is_kept], pages[is_kept]
    keys_and_pages = _keys(points[:-1], points[1:]).astype(np.uint64) << 32 | pages[1:]
    entries = np.sort(keys_and_pages[pages[:-1] == pages[1:]])
    once_a_page = entries[np.diff(entries, prepend=np.uint64(0)) > 0]
    keys, counts = np.unique((once_a_page >> 32).astype(np.uint32), return_counts=True)
    return keys, counts.astype(np.uint32)
