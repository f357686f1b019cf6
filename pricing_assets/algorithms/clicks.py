"""Clickouts to come: a forecast of the market's total, times each pair's smoothed share of it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pricing_assets.algorithms.arrays import Floats, Integers
from pricing_assets.algorithms.pooling.market_level import MarketLevel
from pricing_assets.algorithms.pooling.weights import ModelWeights
from pricing_assets.algorithms.renumbering import Renumbering

_FIRST_DAY_WEIGHT = 0.2  # a pair's first day has clicks by definition, and so flatters it
_BUSY_CLICKS = 10  # below this, Poisson noise hides any further dispersion
_FLOOR = 0.05  # clicks a day that even a long silent pair may get, when half-lives are scored
_MEMORY = 0.95  # of the dispersion and of first clicks, from one day to the next
_PRIOR_DAYS = 2  # the weight of the market's record of silent days in a pair's own
_RESPONSE_SD = 0.5  # of a new bid's change in log clicks, relative to the expected change
PAUSED_SHARE = 1e-4
"""What a pause leaves of a pair's forecast. Dividing by it gives the clicks on resuming."""


@dataclass(frozen=True)
class PairClicks:
    """One day's forecast for every pair, those that have had no click yet included."""

    expected: Floats
    if_any: Floats
    """Expected clicks, given that there is at least one."""
    silence: Floats
    """The chance of no click at all, by the pair's record."""


