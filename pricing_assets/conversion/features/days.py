"""Looking up a day's features."""

from __future__ import annotations

from datetime import date
from typing import TYPE_CHECKING, Any

from pricing_assets.conversion.features.tables import LAG_FEATURES
from pricing_assets.warehouse.reader import Reader
from pricing_assets.warehouse.schema import literal

if TYPE_CHECKING:
    import pandas as pd

_NOT_FEATURES = (*LAG_FEATURES.key, "city_id", "break_factor", "signal_features")


def forecast_day(tables: Reader) -> date:
    """The day after the last one that the features were built from."""
    day: date = tables.value("SELECT max(date) FROM pooling_days")
    return day


def feature_names(tables: Reader) -> list[str]:
    """What the stages learn from.

    Hotel, advertiser and city enter through their pooled rates, so no id can be an unseen category.
    """
    signals = tables.value("SELECT map_keys(signal_features) FROM lag_features LIMIT 1") or []
    return [name for name in LAG_FEATURES.names if name not in _NOT_FEATURES] + signals


def with_signals(
    tables: Reader, select: str, features: list[str], **arguments: Any
) -> pd.DataFrame:
    """The rows of a query on lag_features, with a column for each signal among `features`."""
    signals = [name for name in features if name not in LAG_FEATURES.names]
    # Numbered in the query, as SQL takes two names that differ in case for one.
    columns = "".join(f", signal_features[{literal(s)}] AS _{n}" for n, s in enumerate(signals))
    query = f"SELECT * EXCLUDE (signal_features) {columns} FROM ({select})"
    rows = tables.large_frame(query, **arguments)
    return rows.rename(columns={f"_{number}": name for number, name in enumerate(signals)})


def features_on(tables: Reader, day: date, features: list[str]) -> pd.DataFrame:
    """A day's rows of lag_features, ready for the hurdle."""
    select = """
        SELECT lag_features.*, click_dispersion
        FROM lag_features JOIN pooling_days USING (date)
        WHERE date = $day
        ORDER BY hotel_id, advertiser_id
    """
    return with_signals(tables, select, features, day=day)
