"""Walks through a market's days: forecast a day from the days before, then learn from it."""

from collections.abc import Sequence

import numpy as np

from pricing_assets.algorithms.pooling.forgetting import Contest, FadingCounts
from pricing_assets.algorithms.pooling.logit_normal import (
    Codes,
    Floats,
    centre,
    expect,
    logistic,
    mean_rate,
    shifted,
    summarise,
)
from pricing_assets.algorithms.pooling.market_level import MarketLevel, measure_shift
from pricing_assets.algorithms.pooling.mixed_model import Hierarchy, MixedModel, Normal
from pricing_assets.algorithms.pooling.posterior import posterior_moments

# Standard deviations tried for how far a pair's log-odds strays on a single day.
_NOISE_SDS = np.array([0.0, 0.05, 0.1, 0.17, 0.26, 0.4, 0.6, 0.9, 1.3])
_NOISE_ROWS = 5000  # rows a day are plenty to choose among them


class RatePool:
    """Beliefs about every pair's rate on a coming day. Pairs are numbered as they first appear."""

    def __init__(
        self,
        hierarchy: Hierarchy,
        half_lives: Sequence[float],
        drifts: Sequence[float],
        prior_sd: float,
    ) -> None:
        self.model = MixedModel(hierarchy, prior_sd)
        self.counts = FadingCounts(len(hierarchy.hotel_of_pair), half_lives, drifts)
        self._market = MarketLevel()
        self._noise = Contest(np.zeros_like(_NOISE_SDS))
        self._pairs = Normal(np.empty(0), np.empty(0))  # log-odds at market level 0
        self._last_day = 0

    @property
    def is_empty(self) -> bool:
        """Whether no click has been seen yet, so that there is nothing to forecast from."""
        return not len(self._pairs.mean)

    @property
    def noise_variance(self) -> float:
        """The variance of a pair's log-odds around its usual value on any one day."""
        return float(self._noise.weights @ _NOISE_SDS**2)

    def level(self, day: int) -> float:
        """The whole market's shift in log-odds on a day."""
        return self._market.estimate(day)[0]

    def level_variance(self, day: int) -> float:
        return self._market.estimate(day)[1]

    def forecast(self, day: int, pairs: Codes) -> tuple[Floats, Floats]:
        """These pairs' mean rates on a coming day, and the standard deviation of their log-odds."""
        mean, variance = self._beliefs(pairs)
        return summarise(
            mean + self.level(day), variance + self.level_variance(day), self.noise_variance
        )

    def observe(self, day: int, pairs: Codes, booked: Floats, clicks: Floats) -> None:
        """Learn from one day's rows, each with at least one click."""
        n_pairs = max(len(self._pairs.mean), int(pairs.max()) + 1)
        if self.is_empty:
            rate = np.full(len(pairs), (booked.sum() + 0.5) / (clicks.sum() + 1))
            _, error = measure_shift(
                booked, clicks, rate, self.model.prior(n_pairs).variance[pairs]
            )
            self._market.observe(day, 0.0, error)
        else:
            self.counts.fade(day - self._last_day - 1, logistic(self._pairs.mean + self.level(day)))
            booked, clicks = self._learn_from_surprise(day, pairs, booked, clicks)
        self.counts.add(pairs, booked, clicks)
        self.counts.fade(1, logistic(self._beliefs(np.arange(n_pairs))[0] + self.level(day)))
        self._pairs = self.model.fit(*self.counts.blend(n_pairs))
        self._last_day = day

    def _beliefs(self, pairs: Codes) -> tuple[Floats, Floats]:
        known = len(self._pairs.mean)
        beliefs = self.model.prior(max(known, int(pairs.max(initial=0)) + 1))
        beliefs.mean[:known], beliefs.variance[:known] = self._pairs.mean, self._pairs.variance
        return beliefs.mean[pairs], beliefs.variance[pairs]

    def _learn_from_surprise(
        self, day: int, pairs: Codes, booked: Floats, clicks: Floats
    ) -> tuple[Floats, Floats]:
        """Update the market level, the forgetting and the noise; return the counts at level 0."""
        mean, variance = self._beliefs(pairs)
        expected_level = self.level(day)
        expected = mean_rate(mean + expected_level, np.sqrt(variance))
        shift, error = measure_shift(booked, clicks, expected, variance)
        self._market.observe(day, expected_level + shift, error)
        level = self.level(day)
        rate = shifted(expected, level - expected_level)

        prior = self.model.prior(max(len(self._pairs.mean), int(pairs.max()) + 1))
        self.counts.judge(
            pairs, booked, clicks, _as_clicks(prior.mean[pairs], prior.variance[pairs]), level
        )
        some = np.linspace(0, len(pairs) - 1, min(len(pairs), _NOISE_ROWS)).astype(np.intp)
        self._judge_noise(booked[some], clicks[some], rate[some], variance[some])

        # Counts whose odds are lower by the level, and which carry the same information.
        plain = shifted(rate, -level)
        booked, missed = booked * (1 - rate) / (1 - plain), (clicks - booked) * rate / plain
        return booked, booked + missed

    def _judge_noise(self, booked: Floats, clicks: Floats, rate: Floats, variance: Floats) -> None:
        totals = variance + _NOISE_SDS[:, None] ** 2
        means = centre(rate, np.sqrt(totals))
        scores = [
            posterior_moments(booked, clicks, mean, total)[2].sum()
            for mean, total in zip(means, totals, strict=True)
        ]
        self._noise.add(np.array(scores))


def _as_clicks(mean: Floats, variance: Floats) -> tuple[Floats, Floats]:
    """The beta distribution with the same mean and variance, as a rate and a number of clicks."""
    sd = np.sqrt(variance)
    rate = mean_rate(mean, sd)
    spread = expect(lambda each: np.square(each - rate), mean, sd)
    return rate, np.maximum(rate * (1 - rate) / np.maximum(spread, 1e-18) - 1, 0.01)