class ClickSmoother:
    """Pairs are numbered as they first appear. A known pair without a row had no clicks."""

    def __init__(self, n_pairs: int, half_lives: Sequence[float]) -> None:
        self.n_known = 0
        self._total = MarketLevel(
            steps=(0.0, 0.02, 0.05, 0.12, 0.3),
            weekdays=(0.0, 0.05, 0.12, 0.25),
            shocks=(0.015, 0.03, 0.06, 0.12, 0.25, 0.5),
        )
        self._keep = 0.5 ** (1 / np.array([np.inf, *half_lives]))[:, None]
        self._candidates = ModelWeights(np.zeros(len(self._keep)))
        # Under each half-life: a pair's clicks, and the market's since the pair appeared.
        self._clicks = np.zeros((len(self._keep), n_pairs))
        self._exposure = np.zeros_like(self._clicks)
        self._share_if_any = np.zeros(n_pairs)
        self._active_days = np.zeros(n_pairs)  # fading, to weigh the line above
        self._days, self._silent_days = np.zeros(n_pairs), np.zeros(n_pairs)
        self._is_paused = np.zeros(n_pairs, bool)
        self._listed_days = np.zeros(n_pairs)  # since its first row, with clicks or without
        self._day_total = 1.0
        self._new_share = 0.0  # of recent days' clicks, that which went to pairs not seen before
        # Each is a total and a count, started at a guess.
        self._first_clicks = np.array([1.0, 1.0])
        self._excess = np.array([0.2, 1.0])  # relative variance beyond Poisson
        self._busy_silence = np.array([1.0, 20.0])
        # Of listed pairs that had had no click: their recent clicks, and their chances of any.
        self._waiting = np.zeros(2)

    @property
    def dispersion(self) -> float:
        """The negative binomial dispersion of clicks around their forecast; 0 is Poisson."""
        return float(np.clip(self._excess[0] / self._excess[1], 1e-3, 10))

    def renumber(self, pairs: Renumbering) -> None:
        """Take in new pairs. Those that are known must keep their numbers."""
        self._clicks, self._exposure = pairs.of(self._clicks), pairs.of(self._exposure)
        self._share_if_any = pairs.of(self._share_if_any)
        self._active_days = pairs.of(self._active_days)
        self._days, self._silent_days = pairs.of(self._days), pairs.of(self._silent_days)
        self._is_paused, self._listed_days = pairs.of(self._is_paused), pairs.of(self._listed_days)

    def forecast_total(self, days: Integers) -> tuple[Floats, Floats]:
        """The market's clicks on days to come, and the variance of their logarithm."""
        log_total, variance = self._total.forecast(days)
        return np.exp(log_total), variance

    def forecast(self, total: float) -> PairClicks:
        """Divide a day's total among the pairs."""
        known = slice(self.n_known)
        expected, if_any = (np.full(len(self._days), new) for new in self.forecast_new_pair())
        waiting, chances = self._waiting_pairs()
        expected[waiting] = chances * (self._waiting[0] + if_any[0]) / (self._waiting[1] + 1)
        expected[known] = (
            total * (1 - self._new_share) * (self._candidates.weights @ self._shares())
        )
        if_any[known] = np.maximum(total * self._share_if_any[known], expected[known])
        usual = self._busy_silence[0] / self._busy_silence[1]
        silence = (self._silent_days + _PRIOR_DAYS * usual) / (self._days + _PRIOR_DAYS)
        return PairClicks(expected, np.maximum(if_any, 1), silence)

    def forecast_new_pair(self) -> tuple[float, float]:
        """Clicks, and clicks if any, of a pair not seen so far. Its chance is Laplace's rule."""
        first_clicks = float(self._first_clicks[0] / self._first_clicks[1])
        return first_clicks / (self._days[0] + 2), first_clicks

    def observe(self, day: int, clicks: Floats, ignored: NDArray[np.bool_] | None = None) -> None:
        """Learn from every pair's clicks on a day. `ignored` pairs keep their shares."""
        old = self.n_known
        counted = ~self._is_paused if ignored is None else ~(self._is_paused | ignored)
        counted[old:] = clicks[old:] > 0
        if not clicks[counted].any():
            return
        if old:
            usual = self.forecast(float(self.forecast_total(np.array([day]))[0][0]))
            clicks = np.where(counted | (np.arange(len(clicks)) >= old), clicks, usual.expected)
            self._learn_from_surprise(clicks, counted, usual)
        self._listed_days += 1
        self.n_known += int(counted[old:].sum())
        total, known = float(clicks.sum()), slice(self.n_known)
        self._total.observe(day, np.log(total), 1 / total)
        self._day_total = total

        weight = np.where(np.arange(self.n_known) < old, 1, _FIRST_DAY_WEIGHT)
        for past, new in ((self._clicks, clicks[known]), (self._exposure, total)):
            past[:, known] *= self._keep
            past[:, known] += weight * new
        self._days += counted
        self._silent_days += counted & (clicks == 0)
        active = np.flatnonzero(counted & (clicks > 0))
        keep = self._candidates.weights @ self._keep
        self._active_days[active] = 1 + keep * self._active_days[active]
        surprise = clicks[active] / total - self._share_if_any[active]
        self._share_if_any[active] += surprise / self._active_days[active]

    def change_bids(self, pairs: Integers, factor: Floats) -> None:
        """Expect about `factor` times these pairs' clicks from now on; 0 pauses a pair.

        The larger the change, the less a pair's past counts against the days that follow.
        """
        pairs, factor = pairs[pairs < self.n_known], factor[pairs < self.n_known]
        if not len(pairs):
            return
        shares = (self._candidates.weights @ self._shares())[pairs]
        total = float(self._day_total)
        variance = np.square(_RESPONSE_SD * np.log(np.where(factor > 0, factor, 1)))
        days = self._exposure[:, pairs] / total
        kept = 1 / (1 + days * variance / (1 / np.maximum(shares * total, 1) + self.dispersion))
        self._clicks[:, pairs] *= kept
        self._exposure[:, pairs] *= kept

        was_paused, self._is_paused[pairs] = self._is_paused[pairs], factor == 0
        factor = np.where(factor > 0, factor, PAUSED_SHARE) / np.where(was_paused, PAUSED_SHARE, 1)
        growth = max(1 + float(shares @ (factor - 1)), PAUSED_SHARE)
        self.rescale(pairs, factor)
        # Shares are of the market's clicks, which change too.
        self._exposure *= growth
        self._share_if_any /= growth
        self._day_total *= growth
        self._total.shift(np.log(growth), (_RESPONSE_SD * np.log(growth)) ** 2)

    def rescale(self, pairs: Integers, factor: Floats | float) -> None:
        """Take it that these pairs' traffic has changed for good."""
        self._clicks[:, pairs] *= factor
        self._share_if_any[pairs] *= factor

    def _waiting_pairs(self) -> tuple[Integers, Floats]:
        """Those that are listed but have had no click, and their chances of one by Laplace's rule.

        An account may list hundreds that never get any, so the rule is scaled to their record.
        """
        pairs = self.n_known + np.flatnonzero(self._listed_days[self.n_known :])
        return pairs, 1 / (self._listed_days[pairs] + 2)

    def _shares(self) -> Floats:
        """Each known pair's share of the known pairs' clicks, a row for each half-life."""
        shares: Floats = self._clicks[:, : self.n_known] / self._exposure[:, : self.n_known]
        total: Floats = shares.sum(axis=1, keepdims=True)
        shares /= np.maximum(total, 1e-300)
        return shares

    def _learn_from_surprise(
        self, clicks: Floats, counted: NDArray[np.bool_], usual: PairClicks
    ) -> None:
        waiting, chances = self._waiting_pairs()
        self._waiting = _MEMORY * self._waiting + [clicks[waiting].sum(), chances.sum()]
        clicks, new = clicks[: self.n_known], clicks[self.n_known :]
        self._first_clicks += new.sum(), np.count_nonzero(new)
        self._new_share = (self._new_share + new.sum() / (new.sum() + clicks.sum())) / 3
        if not clicks.any():
            return
        expected = usual.if_any[: self.n_known]
        busy = counted[: self.n_known] & (usual.expected[: self.n_known] >= _BUSY_CLICKS)
        self._busy_silence += np.count_nonzero(busy & (clicks == 0)), busy.sum()
        busy &= clicks > 0
        excess = (np.square(clicks - expected) - expected)[busy] / np.square(expected[busy])
        self._excess = _MEMORY * self._excess + [np.minimum(excess, 10).sum(), busy.sum()]

        rates = self._shares() * clicks.sum() + _FLOOR
        poisson = np.log(rates) @ clicks
        self._candidates.add(poisson / (1 + self.dispersion * clicks @ clicks / clicks.sum()))
