"""Tomorrow's clickouts per pair: exponential smoothing, with a learned weekday pattern."""

from collections.abc import Sequence

import numpy as np

from pricing_assets.algorithms.arrays import Floats, Integers
from pricing_assets.algorithms.pooling.contest import Contest

_FIRST_DAY_WEIGHT = 0.2  # a pair's first day has clicks by definition, and so flatters it
_BUSY_CLICKS = 10  # below this, Poisson noise hides any further dispersion
_FLOOR = 0.05  # clicks a day that even a long silent pair may get, when half-lives are scored


class ClickSmoother:
    """Pairs are numbered as they first appear. A known pair without a row had no clicks."""

    def __init__(self, n_pairs: int, half_lives: Sequence[float]) -> None:
        self._keep = 0.5 ** (1 / np.array([np.inf, *half_lives]))[:, None]
        shape = (len(self._keep), n_pairs)
        self._clicks, self._days = np.zeros(shape), np.zeros(shape)
        self._if_any = np.zeros(n_pairs)  # mean clicks on days with any, recent ones first
        self._active_days = np.zeros(n_pairs)
        self._contest = Contest(np.zeros(len(self._keep)))
        self._known = 0
        self._total_squared_error = 0.0
        self._weekday_surprise = np.zeros(7)
        self._weekday_count = np.zeros(7)
        self._first_clicks = np.array([1.0, 1.0])  # total and count, over pairs' first days
        self._excess = np.array([0.2, 1.0])  # total and count of relative variance beyond Poisson

    @property
    def dispersion(self) -> float:
        """The negative binomial dispersion of clicks around their forecast; 0 is Poisson."""
        return float(np.clip(self._excess[0] / self._excess[1], 1e-3, 10))

    def forecast(self, day: int, pairs: Integers) -> tuple[Floats, Floats]:
        """Expected clicks, and expected clicks given that there is at least one."""
        factor = self._weekday_factor(day)
        known = pairs < self._known
        rates = self._clicks[:, pairs] / np.where(known, self._days[:, pairs], 1)
        expected = factor * (self._contest.weights @ rates)
        if_any = np.maximum(np.maximum(factor * self._if_any[pairs], expected), 1)
        new_expected, new_if_any = self.forecast_new_pair()
        expected = np.where(known, expected, new_expected)
        return expected, np.where(known, if_any, new_if_any)

    def forecast_total(self, day: int) -> tuple[float, float]:
        """Expected clicks of all known pairs together, and the mean squared log error so far."""
        total = self.forecast(day, np.arange(self._known))[0].sum()
        return float(total), self._total_squared_error / max(self._weekday_count.sum(), 1)

    def forecast_new_pair(self) -> tuple[float, float]:
        """`forecast` for a pair without a click so far; its chance of one is by Laplace's rule."""
        first_clicks = float(self._first_clicks[0] / self._first_clicks[1])
        return first_clicks / (self._weekday_count.sum() + 3), first_clicks

    def observe(self, day: int, pairs: Integers, clicks: Floats) -> None:
        """Learn from one day's rows, each with at least one click."""
        if self._known:
            self._learn_from_surprise(day, pairs, clicks)
        is_new = pairs >= self._known
        plain = clicks / self._weekday_factor(day)
        self._clicks *= self._keep
        self._days *= self._keep
        self._clicks[:, pairs] += plain * np.where(is_new, _FIRST_DAY_WEIGHT, 1)
        self._days[:, : self._known] += 1
        self._days[:, pairs[is_new]] = _FIRST_DAY_WEIGHT
        self._known += int(is_new.sum())
        self._active_days[pairs] = 1 + self._active_days[pairs] * (
            self._contest.weights @ self._keep
        )
        self._if_any[pairs] += (plain - self._if_any[pairs]) / self._active_days[pairs]

    def _weekday_factor(self, day: int) -> float:
        surprise = self._weekday_surprise / (self._weekday_count + 2)  # two ordinary days as prior
        return float(np.exp(surprise[day % 7] - surprise.mean()))

    def _learn_from_surprise(self, day: int, pairs: Integers, clicks: Floats) -> None:
        old = pairs < self._known
        self._first_clicks += clicks[~old].sum(), (~old).sum()
        pairs, clicks = pairs[old], clicks[old]
        if not len(pairs):
            return
        self._total_squared_error += np.log(clicks.sum() / self.forecast_total(day)[0]) ** 2
        expected = self.forecast(day, pairs)[1]
        busy = expected >= _BUSY_CLICKS
        excess = (np.square(clicks - expected) - expected)[busy] / np.square(expected[busy])
        self._excess += np.minimum(excess, 10).sum(), busy.sum()

        rates = self._clicks[:, : self._known] / self._days[:, : self._known] + _FLOOR
        totals = rates.sum(axis=1)
        self._weekday_surprise[day % 7] += np.log(clicks.sum() / (self._contest.weights @ totals))
        self._weekday_count[day % 7] += 1
        factor = self._weekday_factor(day)
        poisson = np.log(rates[:, pairs]) @ clicks - factor * totals
        self._contest.add(poisson / (1 + self.dispersion * clicks @ clicks / clicks.sum()))
