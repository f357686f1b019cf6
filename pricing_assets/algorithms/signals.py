"""Lagged features of signals, such as a price gap, that may move a pair's rate."""

import numpy as np

from pricing_assets.algorithms.arrays import Floats, Integers
from pricing_assets.algorithms.renumbering import Renumbering

_MEMORY = 0.98  # a day's share in what is learned of a signal fades by this much a day
_OUTLIER = 4.0  # standard deviations; a mistyped value cannot run away with a forecast
_PRIOR_BOOKINGS = 4.0  # at this many, a pair's pooled rate rests half on its own record


class SignalTracker:
    """Each pair's last known signals, and how far they have moved from what its rate reflects.

    Only values from earlier days are ever given out. So a column that gives away its own day's
    outcome, such as an export's conversion rate, can do no harm.
    """

    def __init__(self, n_pairs: int, n_signals: int) -> None:
        self.last = np.full((n_pairs, n_signals), np.nan)
        self._seen_on = np.zeros((n_pairs, n_signals))
        self._moments = np.zeros((3, n_signals))  # sums of 1, value and value²
        self._successive = np.zeros((2, n_signals))  # sums of before × after, and before²
        # What the pooled rate has seen: a sum of weighted forecasts, and of their weights.
        self._absorbed, self._weight = np.zeros((n_pairs, n_signals)), np.zeros((n_pairs, 1))

    def renumber(self, pairs: Renumbering) -> None:
        self.last = pairs.of(self.last, np.nan, axis=0)
        self._seen_on, self._absorbed, self._weight = (
            pairs.of(values, axis=0) for values in (self._seen_on, self._absorbed, self._weight)
        )

    def absorb(self, day: int, pairs: Integers, weight: Floats, retention: float) -> None:
        """Note that the pooled rate learns from these pairs today, and how fast it forgets.

        `weight` is the variance of each pair's bookings, which is what they tell of its log-odds.
        """
        self._absorbed *= retention
        self._weight *= retention
        self._absorbed[pairs] += weight[:, None] * self.forecast(day)[pairs]
        self._weight[pairs] += weight[:, None]

    def departure(self, day: int) -> Floats:
        """The forecast less its mean on the days behind the pooled rate, in standard deviations.

        A busy pair that has always been dear has a low pooled rate already, and a departure of 0.
        """
        return self.forecast(day) - self._absorbed / (self._weight + _PRIOR_BOOKINGS)

    def observe(self, day: int, pairs: Integers, values: Floats) -> None:
        """Record a day's values; NaN is unknown."""
        known = ~np.isnan(values)
        filled = np.where(known, values, 0)
        self._moments = _MEMORY * self._moments + np.sum([known, filled, filled**2], axis=1)
        before = self._standardised(self.last[pairs]) * known * (self._seen_on[pairs] == day - 1)
        products = np.sum([before * self._standardised(values), before**2], axis=1)
        self._successive = _MEMORY * self._successive + products
        self.last[pairs] = np.where(known, values, self.last[pairs])
        self._seen_on[pairs] = np.where(known, day, self._seen_on[pairs])

    def forecast(self, day: int) -> Floats:
        """Every pair's signals on a day, in standard deviations, as an AR(1) process has them."""
        persistence = np.clip(self._successive[0] / (self._successive[1] + 1), 0, 1)
        age = np.where(np.isnan(self.last), 1, day - self._seen_on)
        return np.asarray(self._standardised(self.last) * persistence**age)

    def _standardised(self, values: Floats) -> Floats:
        count, total, squares = self._moments
        mean = total / np.maximum(count, 1e-9)
        sd = np.sqrt(np.maximum(squares / np.maximum(count, 1e-9) - mean**2, 0))
        scores = (values - mean) / np.where(sd > 1e-6 * np.abs(mean), sd, np.inf)
        return np.clip(np.nan_to_num(scores), -_OUTLIER, _OUTLIER)
