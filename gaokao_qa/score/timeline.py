"""Time consistency: the stem's dates against those of each claim's concepts and evidence."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from gaokao_qa.common.probability import Floats
from gaokao_qa.score.dates import Span

_HORIZON = 2100
_NEAREST = 30  # years before the horizon; later dates count as this one
_NO_DATE = (np.nan, np.nan)
_TOLERANCE = 0.04  # about 7 years in the 1930s, and 50 in the Tang
_HALF_PRECISE = 8 * _TOLERANCE  # the length of a span whose precision is a half


def on_scale(spans: Sequence[Span | None]) -> Floats:
    """Rows of (first, last) on a scale where recent years are longer; NaN for no date."""
    years = np.fromiter(chain.from_iterable([span or _NO_DATE for span in spans]), float).reshape(-1, 2)
    return np.asarray(-np.log(np.maximum(_HORIZON - years, _NEAREST)))


def relation(dates: Floats, period: Floats) -> Floats:
    """For each date, from 0 to 1: is it within, after or before the period's dates? All 0 if either is unknown."""
    period = period[~np.isnan(period[:, 0])]
    if not len(period):
        return np.zeros((3, len(dates)))
    late, early = dates[:, :1] - period[:, 1], period[:, 0] - dates[:, 1:]
    gaps = np.array([np.maximum(late, early), late, early]).min(2)
    nearness = np.exp(-np.maximum(gaps, 0) / _TOLERANCE)
    nearness[1:] = 1 - nearness[1:]
    return _or_zero(nearness)


def precision(dates: Floats) -> Floats:
    """1 for a single year, falling towards 0 for a long age or no date."""
    return _or_zero(1 / (1 + (dates[:, 1] - dates[:, 0]) / _HALF_PRECISE))


def _or_zero(values: Floats) -> Floats:
    """0 in place of NaN."""
    return np.where(np.isnan(values), 0, values)
