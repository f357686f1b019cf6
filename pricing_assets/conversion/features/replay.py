"""Builds the features by replaying the window: each day is described before it is learned from."""

from __future__ import annotations

from datetime import date, timedelta
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pricing_assets.algorithms.arrays import Floats, Integers
from pricing_assets.algorithms.clicks import ClickSmoother
from pricing_assets.algorithms.pooling.logit_normal import logistic
from pricing_assets.algorithms.pooling.pool import RatePool
from pricing_assets.conversion.features.codes import Coding, encode
from pricing_assets.conversion.features.tables import (
    LAG_FEATURES,
    POOLED_COLUMNS,
    POOLED_EFFECTS,
    POOLING_DAYS,
)
from pricing_assets.warehouse.draft import Draft
from pricing_assets.warehouse.reader import sql_beside

if TYPE_CHECKING:
    from pricing_assets.conversion.features.steps import FeatureSettings


def build_features(tables: Draft, settings: FeatureSettings) -> None:
    """Write lag_features, pooling_days and pooled_effects."""
    coding = encode(tables)
    replay = _Replay(coding, settings)
    pooled = ", ".join(f"NULL::{column.type} AS {column.name}" for column in POOLED_COLUMNS)
    tables.execute(f"CREATE TEMP TABLE pair_days AS SELECT *, {pooled} FROM outcomes LIMIT 0")

    def describe(day: date, rows: pd.DataFrame) -> dict[str, Any]:
        replay.advance(day)
        rows = rows.assign(**replay.pair_features(day, rows["pair"].to_numpy(np.intp)))
        tables.execute(
            "INSERT INTO pair_days BY NAME SELECT $day AS date, * FROM described",
            day=day,
            described=rows,
        )
        return {"date": day, **replay.market_features()}

    days = []
    for (day,) in tables.rows("SELECT DISTINCT date FROM outcomes ORDER BY date"):
        rows = tables.frame(
            "SELECT pair, n_clickouts, n_bookings FROM outcomes WHERE date = $day ORDER BY pair",
            day=day,
        )
        days.append(describe(day, rows))
        replay.observe(day, rows[rows["n_clickouts"] > 0])
    tomorrow = day + timedelta(1)
    every_pair = pd.DataFrame({"pair": np.arange(len(coding.hierarchy.hotel_of_pair))})
    days.append(describe(tomorrow, every_pair))

    tables.execute("DROP TABLE outcomes")
    tables.write(POOLING_DAYS, pd.DataFrame(days))
    tables.write(POOLED_EFFECTS, replay.effects())
    tables.write(LAG_FEATURES, sql_beside(__file__, "lag_features"))


class _Replay:
    """The models that learn day by day, and their beliefs under the tables' column names."""

    def __init__(self, coding: Coding, settings: FeatureSettings) -> None:
        self._coding = coding
        hierarchy, half_lives = coding.hierarchy, settings.half_lives_days
        self._pool = RatePool(hierarchy, half_lives, settings.rate_drifts, settings.prior_effect_sd)
        self._clicks = ClickSmoother(len(hierarchy.hotel_of_pair), half_lives)
        self._n_bookings = self._n_clickouts = 0.0

    def advance(self, day: date) -> None:
        self._pool.advance(day.toordinal(), *self._clicks.forecast_total(day.toordinal()))

    def observe(self, day: date, rows: pd.DataFrame) -> None:
        if rows.empty:
            return
        pairs = rows["pair"].to_numpy(np.intp)
        booked, clicks = rows["n_bookings"].to_numpy(float), rows["n_clickouts"].to_numpy(float)
        self._pool.observe(pairs, booked, clicks)
        self._clicks.observe(day.toordinal(), pairs, clicks)
        self._n_bookings += booked.sum()
        self._n_clickouts += clicks.sum()

    def pair_features(self, day: date, pairs: Integers) -> dict[str, Floats]:
        if self._pool.is_empty:
            return {}
        rate, sd = self._pool.forecast(pairs)
        expected, if_any = self._clicks.forecast(day.toordinal(), pairs)
        hotel = self._coding.hierarchy.hotel_of_pair[pairs]
        advertiser = self._coding.hierarchy.advertiser_of_pair[pairs]
        hotel_rates, advertiser_rates, city_rates = self._group_rates()
        return {
            "pooled_c2b_pct": 100 * rate,
            "pooled_log_odds_sd": sd,
            "hotel_c2b_pct": hotel_rates[hotel],
            "advertiser_c2b_pct": advertiser_rates[advertiser],
            "city_c2b_pct": city_rates[hotel],
            "expected_clickouts": expected,
            "clickouts_if_any": if_any,
        }

    def market_features(self) -> dict[str, float]:
        if self._pool.is_empty:
            return {}
        variances = self._pool.model.variances
        expected, if_any = self._clicks.forecast_new_pair()
        return {
            "market_c2b_pct": 100 * (self._n_bookings + 0.5) / (self._n_clickouts + 1),
            "daily_retention": min(self._pool.counts.daily_retention, 1),
            **{
                f"{name}_sd": variance**0.5
                for name, variance in variances.items()
                if name != "attribute"
            },
            "day_sd": self._pool.noise.sd,
            "market_sd": self._pool.market_sd,
            "click_dispersion": self._clicks.dispersion,
            "new_pair_clickouts": expected,
            "new_pair_clickouts_if_any": if_any,
        }

    def effects(self) -> pd.DataFrame:
        model = self._pool.model
        hotel_rates, advertiser_rates, city_rates = self._group_rates()
        hotels = {
            "kind": "hotel",
            "id": self._coding.hotel_ids,
            "log_odds": model.hotels.mean,
            "variance": model.hotels.variance,
            "c2b_pct": hotel_rates,
            "city_c2b_pct": city_rates,
        }
        advertisers = {
            "kind": "advertiser",
            "id": self._coding.advertiser_ids,
            "log_odds": model.advertisers.mean,
            "variance": model.advertisers.variance,
            "c2b_pct": advertiser_rates,
        }
        return pd.concat([pd.DataFrame(hotels), pd.DataFrame(advertisers)], ignore_index=True)

    def _group_rates(self) -> tuple[Floats, Floats, Floats]:
        """Percent rates by hotel, by advertiser, and of each hotel's city."""
        model = self._pool.model
        city_effect = model.city_effects[self._coding.hierarchy.city_of_hotel]
        return (
            100 * logistic(model.hotels.mean),
            100 * logistic(model.intercept + model.advertisers.mean),
            100 * logistic(model.intercept + city_effect),
        )
