"""Weights from pairwise comparisons, by the analytic hierarchy process."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

_RANDOM_INDEX = {3: 0.58, 4: 0.90}  # Saaty's mean inconsistency of random matrices, by size
_MAX_RATIO = 0.1


def ahp_weights(comparisons: Sequence[tuple[str, str, float]]) -> dict[str, float]:
    """The principal eigenvector of the matrix in which (a, b, x) says that a matters x times as much as b."""
    names = sorted({name for comparison in comparisons for name in comparison[:2]})
    if sorted(tuple(sorted(comparison[:2])) for comparison in comparisons) != list(combinations(names, 2)):
        raise ValueError(f"comparisons: give each pair of {', '.join(names)} exactly once")
    matrix = np.ones((size := len(names), size))
    for first, second, times in comparisons:
        row, column = names.index(first), names.index(second)
        matrix[row, column], matrix[column, row] = times, 1 / times
    values, vectors = np.linalg.eig(matrix)
    ratio = (values.real.max() - size) / (size - 1) / _RANDOM_INDEX[size] if size > 2 else 0
    if ratio > _MAX_RATIO:
        raise ValueError(f"comparisons: they contradict each other (consistency ratio {ratio:.2f}, over {_MAX_RATIO})")
    principal = vectors[:, values.real.argmax()].real
    return dict(zip(names, (principal / principal.sum()).tolist(), strict=True))
