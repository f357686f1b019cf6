"""Nights and revenue for any place, from a city's stored tables."""

import pandas as pd

from pricing_assets.warehouse.reader import Reader


def quote_revenue(tables: Reader, places: pd.DataFrame) -> pd.DataFrame:
    """expected_nights, typical_revenue, revenue_low and revenue_high, indexed as `places`.

    `places` has the columns of modelled_listings, and recommended_price.
    """
    [(nights, (low, typical, high))] = tables.rows(
        "SELECT avg(nights_l365d), quantile_cont(nights_l365d, [0.1, 0.5, 0.9]) "
        "FROM listing_revenue WHERE nights_l365d > 0 HAVING count(*) > 0"
    ) or [(float("nan"), [float("nan")] * 3)]
    price = places["recommended_price"]
    return pd.DataFrame(
        {
            "expected_nights": nights,
            "typical_revenue": typical * price,
            "revenue_low": low * price,
            "revenue_high": high * price,
        }
    )
