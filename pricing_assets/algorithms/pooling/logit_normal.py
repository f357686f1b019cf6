"""Rates whose log-odds are normally distributed."""

import math
from collections.abc import Callable

import numpy as np

from pricing_assets.algorithms.arrays import Floats
from pricing_assets.algorithms.blocks import blockwise
from pricing_assets.algorithms.normal import Z_80

NODES, _RAW_WEIGHTS = np.polynomial.hermite_e.hermegauss(7)
WEIGHTS = _RAW_WEIGHTS / _RAW_WEIGHTS.sum()
# Rates stay this far from 0 and 1, so that no forecast is ever exactly either.
MARGIN = 1e-7
LARGEST_LOG_ODDS = math.log((1 - MARGIN) / MARGIN)
_SINGLE_NODES = NODES.astype(np.float32)[:, None]


def _bounded(rate: Floats) -> Floats:
    return np.minimum(np.maximum(rate, MARGIN), 1 - MARGIN)  # np.clip is slow on small arrays


def logistic(log_odds: Floats) -> Floats:
    """The rate with these log-odds."""
    return _bounded(0.5 + 0.5 * np.tanh(0.5 * log_odds))


def logit(rate: Floats) -> Floats:
    """The log-odds of a rate."""
    rate = _bounded(rate)
    return np.log(rate / (1 - rate))


def expect(function: Callable[[Floats], Floats], mean: Floats, sd: Floats) -> Floats:
    """The mean of function(rate), by Gauss-Hermite quadrature."""
    # Exponentials are several times quicker in single precision. Odds, unlike rates, keep their
    # six digits at both ends.
    log_odds = mean.astype(np.float32) + _SINGLE_NODES * sd.astype(np.float32)
    odds = np.exp(log_odds.clip(-LARGEST_LOG_ODDS, LARGEST_LOG_ODDS)).astype(np.float64)
    values = function(odds / (1 + odds))
    total: Floats = np.einsum("n,np->p", WEIGHTS, values)  # unlike BLAS, the same for any batch
    return total


@blockwise
def mean_rate(mean: Floats, sd: Floats) -> Floats:
    """The mean rate, which for rare bookings lies above the rate at the mean log-odds."""
    return expect(lambda rate: rate, mean, sd)


@blockwise
def centre(rate: Floats, sd: Floats) -> Floats:
    """The mean log-odds that gives this mean rate: the inverse of `mean_rate`."""
    target = logit(rate)
    # Exact for a small sd, and for very low and very high rates. Two corrections do the rest.
    mean = target + (rate - 0.5) * sd**2
    step = (1 + rate * (1 - rate) * sd**2) ** 0.7  # about 1 / the slope of the mean rate's logit
    for _ in range(2):
        mean = mean + (target - logit(mean_rate(mean, sd))) * step
    return mean


def rate_range(rate: Floats, sd: Floats) -> tuple[Floats, Floats]:
    """The middle 80% around a mean rate, widened where a very skewed belief leaves the mean out."""
    mean = centre(rate, sd)
    low, high = logistic(mean - Z_80 * sd), logistic(mean + Z_80 * sd)
    return np.minimum(low, rate), np.maximum(high, rate)
