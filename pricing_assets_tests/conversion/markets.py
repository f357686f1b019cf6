"""Small markets, and running the conversion steps on them."""

import pandas as pd

from pricing_assets.conversion.features.steps import lag_features
from pricing_assets.conversion.history.steps import conversion_history
from pricing_assets.conversion.lag.steps import booking_lag
from pricing_assets.conversion.raw.tables import METRIC_DAYS, RAW_HOTELS, RAW_METRICS
from pricing_assets.conversion.simulate import Scenario, simulate_market
from pricing_assets.conversion.steps import STEPS
from pricing_assets.pipeline.standalone import build

PAIR = ["hotel_id", "advertiser_id"]
SCORING = ("conversion_profile", "conversion_backtest", "conversion_scores")
PLANNING = ("conversion_outlook", "booking_values", "bid_plan")


def small_market(seed=0, **scenario):
    """Metrics and hotels as the raw tables hold them, and the simulation itself."""
    market = simulate_market(seed, Scenario(**{"n_hotels": 50, "n_days": 8} | scenario))
    metrics = market.metrics.astype(
        {"n_clickouts": int, "n_bookings": int} | dict.fromkeys(PAIR, str)
    )
    metrics.insert(0, "date", pd.to_datetime(metrics.pop("ymd").astype(str)))
    return metrics, market.hotels.astype({"hotel_id": str, "city_id": str}), market


def metrics_of(*rows):
    """Rows of (day of August 2023, hotel, advertiser, clickouts, bookings)."""
    frame = pd.DataFrame(rows, columns=["date", *PAIR, "n_clickouts", "n_bookings"])
    return frame.assign(date=pd.to_datetime([f"2023-08-{day:02}" for day in frame["date"]]))


def raw_tables(metrics, hotels):
    hotels = pd.DataFrame({"hotel_id": pd.Series(dtype=str)}) if hotels is None else hotels
    hashes = pd.util.hash_pandas_object(metrics.astype(str), index=False)
    days = hashes.groupby(metrics["date"].to_numpy()).agg(n_rows="size", digest="sum")
    if "price_gap_pct" in metrics:
        signals = [{"key": ["price_gap_pct"], "value": [gap]} for gap in metrics["price_gap_pct"]]
        metrics = metrics.drop(columns="price_gap_pct").assign(signals=signals)
    return {RAW_METRICS: metrics, METRIC_DAYS: days.reset_index(names="date"), RAW_HOTELS: hotels}


def run(root, metrics, hotels=None, skip=(), **settings):
    """`skip` names steps that the test has no use for."""
    steps = [step for step in STEPS if step.name not in skip]
    return build(steps, root, given=raw_tables(metrics, hotels), **settings)


def features_of(root, metrics, hotels=None):
    steps = (conversion_history, booking_lag, lag_features)
    return build(steps, root, given=raw_tables(metrics, hotels))["lag_features"]


def run_up_to(last_step, root, metrics, hotels=None, **settings):
    """The steps that one needs, which spares fitting the stages where they play no part."""
    steps = [s for s in STEPS[: STEPS.index(last_step) + 1] if s.name != "conversion_profile"]
    return build(steps, root, given=raw_tables(metrics, hotels), **settings)


def tomorrow(result):
    """The forecast day's rows of lag_features, with the bookings that the pooled rate expects."""
    rows = result["lag_features"].query("date == date.max()").set_index(PAIR)
    return rows.assign(bookings=rows["expected_clickouts"] * rows["pooled_c2b_pct"] / 100)
