"""The shift that all pairs share on a day: a trend, a weekday pattern, traffic's effect, noise."""

from itertools import product

import numpy as np

_MEMORY_DAYS = 56
# Standard deviations tried for the trend's daily step, the weekday effects, one-day shocks, and the
# level's response to log clicks: where extra traffic is of the idle kind, busy days convert worse.
_CANDIDATES = np.array(
    list(product((0.0, 0.015, 0.035, 0.07), (0.0, 0.03, 0.07), (0.0, 0.03, 0.06, 0.12), (0.0, 0.3)))
)


class MarketLevel:
    """A Gaussian process over days, averaged over candidate variances by their likelihood."""

    def __init__(self) -> None:
        self._observations: list[tuple[int, float, float, float]] = []

    def observe(self, day: int, clicks: float, level: float, variance: float) -> None:
        """Record a day's total clicks and its measured level."""
        observation = day, clicks, level, variance
        self._observations = [*self._observations[1 - _MEMORY_DAYS :], observation]

    def estimate(self, day: int, clicks: float, log_variance: float = 0) -> tuple[float, float]:
        """Mean and variance of the level on a day, past or to come, with this many clicks.

        If the clicks are a forecast, `log_variance` is that of its logarithm.
        """
        seen, past_clicks, level, noise = np.array(self._observations).T
        every = np.append(seen, day) - seen[0]
        gap = every[:, None] - every
        traffic = np.log(np.append(past_clicks, clicks) / past_clicks[0])
        shapes = np.stack(
            [np.minimum.outer(every, every), gap % 7 == 0, gap == 0, np.outer(traffic, traffic)]
        )
        kernel = 1 + np.tensordot(_CANDIDATES**2, shapes, axes=1)  # the 1 frees the starting level
        observed, cross = kernel[:, :-1, :-1] + np.diag(noise), kernel[:, :-1, -1]
        centred = level - level[0]
        solved = np.linalg.solve(observed, np.stack(np.broadcast_arrays(centred, cross), axis=2))
        log_likelihood = -(solved[:, :, 0] @ centred + np.linalg.slogdet(observed)[1]) / 2
        weight = np.exp(log_likelihood - log_likelihood.max())
        weight /= weight.sum()
        means = level[0] + solved[:, :, 1] @ centred
        variances = kernel[:, -1, -1] - (cross * solved[:, :, 1]).sum(axis=1)
        responses = _CANDIDATES[:, -1] ** 2 * (solved[:, :, 0] @ traffic[:-1])
        variances += responses**2 * log_variance
        mean = weight @ means
        return float(mean), float(weight @ (variances + (means - mean) ** 2))
