"""Looking up a day's features."""

from __future__ import annotations

from datetime import date
from typing import TYPE_CHECKING

from pricing_assets.warehouse.reader import Reader

if TYPE_CHECKING:
    import pandas as pd


def forecast_day(tables: Reader) -> date:
    """The day after the last one that the features were built from."""
    day: date = tables.value("SELECT max(date) FROM pooling_days")
    return day


def features_on(tables: Reader, day: date) -> pd.DataFrame:
    """A day's rows of lag_features, ready for the hurdle."""
    return tables.frame(
        """
        SELECT lag_features.*, click_dispersion
        FROM lag_features JOIN pooling_days USING (date)
        WHERE date = $day
        ORDER BY hotel_id, advertiser_id
        """,
        day=day,
    )
