"""The models that learn day by day, and their beliefs under the tables' column names."""

from datetime import date

import numpy as np
import pandas as pd

from pricing_assets.algorithms.arrays import Floats, Integers
from pricing_assets.algorithms.clicks import ClickSmoother
from pricing_assets.algorithms.pooling.logit_normal import logistic
from pricing_assets.algorithms.pooling.mixed_model import Hierarchy
from pricing_assets.algorithms.pooling.pool import RatePool
from pricing_assets.algorithms.pooling.shifts import shifted
from pricing_assets.algorithms.renumbering import Renumbering
from pricing_assets.algorithms.signals import SignalTracker
from pricing_assets.conversion.features.codes import Coding
from pricing_assets.conversion.features.cuts import after_breaks
from pricing_assets.conversion.features.inputs import DayRows
from pricing_assets.conversion.features.lags import PairRecord
from pricing_assets.conversion.features.monitor import BreakMonitor, remaining_shares
from pricing_assets.conversion.features.settings import FeatureSettings
from pricing_assets.conversion.features.tables import HORIZON_DAYS, POOLED_COLUMNS

_RATE_BANDS = 1000  # pairs within one band move alike with the market


class DailyModels:
    """For each day in turn: `renumber` if need be, `advance`, read the features, `observe`."""

    def __init__(self, hierarchy: Hierarchy, n_signals: int, settings: FeatureSettings) -> None:
        self._hierarchy, half_lives = hierarchy, settings.half_lives_days
        self._n_pairs = len(hierarchy.hotel_of_pair)
        self._pool = RatePool(hierarchy, half_lives, settings.rate_drifts, settings.prior_effect_sd)
        self._smoother = ClickSmoother(self._n_pairs, half_lives)
        self._signals = SignalTracker(self._n_pairs, n_signals)
        self._record = PairRecord(self._n_pairs)
        self.monitor = BreakMonitor(hierarchy, self._pool, self._smoother)
        self._n_bookings = self._n_clickouts = 0.0

    @property
    def is_empty(self) -> bool:
        return self._pool.is_empty

    def renumber(self, hierarchy: Hierarchy, pairs: Renumbering) -> None:
        """Take in the day's new pairs, with those that get their first click after the known."""
        self._hierarchy, self._n_pairs = hierarchy, pairs.count
        self._pool.renumber(hierarchy, pairs)
        self.monitor.renumber(hierarchy, pairs)
        for model in (self._smoother, self._signals, self._record):
            model.renumber(pairs)

    def advance(self, day: date) -> None:
        """Forecast a day for every pair, as if nothing were broken."""
        self._day = day.toordinal()
        [total], [self._log_variance] = self._smoother.forecast_total(np.array([self._day]))
        self._pool.advance(self._day, total, self._log_variance)
        if not self.is_empty:
            self._clicks = self._smoother.forecast(total)
            self._rate, self._sd = self._pool.forecast(np.arange(self._n_pairs))

    def change_bids(self, pairs: Integers, bid_ratio: Floats, click_factor: Floats) -> None:
        """Take in the bids that came to stand on the day, once its features are read."""
        self.monitor.change_bids(pairs, bid_ratio, click_factor)
        if not self.is_empty:
            [total], [self._log_variance] = self._smoother.forecast_total(np.array([self._day]))
            self._clicks = self._smoother.forecast(total)

    def observe(self, rows: DayRows, known_share: float) -> None:
        """Test the day for breaks, and learn from the pairs that are sound."""
        clicks, booked, cost = np.zeros((3, self._n_pairs))
        clicks[rows.pairs], booked[rows.pairs] = rows.clicks, rows.booked
        cost[rows.pairs] = rows.cost
        # Fewer clicks, not more bookings: a young day then counts for as little as it knows.
        exposure = np.maximum(known_share * clicks, booked)
        traffic = clicks
        if not self.is_empty:
            self.monitor.test_clicks(self._day, self._clicks, self._log_variance, clicks)
            self.monitor.test_bookings(self._day, self._rate, self._sd, exposure, booked)
            traffic = np.where(self.monitor.clicks.is_broken, self._clicks.expected, clicks)
        self.monitor.test_cost(self._day, clicks, cost)

        sound = np.flatnonzero((clicks > 0) & ~self.monitor.bookings.is_broken)
        if len(sound):
            if not self.is_empty:
                self._signals.absorb(
                    self._day,
                    sound,
                    (exposure * self._rate * (1 - self._rate))[sound],
                    self._pool.counts.daily_retention,
                )
            self._pool.observe(sound, booked[sound], exposure[sound], traffic.sum())
        self._smoother.observe(self._day, clicks, self.monitor.clicks.is_broken)
        self._signals.observe(self._day, rows.pairs, rows.signals)
        self._record.observe(self._day, clicks, booked, known_share)
        self._n_bookings += booked.sum()
        self._n_clickouts += exposure.sum()

    def pair_features(self, pairs: Integers) -> dict[str, Floats]:
        """The columns of lag_features that the pairs' past and the models give."""
        if self.is_empty:
            unknown = {column.name: np.full(len(pairs), np.nan) for column in POOLED_COLUMNS}
            return self._record.features(self._day, pairs, np.nan) | unknown
        hotel = self._hierarchy.hotel_of_pair[pairs]
        advertiser = self._hierarchy.advertiser_of_pair[pairs]
        hotel_rates, advertiser_rates, city_rates = self._group_rates()
        return {
            **self._record.features(self._day, pairs, self._market_c2b_pct()),
            **self._after_breaks(pairs),
            "hotel_c2b_pct": hotel_rates[hotel],
            "advertiser_c2b_pct": advertiser_rates[advertiser],
            "city_c2b_pct": city_rates[hotel],
        }

    def signal_features(self, pairs: Integers) -> Floats:
        """A column for each signal's last value, then one for each signal's departure.

        A pair without a value gets the others' mean. So few rows lack one that a tree would send
        them down either branch at random, as if they were very dear or very cheap.
        """
        last = self._signals.last
        if self.is_empty:
            return np.full((len(pairs), 2 * last.shape[1]), np.nan)
        with np.errstate(invalid="ignore"):  # a signal that no pair has yet stays missing
            mean = np.nansum(last, axis=0) / np.isfinite(last).sum(axis=0)
        filled = np.where(np.isnan(last[pairs]), mean, last[pairs])
        return np.hstack([filled, self._signals.departure(self._day)[pairs]])

    def market_features(self) -> dict[str, float]:
        variances = self._pool.model.variances
        expected, if_any = self._smoother.forecast_new_pair()
        return {
            "market_c2b_pct": self._market_c2b_pct(),
            "daily_retention": min(self._pool.counts.daily_retention, 1),
            **{
                f"{name}_sd": variance**0.5
                for name, variance in variances.items()
                if name != "attribute"
            },
            "day_sd": self._pool.noise.sd,
            "market_sd": self._pool.market_sd,
            "click_dispersion": self._smoother.dispersion,
            "new_pair_clickouts": expected,
            "new_pair_clickouts_if_any": if_any,
        }

    def outlook(self) -> dict[str, Floats | Integers]:
        """The columns of market_outlook, for the week that starts on the current day."""
        days = self._day + np.arange(HORIZON_DAYS)
        totals, log_variance = self._smoother.forecast_total(days)
        shift, variance = self._pool.outlook(days, totals, log_variance)
        known = self._after_breaks(slice(self._smoother.n_known))
        rate, factor = known["pooled_c2b_pct"] / 100, totals / totals[0]
        band, of_pairs = (rate * _RATE_BANDS).astype(np.intp), known["expected_clickouts"]
        clicks, bookings = np.bincount(band, of_pairs), np.bincount(band, of_pairs * rate)
        clicks, bookings = clicks[bookings > 0], bookings[bookings > 0]
        rates = shifted(bookings / clicks, shift[:, None])
        return {
            "horizon_days": days - self._day + 1,
            "click_factor": factor,
            "rate_shift": shift,
            "market_sd": np.sqrt(variance),
            "expected_clickouts": factor * clicks.sum(),
            "expected_bookings": factor * (rates * clicks).sum(axis=1),
        }

    def effects(self, coding: Coding) -> pd.DataFrame:
        model = self._pool.model
        hotel_rates, advertiser_rates, city_rates = self._group_rates()
        hotels = {
            "kind": "hotel",
            "id": coding.hotel_ids,
            "log_odds": model.hotels.mean,
            "variance": model.hotels.variance,
            "c2b_pct": hotel_rates,
            "city_c2b_pct": city_rates,
        }
        advertisers = {
            "kind": "advertiser",
            "id": coding.advertiser_ids,
            "log_odds": model.advertisers.mean,
            "variance": model.advertisers.variance,
            "c2b_pct": advertiser_rates,
        }
        return pd.concat([pd.DataFrame(hotels), pd.DataFrame(advertisers)], ignore_index=True)

    def _market_c2b_pct(self) -> float:
        return 100 * (self._n_bookings + 0.5) / (self._n_clickouts + 1)

    def _after_breaks(self, pairs: Integers | slice) -> dict[str, Floats]:
        usual = self._rate, self._sd, self._clicks.expected, self._clicks.if_any
        left = remaining_shares(self.monitor.bookings), remaining_shares(self.monitor.clicks)
        return after_breaks(*(values[pairs] for values in (*usual, *left)))

    def _group_rates(self) -> tuple[Floats, Floats, Floats]:
        """Percent rates by hotel, by advertiser, and of each hotel's city."""
        model = self._pool.model
        city_effect = model.city_effects[self._hierarchy.city_of_hotel]
        return (
            100 * logistic(model.hotels.mean),
            100 * logistic(model.intercept + model.advertisers.mean),
            100 * logistic(model.intercept + city_effect),
        )
