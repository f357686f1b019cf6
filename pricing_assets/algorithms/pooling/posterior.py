"""One pair's log-odds, given a normal prior and binomial counts."""

import math

import numpy as np

from pricing_assets.algorithms.arrays import Floats
from pricing_assets.algorithms.kernels import kernel
from pricing_assets.algorithms.pooling.logit_normal import NODES, WEIGHTS


@kernel()
def _softplus(x: float) -> float:
    return max(x, 0.0) + math.log1p(math.exp(-abs(x)))


@kernel()
def _mode(booked: float, clicks: float, mean: float, variance: float) -> tuple[float, float]:
    """The posterior's peak and its curvature, by Newton steps kept inside a bracket."""
    low, high = mean - variance * (clicks - booked), mean + variance * booked
    x, curvature = mean, 1 / variance
    for _ in range(100):
        rate = 1 / (1 + math.exp(-x))
        slope = booked - clicks * rate - (x - mean) / variance
        curvature = clicks * rate * (1 - rate) + 1 / variance
        move = min(max(slope / curvature, -2.0), 2.0)
        if abs(move) < 1e-3:
            return x + move, curvature
        if slope > 0:
            low = x
        else:
            high = x
        x = x + move if low < x + move < high else (low + high) / 2
    return x, curvature


@kernel()
def _moments(booked: Floats, clicks: Floats, mean: Floats, variance: Floats, out: Floats) -> None:
    for i in range(len(booked)):
        b, n, m, v = booked[i], clicks[i], mean[i], variance[i]
        peak, curvature = _mode(b, n, m, v)
        scale = 1 / math.sqrt(curvature)
        top = b * peak - n * _softplus(peak) - (peak - m) ** 2 / (2 * v)
        mass = first = second = 0.0
        for k in range(len(NODES)):
            offset = scale * NODES[k]
            x = peak + offset
            log_density = b * x - n * _softplus(x) - (x - m) ** 2 / (2 * v)
            weight = WEIGHTS[k] * math.exp(log_density - top + NODES[k] ** 2 / 2)
            mass += weight
            first += weight * offset
            second += weight * offset**2
        out[0, i] = peak + first / mass
        out[1, i] = second / mass - (first / mass) ** 2
        out[2, i] = top + math.log(mass * scale / math.sqrt(v))


def posterior_moments(
    booked: Floats, clicks: Floats, mean: Floats, variance: Floats
) -> tuple[Floats, Floats, Floats]:
    """Mean and variance of the log-odds after `booked` of `clicks`, and the counts' log likelihood.

    Counts may be fractional; the likelihood leaves out the binomial coefficient. Quadrature around
    the peak keeps the skew that a Laplace approximation loses, which matters because most pairs
    have no booking or one.
    """
    out = np.empty((3, len(booked)))
    _moments(booked, clicks, mean, variance, out)
    return out[0], out[1], out[2]
