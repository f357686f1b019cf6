"""A quote's year, month by month."""

import numpy as np
import pandas as pd

from pricing_assets.listings.attributes.lets import is_monthly
from pricing_assets.listings.revenue.season import Season
from pricing_assets.warehouse.reader import Reader, sql_beside

MONTHLY = ["month", "expected_nights", "occupancy_pct", "adr", "expected_revenue"]


def quote_months(tables: Reader, season: Season, places: pd.DataFrame) -> pd.DataFrame:
    """MONTHLY for the twelve months of each place, under its index.

    `places` have their let type's columns, and those of `quote_revenue`. A listing with
    reservations follows its own outlook, and any other place the city's season.
    """
    months = season.months
    nights, levels = season.by_month(places["expected_nights"].to_numpy(float), is_monthly(places))
    for row in np.flatnonzero(places["nights_basis"] == "reservations"):
        own = tables.frame(sql_beside(__file__, "booked_months"), id=places["listing_id"].iloc[row])
        own = own.set_index("month_of_year").reindex(months.month)
        shares = (own / own.sum()).fillna(0)
        nights[row] = shares["nights"] * nights[row].sum()
        if own["rent"].sum() > 0:
            levels[row] = (shares["rent"] / shares["nights"]).where(own["nights"] > 0, levels[row])
    # Stored figures are rounded, and the months are to add up to the stored year.
    rate = places["expected_revenue"] / places["expected_nights"].where(lambda n: n > 0)
    adr = levels * rate.fillna(places["nightly_rate"]).to_numpy(float)[:, None]
    columns = {
        "month": np.tile(months, len(places)),
        "expected_nights": nights.ravel(),
        "occupancy_pct": (100 * nights / months.days_in_month.to_numpy()).ravel(),
        "adr": adr.ravel(),
        "expected_revenue": (nights * adr).ravel(),
    }
    return pd.DataFrame(columns, places.index.repeat(len(months)))
