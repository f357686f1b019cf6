"""Walks through a market's days: forecast a day from the days before, then learn from it."""

from collections.abc import Sequence

import numpy as np

from pricing_assets.algorithms.arrays import Floats, Integers
from pricing_assets.algorithms.pooling.forgetting import FadingCounts
from pricing_assets.algorithms.pooling.logit_normal import MARGIN, expect, mean_rate
from pricing_assets.algorithms.pooling.market_level import MarketLevel
from pricing_assets.algorithms.pooling.mixed_model import Hierarchy, MixedModel, Normal
from pricing_assets.algorithms.pooling.noise import DailyNoise
from pricing_assets.algorithms.pooling.shifts import measure_shift, shifted, summarise

_JUDGED_ROWS = 20_000  # of a day; plenty to judge the market's level, forgetting and noise by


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
        self._market = MarketLevel()
        self.noise = DailyNoise()
        self._beliefs = Normal(np.empty(0), np.empty(0))
        self._rates = np.empty(0)  # roughly, of each pair with clicks, at the current level
        self._day, self._level = 0, 0.0

    @property
    def is_empty(self) -> bool:
        """Whether no click has been seen yet, so that there is nothing to forecast from."""
        return not len(self._rates)

    def advance(self, day: int, clicks: float, log_variance: float = 0) -> None:
        """Move on to a later day: forget a little, follow the market, and refit.

        `clicks` is the forecast of the day's total, and `log_variance` that of its logarithm.
        """
        elapsed, self._day = day - self._day, day
        if self.is_empty:
            return
        level, variance = self._market.estimate(day, clicks, log_variance)
        self.market_sd = variance**0.5
        self.counts.fade(elapsed, self._rates)
        self._move_to(level)
        self._beliefs = self.model.fit(*self.counts.blend(len(self._rates)))
        self._rates = mean_rate(self._beliefs.mean, np.sqrt(self._beliefs.variance))

    def forecast(self, pairs: Integers) -> tuple[Floats, Floats]:
        """These pairs' mean rates on the current day, and their log-odds' standard deviation."""
        return summarise(*self._beliefs_of(pairs), self.market_sd, self.noise.sd)

    def observe(self, pairs: Integers, booked: Floats, clicks: Floats) -> None:
        """Learn from the current day's rows, each with at least one click."""
        n_pairs = max(len(self._rates), int(pairs.max()) + 1)
        if self.is_empty:
            self.model.start(booked, clicks)
        prior = self.model.prior(n_pairs)
        prior_rate, prior_clicks = _as_clicks(prior)
        if self.is_empty:
            _, error = measure_shift(booked, clicks, prior_rate[pairs], prior.variance[pairs])
            self._market.observe(self._day, clicks.sum(), self._level, error)
        else:
            some = np.linspace(0, len(pairs) - 1, min(len(pairs), _JUDGED_ROWS)).astype(np.intp)
            judged = pairs[some], booked[some], clicks[some]
            prior_rate = shifted(prior_rate, self._learn_from_surprise(*judged, clicks.sum()))
            self.counts.judge(*judged, (prior_rate[pairs[some]], prior_clicks[pairs[some]]))
        self.counts.add(pairs, booked, clicks)
        all_booked, all_clicks = self.counts.blend(n_pairs)
        rates = (all_booked + prior_rate * prior_clicks) / (all_clicks + prior_clicks)
        self._rates = np.clip(rates, MARGIN, 1 - MARGIN)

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
        self._market.observe(self._day, all_clicks, self._level + shift, error)
        level, _ = self._market.estimate(self._day, all_clicks)
        move = level - self._level
        self._move_to(level)

        self.noise.observe(booked, clicks, shifted(expected, move), variance)
        return move


def _as_clicks(belief: Normal) -> tuple[Floats, Floats]:
    """The beta distribution with the same mean and variance, as a rate and a number of clicks."""
    sd = np.sqrt(belief.variance)
    rate = mean_rate(belief.mean, sd)
    spread = expect(lambda each: np.square(each - rate), belief.mean, sd)
    return rate, np.maximum(rate * (1 - rate) / np.maximum(spread, 1e-18) - 1, 0.01)
