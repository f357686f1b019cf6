"""Rates whose log-odds are normally distributed."""

from collections.abc import Callable

import numpy as np

from pricing_assets.algorithms.arrays import Floats
from pricing_assets.algorithms.blocks import blockwise
from pricing_assets.algorithms.normal import Z_80

NODES, _RAW_WEIGHTS = np.polynomial.hermite_e.hermegauss(7)
WEIGHTS = _RAW_WEIGHTS / _RAW_WEIGHTS.sum()
# Rates stay this far from 0 and 1, so that no forecast is ever exactly either.
MARGIN = 1e-7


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
    values = function(logistic(mean + NODES[:, None] * sd))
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
    mean = target * np.sqrt(1 + sd**2 / 8)
    for _ in range(4):
        mean = mean + target - logit(mean_rate(mean, sd))
    return mean


def rate_range(rate: Floats, sd: Floats) -> tuple[Floats, Floats]:
    """The middle 80% around a mean rate, widened where a very skewed belief leaves the mean out."""
    mean = centre(rate, sd)
    low, high = logistic(mean - Z_80 * sd), logistic(mean + Z_80 * sd)
    return np.minimum(low, rate), np.maximum(high, rate)
