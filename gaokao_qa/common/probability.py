"""Scores as probabilities."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


def softmax(log_odds: Floats) -> Floats:
    """Probabilities along the last axis."""
    raised = np.exp(log_odds - log_odds.max(-1, keepdims=True))
    return np.asarray(raised / raised.sum(-1, keepdims=True))


def normalised(weights: Floats) -> Floats:
    """Rows that sum to 1, or to 0 if they are empty."""
    return np.asarray(weights / np.maximum(weights.sum(-1, keepdims=True), 1e-9))


def shares(labels: Sequence[str], scores: Floats) -> dict[str, float]:
    """Scores as shares of their sum; equal shares if there is nothing to go on."""
    scaled = scores / scores.sum() if scores.any() else np.full(len(scores), 1 / len(scores))
    return dict(zip(labels, scaled.round(6).tolist(), strict=True))
