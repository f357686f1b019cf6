"""The shift that all pairs share on a day: a trend, a weekday pattern and noise."""

from itertools import product

import numpy as np

_MEMORY_DAYS = 56
# Standard deviations tried for the trend's daily step, the weekday effects and one-day shocks.
_CANDIDATES = np.array(
    list(product((0.0, 0.015, 0.035, 0.07), (0.0, 0.03, 0.07), (0.0, 0.03, 0.06, 0.12)))
)


class MarketLevel:
    """A Gaussian process over days, averaged over candidate variances by their likelihood."""

    def __init__(self) -> None:
        self._observations: list[tuple[int, float, float]] = []

    def observe(self, day: int, level: float, variance: float) -> None:
        """Record a day's measured level."""
        self._observations = [*self._observations[1 - _MEMORY_DAYS :], (day, level, variance)]

    def estimate(self, day: int) -> tuple[float, float]:
        """Mean and variance of the level on a day, past or to come."""
        seen, level, noise = np.array(self._observations).T
        every = np.append(seen, day) - seen[0]
        gap = every[:, None] - every
        shapes = np.stack([np.minimum.outer(every, every), gap % 7 == 0, gap == 0])
        kernel = 1 + np.tensordot(_CANDIDATES**2, shapes, axes=1)  # the 1 frees the starting level
        observed, cross = kernel[:, :-1, :-1] + np.diag(noise), kernel[:, :-1, -1]
        centred = level - level[0]
        solved = np.linalg.solve(observed, np.stack(np.broadcast_arrays(centred, cross), axis=2))
        log_likelihood = -(solved[:, :, 0] @ centred + np.linalg.slogdet(observed)[1]) / 2
        weight = np.exp(log_likelihood - log_likelihood.max())
        weight /= weight.sum()
        means = level[0] + solved[:, :, 1] @ centred
        variances = kernel[:, -1, -1] - (cross * solved[:, :, 1]).sum(axis=1)
        mean = weight @ means
        return float(mean), float(weight @ (variances + (means - mean) ** 2))
