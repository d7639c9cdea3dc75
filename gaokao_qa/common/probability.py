"""Probabilities: made from scores, fitted, and checked against outcomes."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
_CALIBRATION_BINS = 10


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


def calibration_error(confidences: Sequence[float], marks: Sequence[bool]) -> float:
    """The mean gap between confidence and accuracy over bins of equal width, weighted by their sizes."""
    stated, right = np.array(confidences), np.array(marks, float)
    bins = np.minimum((stated * _CALIBRATION_BINS).astype(int), _CALIBRATION_BINS - 1)
    return float(np.abs(np.bincount(bins, stated - right)).sum() / len(right))


def fit_conditional_logit(
    choices: Sequence[NDArray[np.floating]],
    right: Sequence[NDArray[np.bool_]],
    prior: Floats,
    pull: float,
    most: Floats | float = np.inf,
) -> Floats:
    """The weights w under which softmax(matrix @ w) is likeliest to pick a right choice (McFadden, 1974).

    Each case has a matrix in `choices`, with a row for each choice, and a mask in `right` that marks at least one row.
    The weights are penalised by pull * |w - prior|² / 2, and are no higher than `most`.
    """
    from scipy.optimize import Bounds, minimize

    rows, is_right = np.vstack(choices), np.concatenate(right)
    sizes = np.array([len(matrix) for matrix in choices])
    starts = sizes.cumsum() - sizes

    def within_cases(scores: Floats) -> tuple[float, Floats]:
        """The sum of the cases' log-sum-exps, and each row's probability within its case."""
        totals = np.logaddexp.reduceat(scores, starts)
        return float(totals.sum()), np.exp(scores - totals.repeat(sizes))

    def loss(weights: Floats) -> tuple[float, Floats]:
        scores, drift = rows @ weights, weights - prior
        log_all, among_all = within_cases(scores)
        log_right, among_right = within_cases(np.where(is_right, scores, -np.inf))
        return log_all - log_right + pull * float(drift @ drift) / 2, (among_all - among_right) @ rows + pull * drift

    return np.asarray(minimize(loss, prior, jac=True, method="L-BFGS-B", bounds=Bounds(-np.inf, most)).x)
