"""Watching a market for the three kinds of break, and what open ones mean for its forecast."""

from collections import deque
from datetime import date

import numpy as np
import pandas as pd

from pricing_assets.algorithms.arrays import Floats, Integers, Singles
from pricing_assets.algorithms.bidding import STEEPEST_RESPONSE
from pricing_assets.algorithms.breaks.detector import LOOKBACK_DAYS, BreakDetector
from pricing_assets.algorithms.breaks.evidence import COST_JUMP, LOST_BOOKINGS, LOST_CLICKS
from pricing_assets.algorithms.clicks import ClickSmoother, PairClicks
from pricing_assets.algorithms.pooling.mixed_model import Hierarchy
from pricing_assets.algorithms.pooling.pool import RatePool
from pricing_assets.algorithms.renumbering import Renumbering
from pricing_assets.conversion.features.cuts import remaining_share
from pricing_assets.conversion.features.tables import CONVERSION_BREAKS

_STEADY = 0.05  # a pair that is silent on fewer of its days
_PRICE_MEMORY = 0.8  # the usual cost per click has a half-life of three days
_FEW_CLICKS = 10  # at which a day's cost per click scatters twice as much as that of many


class BreakMonitor:
    """Tests each day before the models learn from it, and corrects them when a break is found."""

    def __init__(self, hierarchy: Hierarchy, pool: RatePool, smoother: ClickSmoother) -> None:
        self._pool, self._smoother = pool, smoother
        hotels, advertisers = hierarchy.hotel_of_pair, hierarchy.advertiser_of_pair
        self.bookings, self.clicks, self._cost = (
            BreakDetector(symptom, hotels, advertisers)
            for symptom in (LOST_BOOKINGS, LOST_CLICKS, COST_JUMP)
        )
        self._recent_rates: deque[tuple[int, Singles]] = deque(maxlen=LOOKBACK_DAYS)
        self._paid = np.zeros((2, len(hotels)))  # each pair's recent cost and clicks
        self._price_scatter = np.array([0.05, 1.0])  # a total of squared log changes, and a count
        self._bid_change = np.zeros(len(hotels))  # since clicks were last tested, in logs
        # Of a pair that has fallen silent: its forecast and chance of silence before, and its days.
        self._before_silence = np.zeros((3, len(hotels)))

    def renumber(self, hierarchy: Hierarchy, pairs: Renumbering) -> None:
        for detector in (self.bookings, self.clicks, self._cost):
            detector.renumber(hierarchy.hotel_of_pair, hierarchy.advertiser_of_pair, pairs)
        rates = ((day, pairs.of(rate)) for day, rate in self._recent_rates)
        self._recent_rates = deque(rates, LOOKBACK_DAYS)
        self._paid, self._bid_change = pairs.of(self._paid), pairs.of(self._bid_change)
        self._before_silence = pairs.of(self._before_silence)

    def change_bids(self, pairs: Integers, bid_ratio: Floats, click_factor: Floats) -> None:
        """Allow for the day's new bids, so that nothing which they explain passes for a break."""
        self._smoother.change_bids(pairs, click_factor)
        self._bid_change[pairs] += np.log(bid_ratio)
        self._before_silence[:, pairs] = 0
        # A price may rise in full with its bid, but need not fall with it.
        self._paid[0, pairs] *= np.maximum(bid_ratio, 1)

    def test_bookings(
        self, day: int, rate: Floats, sd: Floats, clicks: Floats, booked: Floats
    ) -> None:
        """`clicks` are scaled by the share of the day's bookings that is known."""
        expected, market_variance = rate * clicks, self._pool.market_sd**2
        relative = np.expm1(np.maximum(np.square(sd * (1 - rate)) - market_variance, 0))
        self._recent_rates.append((day, rate.astype(np.float32)))
        self.bookings.observe(day, expected, booked, relative * expected**2, None, market_variance)
        for found in self.bookings.breaks:
            if found.opened == day:
                # The pool has learned from the break's first days; give back what it lost.
                before = next(past for seen, past in self._recent_rates if seen >= found.since)
                self._pool.restate(found.pairs, np.maximum(before / rate, 1)[found.pairs])
            elif found.closed == day == found.last:
                self._pool.restate(found.pairs, max(found.ratio, 1e-5))

    def test_clicks(self, day: int, usual: PairClicks, log_variance: float, clicks: Floats) -> None:
        expected = usual.expected * (np.arange(len(clicks)) < self._smoother.n_known)
        expected, silence = self._unlearn_silence(expected, usual.silence, clicks)
        if_any = np.maximum(usual.if_any, expected)
        variance = expected * if_any * (1 + self._smoother.dispersion) - expected**2
        variance += np.square(expected * self._bid_change)
        # A cut may cost more clicks than the forecast allows for, and a rise may bring none.
        least = np.exp(np.minimum((STEEPEST_RESPONSE - 1) * self._bid_change, -self._bid_change))
        expected, variance = expected * least, variance * least**2
        self._bid_change[:] = 0
        self.clicks.observe(day, expected, clicks, variance, np.log(silence), log_variance)
        for found in self.clicks.breaks:
            if found.closed == day and not found.has_recovered:
                self._smoother.rescale(found.pairs, max(found.ratio, 1e-5))

    def _unlearn_silence(
        self, expected: Floats, silence: Floats, clicks: Floats
    ) -> tuple[Floats, Floats]:
        """Judge a steady pair's silent days by what was expected before the first of them.

        The forecast follows a small pair down to nothing sooner than the evidence adds up.
        """
        before, n_days = self._before_silence[:2], self._before_silence[2]
        is_held = (n_days > 0) & (n_days < LOOKBACK_DAYS)
        expected, silence = np.where(is_held, before, [expected, silence])
        is_silent = (clicks == 0) & (silence < _STEADY) & (self._bid_change == 0)
        self._before_silence = np.array([expected, silence, (n_days + 1) * is_silent])
        return expected, silence

    def test_cost(self, day: int, clicks: Floats, cost: Floats) -> None:
        """`cost` is NaN where it is unknown."""
        is_paid = (cost > 0) & (clicks > 0)
        if not is_paid.any() and not self._cost.open:
            return
        cost, clicks = np.where(is_paid, cost, 0), clicks * is_paid
        paid_cost, paid_clicks = self._paid
        expected = clicks * paid_cost / np.maximum(paid_clicks, 1e-300)
        noise = 1 + _FEW_CLICKS / np.maximum(clicks, 1) + _FEW_CLICKS / np.maximum(paid_clicks, 0.1)
        scatter = self._price_scatter[0] / self._price_scatter[1]
        self._cost.observe(day, expected, cost, scatter * noise * expected**2, clicks)
        for found in self._cost.breaks:
            if found.closed == day and not found.has_recovered:
                paid_cost[found.pairs] *= found.ratio

        sound = is_paid & ~self._cost.is_broken
        self._paid = np.where(sound, _PRICE_MEMORY * self._paid + [cost, clicks], self._paid)
        sound &= expected > 0
        changes = np.minimum(np.square(np.log(cost[sound] / expected[sound])) / noise[sound], 1)
        self._price_scatter = 0.9 * self._price_scatter + [changes.sum(), sound.sum()]

    def found(self, hotel_ids: pd.Series, advertiser_ids: pd.Series) -> pd.DataFrame:
        """The rows of conversion_breaks, given each pair's ids."""
        rows = []
        for detector in (self.bookings, self.clicks, self._cost):
            for each in detector.breaks:
                days = each.since, each.opened, each.last, each.closed
                rows.append(
                    (
                        detector.symptom.name,
                        hotel_ids.iloc[each.pairs[0]] if each.scope in ("hotel", "pair") else None,
                        advertiser_ids.iloc[each.pairs[0]]
                        if each.scope in ("advertiser", "pair")
                        else None,
                        *(date.fromordinal(day) if day else None for day in days),
                        round(each.expected, 4),
                        round(each.actual, 4),
                        each.has_recovered,
                    )
                )
        return pd.DataFrame(rows, columns=CONVERSION_BREAKS.names, dtype=object)


def remaining_shares(detector: BreakDetector) -> Floats:
    """For each pair, the share of its usual forecast that the detector's open breaks leave."""
    shares = np.ones(len(detector.is_broken))
    for each in detector.open:
        shares[each.pairs] = np.minimum(shares[each.pairs], remaining_share(each.ratio))
    return shares
