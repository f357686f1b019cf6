"""Small markets, and running the conversion steps on them."""

import pandas as pd

from pricing_assets.conversion.features.steps import lag_features
from pricing_assets.conversion.history.steps import conversion_history
from pricing_assets.conversion.raw.tables import RAW_HOTELS, RAW_METRICS
from pricing_assets.conversion.simulate import Design, simulate_market
from pricing_assets.conversion.steps import STEPS
from pricing_assets_tests.support import build

PAIR = ["hotel_id", "advertiser_id"]
# A small search keeps the tests quick.
QUICK = {
    "hurdle_trees": [3, 8],
    "hurdle_learning_rates": [0.15],
    "hurdle_depths": [2],
    "hurdle_penalty": 20,
}


def small_market(seed=0, **design):
    """Metrics and hotels as the raw tables hold them, and the simulation itself."""
    market = simulate_market(seed, Design(**{"n_hotels": 50, "n_days": 8} | design))
    metrics = market.metrics.astype(int).astype(dict.fromkeys(PAIR, str))
    metrics.insert(0, "date", pd.to_datetime(metrics.pop("ymd").astype(str)))
    return metrics, market.hotels.astype({"hotel_id": str, "city_id": str}), market


def metrics_of(*rows):
    """Rows of (day of August 2023, hotel, advertiser, clickouts, bookings)."""
    frame = pd.DataFrame(rows, columns=["date", *PAIR, "n_clickouts", "n_bookings"])
    return frame.assign(date=pd.to_datetime([f"2023-08-{day:02}" for day in frame["date"]]))


def raw_tables(metrics, hotels):
    hotels = pd.DataFrame({"hotel_id": pd.Series(dtype=str)}) if hotels is None else hotels
    return {RAW_METRICS: metrics, RAW_HOTELS: hotels}


def run(root, metrics, hotels=None, **settings):
    return build(STEPS, root, given=raw_tables(metrics, hotels), **QUICK | settings)


def features_of(root, metrics, hotels=None):
    steps = (conversion_history, lag_features)
    return build(steps, root, given=raw_tables(metrics, hotels))["lag_features"]
