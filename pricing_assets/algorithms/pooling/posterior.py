"""Each pair's log-odds, given a normal prior and binomial counts.

In NumPy, whose exponentials are vectorised: numba is no faster here, and takes longer to load than
a small market takes to learn.
"""

import numpy as np

from pricing_assets.algorithms.arrays import Floats
from pricing_assets.algorithms.blocks import blockwise
from pricing_assets.algorithms.pooling.logit_normal import NODES, WEIGHTS

_LOG_WEIGHTS = (np.log(WEIGHTS) + NODES**2 / 2)[:, None]
_POWERS = NODES ** np.arange(3)[:, None]


@blockwise
def posterior_moments(
    booked: Floats, clicks: Floats, mean: Floats, variance: Floats
) -> tuple[Floats, Floats, Floats]:
    """Mean and variance of the log-odds after `booked` of `clicks`, and the counts' log likelihood.

    Counts may be fractional; the likelihood leaves out the binomial coefficient. Quadrature around
    the peak keeps the skew that a Laplace approximation loses, which matters because most pairs
    have no booking or one.
    """
    peak, curvature = _mode(booked, clicks, mean, variance)
    scale = 1 / np.sqrt(curvature)
    x = peak + NODES[:, None] * scale
    softplus = np.maximum(x, 0) + np.log1p(np.exp(-np.abs(x)))
    log_density = booked * x - clicks * softplus - np.square(x - mean) / (2 * variance)
    top = log_density[len(NODES) // 2]  # the middle node is the peak
    mass, first, second = _POWERS @ np.exp(log_density - top + _LOG_WEIGHTS)
    return (
        peak + scale * first / mass,
        (second / mass - np.square(first / mass)) / curvature,
        top + np.log(mass * scale / np.sqrt(variance)),
    )


def _mode(booked: Floats, clicks: Floats, mean: Floats, variance: Floats) -> tuple[Floats, Floats]:
    """The posterior's peak and its curvature, by Newton steps kept inside a bracket."""
    low, high = mean - variance * (clicks - booked), mean + variance * booked
    x, precision = mean, 1 / variance
    for _ in range(100):
        rate = 0.5 + 0.5 * np.tanh(0.5 * x)
        expected = clicks * rate
        slope = booked - expected - (x - mean) * precision
        curvature = expected * (1 - rate) + precision
        step = np.minimum(np.maximum(slope / curvature, -2), 2)
        is_moving, target = np.abs(step) >= 1e-3, x + step
        if not is_moving.any():
            break
        low, high = np.where(slope > 0, x, low), np.where(slope > 0, high, x)
        target = np.where((low < target) & (target < high), target, (low + high) / 2)
        x = np.where(is_moving, target, x)
    return x + step, curvature
