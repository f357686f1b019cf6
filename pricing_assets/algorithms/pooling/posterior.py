"""Each pair's log-odds, given a normal prior and binomial counts.

In NumPy, as numba takes longer to load than a small market takes to learn.
"""

import numpy as np

from pricing_assets.algorithms.arrays import Floats, Integers
from pricing_assets.algorithms.blocks import blockwise
from pricing_assets.algorithms.pooling.logit_normal import NODES, WEIGHTS

_MIDDLE = len(NODES) // 2
_ABOVE = NODES[_MIDDLE + 1 :, None]  # the other nodes mirror these
_SIDES = np.concatenate([_ABOVE, -_ABOVE])
_SIDE_WEIGHTS = np.tile(WEIGHTS[_MIDDLE + 1 :], 2) * np.exp(_SIDES.T**2 / 2)
_MOMENTS = _SIDE_WEIGHTS * _SIDES.T ** np.arange(3)[:, None]
_EXTREME = 300  # log-odds beyond which an exponential could overflow
_LAST_STEP = 0.05  # in posterior standard deviations; the quadrature makes up for what is left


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
    odds = np.exp(peak.clip(-_EXTREME, _EXTREME))
    # Each node's log density, less the peak's.
    growth = np.exp(_ABOVE * scale)
    softplus = np.log((1 + odds * np.concatenate([growth, 1 / growth])) / (1 + odds))
    slope, bend = (booked - (peak - mean) / variance) * scale, scale**2 / (2 * variance)
    log_density = _SIDES * slope - _SIDES**2 * bend - clicks * softplus
    mass, first, second = _MOMENTS @ np.exp(log_density.astype(np.float32))
    mass += WEIGHTS[_MIDDLE]
    top = booked * peak - clicks * np.log(1 + odds) - np.square(peak - mean) / (2 * variance)
    return (
        peak + scale * first / mass,
        (second / mass - np.square(first / mass)) / curvature,
        top + np.log(mass * scale / np.sqrt(variance)),
    )


def _mode(booked: Floats, clicks: Floats, mean: Floats, variance: Floats) -> tuple[Floats, Floats]:
    """The posterior's peak and its curvature, by Newton steps kept inside a bracket."""
    low, high = mean - variance * (clicks - booked), mean + variance * booked
    peaks, curvatures = np.empty((2, len(mean)))
    x, precision = mean, 1 / variance
    places: Integers = np.arange(len(mean))
    for _ in range(100):
        rate = 1 / (1 + np.exp(np.minimum(-x, _EXTREME)))
        expected = clicks * rate
        slope = booked - expected - (x - mean) * precision
        curvature = expected * (1 - rate) + precision
        target = x + np.minimum(np.maximum(slope / curvature, -2), 2)
        peaks[places], curvatures[places] = target, curvature
        moving = np.flatnonzero(np.square(slope) >= _LAST_STEP**2 * curvature)
        if not len(moving):
            break
        places = places[moving]
        booked, clicks, mean, precision, x, target, slope, low, high = (
            each[moving] for each in (booked, clicks, mean, precision, x, target, slope, low, high)
        )
        low, high = np.where(slope > 0, x, low), np.where(slope > 0, high, x)
        x = np.where((low < target) & (target < high), target, (low + high) / 2)
    return peaks, curvatures
