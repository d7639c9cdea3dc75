"""Time consistency: the stem's dates against those of each claim's concepts and evidence."""

from collections.abc import Sequence

import numpy as np

from gaokao_qa.common.probability import Floats
from gaokao_qa.score.dates import Span

_HORIZON = 2100
_TOLERANCE = 0.04  # about 7 years in the 1930s, and 50 in the Tang


def on_scale(spans: Sequence[Span | None]) -> Floats:
    """Rows of (first, last) on a scale where recent years are longer; NaN for no date."""
    years = np.array([span or (np.nan, np.nan) for span in spans], float).reshape(-1, 2)
    return np.asarray(-np.log(np.maximum(_HORIZON - years, 30)))


def relation(dates: Floats, period: Floats) -> Floats:
    """For each date, from 0 to 1: is it within, after or before the period's dates? All 0 if either is unknown."""
    period = period[~np.isnan(period[:, 0])]
    if not len(period):
        return np.zeros((3, len(dates)))
    late, early = dates[:, :1] - period[:, 1], period[:, 0] - dates[:, 1:]
    gaps = np.stack([np.maximum(late, early).min(1), late.min(1), early.min(1)])
    nearness = np.exp(-np.maximum(gaps, 0) / _TOLERANCE)
    nearness[1:] = 1 - nearness[1:]
    return np.asarray(np.nan_to_num(nearness))


def precision(dates: Floats) -> Floats:
    """1 for a single year, falling towards 0 for a long age or no date."""
    return np.nan_to_num(1 / (1 + (dates[:, 1] - dates[:, 0]) / (8 * _TOLERANCE)))
