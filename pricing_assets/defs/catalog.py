"""Where each table and check stands in the UI."""

import re

from pricing_assets.pipeline.checks import KEYS_AND_RANGES
from pricing_assets.pipeline.step import Check, Step
from pricing_assets.warehouse.schema import Table

CORE_TABLES = (
    *("raw_listings", "cleaned_listings", "price_bins", "forest_model"),
    *("variogram_fit", "kriging_grid", "lag_features", "hurdle_models", "conversion_forecast"),
)
"""The backbone of the two pipelines, which has the tag and the group `core`."""
_BETWEEN_CORE_TABLES = ("modelled_listings", "sample_variogram")
MAIN_RESULTS = (
    *("price_recommendations", "nightly_prices", "kriging_grid", "listing_revenue"),
    *("market_calendar", "neighbourhood_markets", "unit_months", "booking_outlook"),
    *("conversion_forecast", "bid_plan", "conversion_alerts", "conversion_outlook"),
)
"""Tagged `start_here`, which is the page that `pricing up` points to."""


def stage_of(step: Step, table: Table) -> str:
    """The table's group. Dagster's search reads group names, but not descriptions or tags."""
    if table.name in (*CORE_TABLES, *_BETWEEN_CORE_TABLES):
        return f"core/{slug(table.title)}" if table.title and table.name in MAIN_RESULTS else "core"
    if table.internal:
        return "bookkeeping"
    if step.files:
        return "inputs"
    return f"results/{slug(table.title)}" if table.title else "models"


def slug(title: str) -> str:
    return re.sub(r"[^a-z0-9]+", "_", title.lower().replace("'", "")).strip("_")[:63]


def is_listed(check: Check) -> bool:
    """Every table's keys are checked, and a failure fails the run.

    A pass is recorded only for the tables that people open, as each costs Dagster three events.
    """
    return check.name != KEYS_AND_RANGES or check.table.name in (*CORE_TABLES, *MAIN_RESULTS)
