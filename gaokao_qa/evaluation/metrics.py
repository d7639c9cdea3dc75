"""The measures."""

from collections.abc import Collection, Sequence
from math import ceil, sqrt
from typing import Any

import numpy as np
from scipy.special import bdtr, stdtr, stdtrit

from gaokao_qa.common.probability import calibration_error

_Z = 1.959964  # standard deviations that hold 95%
_COVERAGE_STEPS = 20


def accuracy(marks: Sequence[bool]) -> dict[str, Any]:
    """The share that is right, with its 95% Wilson interval."""
    count, right = len(marks), sum(marks)
    middle = (right + _Z**2 / 2) / (count + _Z**2)
    margin = _Z * sqrt(right * (count - right) / count + _Z**2 / 4) / (count + _Z**2)
    interval = [round(max(middle - margin, 0), 4), round(min(middle + margin, 1), 4)]
    return {"questions": count, "correct": right, "accuracy": round(right / count, 4), "interval": interval}


def paired(first: Sequence[bool], second: Sequence[bool]) -> dict[str, Any]:
    """The first's gain in accuracy with a 95% normal interval, and McNemar's exact two-sided p."""
    differences = np.array(first, int) - np.array(second, int)
    wins, losses = int((differences > 0).sum()), int((differences < 0).sum())
    gain, margin = float(differences.mean()), _Z * float(differences.std()) / sqrt(len(differences))
    p = min(1.0, 2 * float(bdtr(min(wins, losses), wins + losses, 0.5)))
    interval = [round(gain - margin, 4), round(gain + margin, 4)]
    return {"gain": round(gain, 4), "interval": interval, "wins": wins, "losses": losses, "p": float(f"{p:.3g}")}


def paired_means(first: Sequence[float], second: Sequence[float]) -> dict[str, Any]:
    """The first's mean gain with its 95% interval, and the paired t-test's two-sided p."""
    differences = np.subtract(first, second)
    gain, freedom = float(differences.mean()), len(differences) - 1
    if not freedom:  # one question shows nothing
        return {"gain": round(gain, 4), "interval": [-1.0, 1.0], "p": 1.0}
    error = float(differences.std(ddof=1)) / sqrt(len(differences))
    margin = error * float(stdtrit(freedom, 0.975))
    p = 2 * float(stdtr(freedom, -abs(gain) / error)) if error else float(not gain)
    interval = [round(gain - margin, 4), round(gain + margin, 4)]
    return {"gain": round(gain, 4), "interval": interval, "p": float(f"{p:.3g}")}


def precision_recall_f(retrieved: Collection[str], gold: Collection[str]) -> tuple[float, float, float]:
    """Of one question's distinct retrieved pages."""
    hits = sum(page in gold for page in retrieved)
    return hits / max(len(retrieved), 1), hits / len(gold), 2 * hits / (len(retrieved) + len(gold))


def calibration(confidences: Sequence[float], marks: Sequence[bool]) -> dict[str, Any]:
    """Expected calibration error over 10 equal-width bins, Brier scores, and accuracy against coverage.

    The constant to beat always states the overall accuracy.
    """
    stated, right = np.array(confidences), np.array(marks, float)
    running = right[np.argsort(-stated, kind="stable")].cumsum() / np.arange(1, len(right) + 1)
    coverage = []
    for step in range(1, _COVERAGE_STEPS + 1):
        answered = ceil(step * len(right) / _COVERAGE_STEPS)
        coverage.append([step / _COVERAGE_STEPS, round(float(running[answered - 1]), 4)])
    return {
        "error": round(calibration_error(confidences, marks), 4),
        "brier": round(float(np.mean((stated - right) ** 2)), 4),
        "constant_brier": round(float(right.var()), 4),
        "coverage": coverage,
    }
