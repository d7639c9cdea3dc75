"""On how many pages each pair of neighbouring characters stands, for a layer too large to have a phrase index."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from gaokao_qa.text import codes

PairKeys = NDArray[np.uint32]
_LOW_BITS = 0xFFFF  # a character that needs more, which is rare, is counted with one that does not


def _keys(first: NDArray[np.uint32], second: NDArray[np.uint32]) -> PairKeys:
    return np.asarray(first << 16 | second & _LOW_BITS, np.uint32)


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
    is_kept, once_a_page = _survives_squeezing(), [np.zeros(0, np.uint32)]
    for points in map(codes, folded_pages):
        points = points[is_kept.take(points)]
        keys = np.sort(_keys(points[:-1], points[1:]))
        once_a_page += [keys[:1], keys[1:][keys[1:] != keys[:-1]]]
    keys, counts = np.unique(np.concatenate(once_a_page), return_counts=True)
    return keys, counts.astype(np.uint32)
