"""A small account without noise, whose clicks are proportional to its bids, run day after day."""

import numpy as np
import pandas as pd

from pricing_assets.conversion.features.days import forecast_day
from pricing_assets.conversion.features.tables import LAG_FEATURES, POOLING_DAYS
from pricing_assets.conversion.forecast.tables import CONVERSION_FORECAST
from pricing_assets.conversion.raw.tables import METRIC_DAYS
from pricing_assets.conversion.steps import STEPS
from pricing_assets.pipeline.settings import Settings
from pricing_assets.pipeline.standalone import build
from pricing_assets.pipeline.step import Run, step
from pricing_assets_tests.conversion.markets import SCORING, raw_tables

HOTELS = list("abcdefgh")
WORTH = np.array([0.4, 0.6, 0.8, 1.0, 1.2, 1.6, 2.0, 4.0])
"""Of a click. Each pair gets 400 a day at a bid of 1, and one in twenty books."""


@step(reads=[LAG_FEATURES, POOLING_DAYS], writes=[CONVERSION_FORECAST])
def pooled_forecast(run: Run, settings: Settings) -> None:
    """Stands in for the XGBoost stages, which take long and add nothing here."""
    rows = run.tables.frame("FROM lag_features WHERE date = $day", day=forecast_day(run.tables))
    rate = rows["pooled_c2b_pct"]
    rows = rows.assign(
        forecast_date=rows["date"],
        booking_probability=1,
        predicted_class=1,
        c2b_if_booked_pct=rate,
        c2b_pct=rate,
        c2b_low_pct=0.9 * rate,
        c2b_high_pct=rate,
        max_cpc=None,
        expected_bookings=rows["expected_clickouts"] * rate / 100,
    )
    run.tables.write(CONVERSION_FORECAST, rows[CONVERSION_FORECAST.names])


_STEPS = [
    pooled_forecast if each.name == "conversion_forecast" else each
    for each in STEPS
    if each.name not in (*SCORING, "market_labels", "hurdle_models", "forecast_outcomes")
]


def days_at(bids, first, last=None, price_share=1.0):
    """Metrics for these days of August 2023. A pair without clicks has no row."""
    bids = np.broadcast_to(bids, len(HOTELS))
    clicks = np.round(400 * bids)
    day = pd.DataFrame({"hotel_id": HOTELS}).assign(
        advertiser_id="x",
        bid=bids,
        n_clickouts=clicks,
        n_bookings=clicks / 20,
        cost=clicks * bids * price_share,
        revenue=clicks * WORTH,
    )[clicks > 0]
    days = range(first, (last or first) + 1)
    return pd.concat([day.assign(date=pd.Timestamp(2023, 8, n)) for n in days], ignore_index=True)


def plan(root, *metrics, **settings):
    rows = pd.concat(metrics)
    digests = pd.util.hash_pandas_object(rows, index=False).set_axis(rows["date"])
    days = digests.groupby("date").sum().reset_index(name="digest")
    return build(_STEPS, root, given=raw_tables(rows, None) | {METRIC_DAYS: days}, **settings)
