"""Walks through a market's days: forecast a day from the days before, then learn from it."""

from collections.abc import Sequence

import numpy as np

from pricing_assets.algorithms.arrays import Floats, Integers
from pricing_assets.algorithms.blocks import blockwise
from pricing_assets.algorithms.pooling.forgetting import FadingCounts
from pricing_assets.algorithms.pooling.logit_normal import MARGIN, expect, logit, mean_rate
from pricing_assets.algorithms.pooling.market_level import MarketLevel
from pricing_assets.algorithms.pooling.mixed_model import Hierarchy, MixedModel, Normal
from pricing_assets.algorithms.pooling.noise import DailyNoise
from pricing_assets.algorithms.pooling.shifts import measure_shift, shifted, summarise
from pricing_assets.algorithms.renumbering import Renumbering

_JUDGED_ROWS = 20_000  # of a day; plenty to judge the market's level, forgetting and noise by
_DORMANT_AFTER_DAYS, _DORMANT_HALF_LIFE = 14, 14


class RatePool:
    """Beliefs about every pair's rate. For each day in turn: `advance`, `forecast`, `observe`.

    Pairs are numbered in the order of their first clicks. Past counts are always stated at the
    market level of the current day, so the mixed model describes that day directly.
    """

    def __init__(
        self,
        hierarchy: Hierarchy,
        half_lives: Sequence[float],
        drifts: Sequence[float],
        prior_sd: float,
    ) -> None:
        self.model = MixedModel(hierarchy, prior_sd)
        self.counts = FadingCounts(len(hierarchy.hotel_of_pair), half_lives, drifts)
        self.market_sd = 0.0
        """How uncertain the current day's market level is."""
        # Where extra traffic is of the idle kind, busy days convert worse: hence the response.
        self._market = MarketLevel(
            steps=(0.0, 0.015, 0.035, 0.07),
            weekdays=(0.0, 0.03, 0.07),
            shocks=(0.0, 0.03, 0.06, 0.12),
            responses=(0.0, 0.3),
        )
        self._first_clicks: float = 1
        # Each pair's last day with clicks, and its rate then.
        self._last_day, self._last_rate = np.zeros((2, len(hierarchy.hotel_of_pair)))
        self.noise = DailyNoise()
        self._beliefs = Normal(np.empty(0), np.empty(0))
        self._rates = np.empty(0)  # roughly, of each pair with clicks, at the current level
        self._day, self._level = 0, 0.0

    @property
    def is_empty(self) -> bool:
        """Whether no click has been seen yet, so that there is nothing to forecast from."""
        return not len(self._rates)

    def renumber(self, hierarchy: Hierarchy, pairs: Renumbering) -> None:
        """Take in new pairs. Those that have had clicks must keep their numbers."""
        self.model.extend(hierarchy)
        self.counts.renumber(pairs)
        self._last_day, self._last_rate = pairs.of(self._last_day), pairs.of(self._last_rate)

    def advance(self, day: int, clicks: float, log_variance: float = 0) -> None:
        """Move on to a later day: forget a little, follow the market, and refit.

        `clicks` is the forecast of the day's total, and `log_variance` that of its logarithm.
        """
        elapsed, self._day = day - self._day, day
        if self.is_empty:
            return
        [shift], [variance] = self.outlook(*np.atleast_1d(day, clicks, log_variance))
        self.market_sd = variance**0.5
        self.counts.fade(elapsed, self._rates)
        self._move_to(self._level + shift)
        self._beliefs = self.model.fit(*self.counts.blend(len(self._rates)))
        self._rates = mean_rate(self._beliefs.mean, np.sqrt(self._beliefs.variance))

    def outlook(
        self, days: Integers, clicks: Floats, log_variance: Floats
    ) -> tuple[Floats, Floats]:
        """The market's shift from the current day to each of these, and its level's variance."""
        level, variance = self._market.forecast(days, self._traffic(clicks), log_variance)
        return level - self._level, variance

    def forecast(self, pairs: Integers) -> tuple[Floats, Floats]:
        """These pairs' mean rates on the current day, and their log-odds' standard deviation.

        A pair that has long had no clicks loses the credit for any rise since: its hotel and city
        are then judged by the pairs that were kept running, which are the better ones.
        """
        mean, variance = self._beliefs_of(pairs)
        dormant_days = self._day - self._last_day[pairs] - _DORMANT_AFTER_DAYS
        dormant = np.flatnonzero((dormant_days > 0) & (self._last_rate[pairs] > 0))
        rate = mean_rate(mean[dormant], np.sqrt(variance[dormant]))
        rise = np.maximum(logit(rate) - logit(self._last_rate[pairs[dormant]]), 0)
        discount = rise * (1 - 0.5 ** (dormant_days[dormant] / _DORMANT_HALF_LIFE))
        mean[dormant] -= discount
        variance[dormant] += np.square(discount / 3)
        return summarise(mean, variance, self.market_sd, self.noise.sd)

    def restate(self, pairs: Integers, factor: Floats | float) -> None:
        """Multiply the bookings that are remembered of these pairs."""
        every = np.ones(len(self._last_day))
        every[pairs] = factor
        rates = np.clip(self._rates * every[: len(self._rates)], MARGIN, 1 - MARGIN)
        self.counts.restate(self._rates, rates)
        self._rates = rates

    def observe(self, pairs: Integers, booked: Floats, clicks: Floats, all_clicks: float) -> None:
        """Learn from the current day's rows, each with some clicks.

        `all_clicks` is the market's traffic, of which the rows may hold only a part.
        """
        n_pairs = max(len(self._rates), int(pairs.max()) + 1)
        if self.is_empty:
            self.model.start(booked, clicks)
        prior = self.model.prior(n_pairs)
        prior_rate, prior_clicks = _as_clicks(prior.mean, prior.variance)
        if self.is_empty:
            _, error = measure_shift(booked, clicks, prior_rate[pairs], prior.variance[pairs])
            self._first_clicks = all_clicks
            self._market.observe(self._day, self._level, error)
        else:
            some = np.linspace(0, len(pairs) - 1, min(len(pairs), _JUDGED_ROWS)).astype(np.intp)
            judged = pairs[some], booked[some], clicks[some]
            prior_rate = shifted(prior_rate, self._learn_from_surprise(*judged, all_clicks))
            self.counts.judge(*judged, (prior_rate[pairs[some]], prior_clicks[pairs[some]]))
        self.counts.add(pairs, booked, clicks)
        own_booked, own_clicks = self.counts.blend(n_pairs)
        rates = (own_booked + prior_rate * prior_clicks) / (own_clicks + prior_clicks)
        self._rates = np.clip(rates, MARGIN, 1 - MARGIN)
        self._last_day[pairs], self._last_rate[pairs] = self._day, self._rates[pairs]

    def _traffic(self, clicks: Floats) -> Floats:
        return np.log(clicks / self._first_clicks)

    def _beliefs_of(self, pairs: Integers) -> tuple[Floats, Floats]:
        known = len(self._beliefs.mean)
        every = self.model.prior(max(known, int(pairs.max(initial=0)) + 1))
        every.mean[:known], every.variance[:known] = self._beliefs.mean, self._beliefs.variance
        return every.mean[pairs], every.variance[pairs]

    def _move_to(self, level: float) -> None:
        rates = shifted(self._rates, level - self._level)
        self.counts.restate(self._rates, rates)
        self._rates, self._level = rates, level

    def _learn_from_surprise(
        self, pairs: Integers, booked: Floats, clicks: Floats, all_clicks: float
    ) -> float:
        """Update the market's level and the daily noise; return how far the level moved."""
        mean, variance = self._beliefs_of(pairs)
        expected = mean_rate(mean, np.sqrt(variance))
        shift, error = measure_shift(booked, clicks, expected, variance)
        traffic = float(self._traffic(np.array(all_clicks)))
        level = self._market.observe(self._day, self._level + shift, error, traffic)
        move = level - self._level
        self._move_to(level)

        self.noise.observe(booked, clicks, shifted(expected, move), variance)
        return move


@blockwise
def _as_clicks(mean: Floats, variance: Floats) -> tuple[Floats, Floats]:
    """The beta distribution with the same mean and variance, as a rate and a number of clicks."""
    sd = np.sqrt(variance)
    rate = mean_rate(mean, sd)
    spread = expect(lambda each: np.square(each - rate), mean, sd)
    return rate, np.maximum(rate * (1 - rate) / np.maximum(spread, 1e-18) - 1, 0.01)
