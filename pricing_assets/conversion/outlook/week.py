"""Carrying tomorrow's forecast through the week."""

from collections.abc import Iterator
from datetime import timedelta

import numpy as np
import pandas as pd

from pricing_assets.algorithms.pooling.logit_normal import MARGIN, rate_range
from pricing_assets.algorithms.pooling.shifts import shifted
from pricing_assets.conversion.features.days import forecast_day
from pricing_assets.conversion.outlook.tables import CONVERSION_OUTLOOK
from pricing_assets.warehouse.reader import Reader, sql_beside

# The stages correct for passing things, such as yesterday's price gap, so their say fades.
_CORRECTION_MEMORY = 0.9


def week_ahead(tables: Reader) -> Iterator[pd.DataFrame]:
    """The rows of conversion_outlook, a day at a time."""
    day = forecast_day(tables)
    first = tables.large_frame(sql_beside(__file__, "first_day"), day=day).assign(horizon_days=1)
    market = tables.rows(
        """
        SELECT horizon_days, click_factor, rate_shift, market_sd ** 2
        FROM market_outlook WHERE date = $day ORDER BY horizon_days
        """,
        day=day,
    )
    pooled = np.clip(first["pooled_c2b_pct"].to_numpy(float) / 100, MARGIN, 1 - MARGIN)
    correction = first["c2b_pct"].to_numpy() / 100 / pooled
    variance = first["pooled_log_odds_sd"].to_numpy(float) ** 2
    yield _with_money(first)
    for horizon, click_factor, shift, market_variance in market[1:]:
        rate = shifted(pooled * correction ** (_CORRECTION_MEMORY ** (horizon - 1)), shift)
        added = (horizon - 1) * first["daily_variance"].to_numpy(float)
        low, high = rate_range(
            rate, np.sqrt(variance + added + max(market_variance - market[0][3], 0))
        )
        clicks = first["expected_clickouts"] * click_factor
        yield _with_money(
            first.assign(
                forecast_date=pd.Timestamp(day + timedelta(horizon - 1)),
                horizon_days=horizon,
                c2b_pct=100 * rate,
                c2b_low_pct=100 * low,
                c2b_high_pct=100 * high,
                expected_clickouts=clicks,
                expected_bookings=clicks * rate,
            )
        )


def _with_money(day: pd.DataFrame) -> pd.DataFrame:
    return day.assign(
        expected_cost=day["expected_clickouts"] * day["cpc"],
        expected_revenue=day["expected_bookings"] * day["booking_value"],
    )[CONVERSION_OUTLOOK.names]
