"""A claim's wording as hashed character n-grams. Setters write false options in a recognisable way (完全, 开始)."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from gaokao_qa.common.probability import Floats
from gaokao_qa.text import codes, fold

BITS = 18
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)  # of Fibonacci hashing
_LENGTH_DAMPING = 0.35  # a claim with n n-grams gives each the value n ** -this


def ngrams(claims: Sequence[str]) -> tuple[NDArray[np.int64], NDArray[np.int64], Floats]:
    """The rows, columns and values of a claims-by-n-grams matrix, for n = 1 to 3."""
    marked = [f"\x02{claim}\x03" for claim in claims]
    points = codes(fold("".join(marked))).astype(np.uint64)
    rows = np.arange(len(claims)).repeat([len(claim) for claim in marked])
    cells, hashed = [], np.zeros(len(points), np.uint64)
    for extra in range(3):
        size = len(points) - extra
        hashed = (hashed[:size] + points[extra:]) * _MULTIPLIER
        cell = rows[:size] << BITS | (hashed >> np.uint64(64 - BITS)).astype(np.int64)
        cells.append(cell[rows[:size] == rows[extra:]])
    every = np.sort(np.concatenate(cells))
    distinct = every[np.append(True, every[1:] != every[:-1])]  # several times as fast as np.unique
    rows, columns = distinct >> BITS, distinct & (2**BITS - 1)
    return rows, columns, np.bincount(rows)[rows].astype(float) ** -_LENGTH_DAMPING
