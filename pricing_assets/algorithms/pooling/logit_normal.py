"""Rates whose log-odds are normally distributed."""

from collections.abc import Callable

import numpy as np

from pricing_assets.algorithms.arrays import Floats

NODES, _RAW_WEIGHTS = np.polynomial.hermite_e.hermegauss(7)
WEIGHTS = _RAW_WEIGHTS / _RAW_WEIGHTS.sum()
# Rates stay this far from 0 and 1, so that no forecast is ever exactly either.
MARGIN = 1e-7


def logistic(log_odds: Floats) -> Floats:
    """The rate with these log-odds."""
    return np.clip(0.5 + 0.5 * np.tanh(0.5 * log_odds), MARGIN, 1 - MARGIN)


def logit(rate: Floats) -> Floats:
    """The log-odds of a rate."""
    rate = np.clip(rate, MARGIN, 1 - MARGIN)
    return np.log(rate / (1 - rate))


def expect(function: Callable[[Floats], Floats], mean: Floats, sd: Floats) -> Floats:
    """The mean of function(rate), by Gauss-Hermite quadrature."""
    total = np.zeros_like(mean)
    for node, weight in zip(NODES, WEIGHTS, strict=True):
        total += weight * function(logistic(mean + node * sd))
    return total


def mean_rate(mean: Floats, sd: Floats) -> Floats:
    """The mean rate, which for rare bookings lies above the rate at the mean log-odds."""
    return expect(lambda rate: rate, mean, sd)


def centre(rate: Floats, sd: Floats) -> Floats:
    """The mean log-odds that gives this mean rate: the inverse of `mean_rate`."""
    target = logit(rate)
    mean = target * np.sqrt(1 + sd**2 / 8)
    for _ in range(4):
        mean = mean + target - logit(mean_rate(mean, sd))
    return mean
