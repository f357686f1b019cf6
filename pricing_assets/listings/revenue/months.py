"""A quote's year, month by month."""

import numpy as np
import pandas as pd

from pricing_assets.listings.lets import is_monthly
from pricing_assets.listings.revenue.season import Season
from pricing_assets.warehouse.reader import Reader

MONTHLY = ["month", "expected_nights", "occupancy_pct", "adr", "expected_revenue"]


def quote_months(tables: Reader, season: Season, places: pd.DataFrame) -> pd.DataFrame:
    """MONTHLY for the twelve months of each place, under its index.

    `places` have their let type's columns, and those of `quote_revenue`.
    """
    months = season.months
    nights, levels = season.by_month(places["expected_nights"].to_numpy(float), is_monthly(places))
    adr = levels * places[["nightly_rate"]].to_numpy(float)
    columns = {
        "month": np.tile(months, len(places)),
        "expected_nights": nights.ravel(),
        "occupancy_pct": (100 * nights / months.days_in_month.to_numpy()).ravel(),
        "adr": adr.ravel(),
        "expected_revenue": (nights * adr).ravel(),
    }
    return pd.DataFrame(columns, places.index.repeat(len(months)))
