"""The shift in log-odds that all pairs share on a day: a trend, a weekday pattern and noise."""

from itertools import product

import numpy as np

from pricing_assets.algorithms.pooling.logit_normal import Floats, shifted

_MEMORY_DAYS = 56
# Standard deviations tried for the trend's daily step, the weekday effects and one-day shocks.
_CANDIDATES = np.array(list(product((0.0, 0.015, 0.04, 0.1), (0.0, 0.04, 0.1), (0.0, 0.04, 0.12))))


def measure_shift(
    booked: Floats, clicks: Floats, rate: Floats, variance: Floats
) -> tuple[float, float]:
    """The common shift of one day's outcomes from their expected rates, and its sampling variance.

    Rows count for less the less certain their own log-odds, so that one large pair is not taken
    for the market.
    """
    weight = 1 / (1 + clicks * rate * (1 - rate) * variance)
    expected_information = (weight * clicks * rate * (1 - rate)).sum()
    shift = 0.0
    for _ in range(5):
        moved = shifted(rate, shift)
        # The 1s are a unit normal prior: a day without bookings has a finite shift.
        slope = (weight * (booked - clicks * moved)).sum() - shift
        shift += np.clip(slope / ((weight * clicks * moved * (1 - moved)).sum() + 1), -1, 1)
    return float(shift), float(1 / (expected_information + 1))


class MarketLevel:
    """A Gaussian process over days, averaged over candidate variances by their likelihood."""

    def __init__(self) -> None:
        self._observations: list[tuple[int, float, float]] = []
        self._estimates: dict[int, tuple[float, float]] = {}

    def observe(self, day: int, level: float, variance: float) -> None:
        """Record a day's measured level."""
        self._observations = [*self._observations[1 - _MEMORY_DAYS :], (day, level, variance)]
        self._estimates.clear()

    def estimate(self, day: int) -> tuple[float, float]:
        """Mean and variance of the level on a day, past or to come."""
        if day not in self._estimates:
            self._estimates[day] = self._estimate(day)
        return self._estimates[day]

    def _estimate(self, day: int) -> tuple[float, float]:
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
