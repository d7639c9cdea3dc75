"""Classical test statistics, item response models, and the search for wrong keys. Matrices are students by items."""

from itertools import product
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit, gammaln, log_expit, logsumexp

from gaokao_qa.common.probability import Floats

Model = Literal["rasch", "2pl"]
_ABILITIES = np.linspace(-6, 6, 61)  # the points at which ability is integrated out
_LOG_DENSITY = -(_ABILITIES**2) / 2 - logsumexp(-(_ABILITIES**2) / 2)
_SLOPE_BOUNDS, _INTERCEPT_BOUNDS = (-4, 6), (-12, 12)

# What an item is like before its responses are seen: a grid of slopes and intercepts, with the intercepts' prior.
_SLOPES, _INTERCEPTS = np.array(list(product([0.4, 0.7, 1.0, 1.4, 1.9], np.arange(-4, 4.1, 0.25)))).T
_LOG_PRIOR = -(((_INTERCEPTS - 0.3) / 1.4) ** 2) / 2
_LUCKY = 0.1  # the chance that a student who knows nothing hits the key
_EVENNESS = 1.5  # of the wrong options' shares, as a Dirichlet parameter
SUSPICIOUS_ODDS = 20  # how much better another key must explain the responses; `python -m eval.marking` tests it


def correlation(one: Floats, other: Floats) -> float | None:
    """Pearson's r, which for a 0-or-1 variable is the point-biserial. None if either does not vary."""
    if len(one) < 2 or np.ptp(one) < 1e-9 or np.ptp(other) < 1e-9:
        return None
    return float(np.corrcoef(one, other)[0, 1])


def ranks(scores: list[float]) -> list[int]:
    """1 for the highest. Equal scores share a rank."""
    not_higher = np.sort(scores).searchsorted(scores, "right")
    return [len(scores) - int(count) + 1 for count in not_higher]


def kr20(right: Floats) -> float | None:
    """Kuder and Richardson's formula 20: k / (k - 1) x (1 - sum of pq / variance of the totals)."""
    items = right.shape[1]
    if items < 2 or len(right) < 2 or not (variance := right.sum(1).var()):
        return None
    return float(items / (items - 1) * (1 - right.var(0).sum() / variance))


class ItemResponseFit(NamedTuple):
    """P(right) = logistic(slope x ability + intercept), with abilities standard normal.

    In the Rasch model all slopes are equal, and their square is the variance of ability on Rasch's own scale.
    """

    slopes: Floats
    intercepts: Floats
    abilities: Floats  # each student's posterior mean
    log_likelihood: float


def fit_item_response(right: Floats, model: Model) -> ItemResponseFit:
    """By marginal maximum likelihood."""
    items = right.shape[1]
    patterns, places, counts = np.unique(right, axis=0, return_inverse=True, return_counts=True)

    def posterior(parameters: Floats) -> tuple[Floats, Floats, Floats]:
        log_odds = np.outer(_ABILITIES, parameters[items:]) + parameters[:items]
        joint = patterns @ log_expit(log_odds).T + (1 - patterns) @ log_expit(-log_odds).T + _LOG_DENSITY
        marginal = logsumexp(joint, 1)
        return np.exp(joint - marginal[:, None]), marginal, expit(log_odds)

    def loss(parameters: Floats) -> tuple[float, Floats]:
        weights, marginal, chances = posterior(parameters)
        students = weights * counts[:, None]
        surplus = students.T @ patterns - students.sum(0)[:, None] * chances  # right answers beyond those expected
        by_slope = _ABILITIES @ surplus
        return float(-counts @ marginal), -np.append(surplus.sum(0), by_slope if model == "2pl" else by_slope.sum())

    slopes = items if model == "2pl" else 1
    bounds = [_INTERCEPT_BOUNDS] * items + [_SLOPE_BOUNDS] * slopes
    start = np.append(np.zeros(items), np.ones(slopes))
    best = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds, options={"ftol": 1e-12})
    abilities = (posterior(best.x)[0] @ _ABILITIES)[places.ravel()]
    return ItemResponseFit(best.x[items:] * np.ones(items), best.x[:items], abilities, -float(best.fun))


def better_key(chosen: NDArray[np.bool_], key: int, rest: Floats) -> int | None:
    """The option that the stronger students chose, if it explains the responses far better than the key does.

    `chosen` is students by options, and `rest` is each student's score on the other questions.
    """
    chosen, rest = chosen[chosen.any(1)], rest[chosen.any(1)]
    if len(rest) < 2 or not rest.std():
        return None
    abilities = (rest - rest.mean()) / rest.std()
    evidence = _log_evidence(chosen, abilities)
    best = int(evidence.argmax())
    is_stronger = abilities @ chosen[:, best] > max(abilities @ chosen[:, key], 0)
    return best if is_stronger and evidence[best] - evidence[key] > np.log(SUSPICIOUS_ODDS) else None


def _log_evidence(chosen: NDArray[np.bool_], abilities: Floats) -> Floats:
    """For each option, ln P(responses | it is the key): it grows likelier with ability; the others share the rest."""
    chances = _LUCKY + (1 - _LUCKY) * expit(np.outer(abilities, _SLOPES) + _INTERCEPTS).clip(max=1 - 1e-9)
    of_key = chosen.T @ np.log(chances) + ~chosen.T @ np.log(1 - chances)
    counts = chosen.sum(0) + _EVENNESS
    of_others = gammaln(counts).sum() - gammaln(counts) - gammaln(counts.sum() - counts)
    return np.asarray(logsumexp(of_key + _LOG_PRIOR, 1) + of_others)
