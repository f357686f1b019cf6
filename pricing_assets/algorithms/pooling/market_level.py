"""A daily series that all pairs share: a trend, a weekday pattern, traffic's effect, and shocks."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from pricing_assets.algorithms.arrays import Floats, Integers

_SCORE_MEMORY = 0.98  # a day's verdict on the candidates fades with a half-life of five weeks
_PATTERN_DAYS = 300  # the weekday effects and the response to traffic renew in about this long
_TREND, _WEEKDAYS, _RESPONSE, _STATES = 0, 1, 8, 9


class MarketLevel:
    """A structural time series model, averaged over candidate variances by their likelihood.

        level = random walk + weekday effect + response × traffic + one-day shock

    Each argument lists the standard deviations to try for one term, and every combination runs its
    own Kalman filter.
    """

    def __init__(
        self,
        steps: Sequence[float],
        weekdays: Sequence[float],
        shocks: Sequence[float],
        responses: Sequence[float] = (0.0,),
    ) -> None:
        step, weekday, self._shock, response = np.square(
            list(product(steps, weekdays, shocks, responses))
        ).T
        prior = np.column_stack([np.ones_like(step), *[weekday] * 7, response])
        self._daily_variance = np.column_stack([step, prior[:, 1:] / _PATTERN_DAYS])
        self._mean = np.zeros_like(prior)
        self._covariance = prior[:, :, None] * np.eye(_STATES)
        self._scores = np.zeros_like(step)
        self._day: int | None = None

    def observe(self, day: int, level: float, variance: float, traffic: float = 0) -> float:
        """Learn from a day's measured level; return the level with its sampling error removed."""
        if self._day is None:
            self._mean[:, _TREND], self._day = level, day
        self._covariance += (day - self._day) * self._daily_variance[:, :, None] * np.eye(_STATES)
        self._day = day
        [loading] = _loadings(np.array([day]), np.array([traffic]))
        cross = self._covariance @ loading
        total = cross @ loading + self._shock + variance
        surprise = level - self._mean @ loading
        gain = cross / total[:, None]
        self._mean += gain * surprise[:, None]
        self._covariance -= gain[:, :, None] * cross[:, None, :]
        self._scores = _SCORE_MEMORY * self._scores - (surprise**2 / total + np.log(total)) / 2
        return float(level - self._weights() @ (surprise * variance / total))

    def shift(self, change: float, variance: float) -> None:
        """Expect a lasting change in the level, of a size that is known only roughly."""
        self._mean[:, _TREND] += change
        self._covariance[:, _TREND, _TREND] += variance

    def forecast(
        self, days: Integers, traffic: Floats | float = 0, traffic_variance: Floats | float = 0
    ) -> tuple[Floats, Floats]:
        """Mean and variance of the level on days to come, given a forecast of their traffic."""
        loadings = _loadings(days, np.broadcast_to(traffic, days.shape))
        means = self._mean @ loadings.T
        variances = (
            ((loadings @ self._covariance) * loadings).sum(axis=2)
            + (self._daily_variance @ np.square(loadings).T) * (days - (self._day or 0))
            + self._shock[:, None]
            + np.square(self._mean[:, [_RESPONSE]]) * traffic_variance
        )
        weights = self._weights()
        mean = weights @ means
        return mean, weights @ (variances + np.square(means - mean))

    def _weights(self) -> Floats:
        odds: Floats = np.exp(self._scores - self._scores.max())
        return odds / float(odds.sum())


def _loadings(days: Integers, traffic: Floats) -> Floats:
    """For each day, what to multiply the state by to get its level."""
    loadings = np.zeros((len(days), _STATES))
    loadings[:, _TREND] = 1
    loadings[np.arange(len(days)), _WEEKDAYS + days % 7] = 1
    loadings[:, _RESPONSE] = traffic
    return loadings
