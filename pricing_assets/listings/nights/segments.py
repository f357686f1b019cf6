"""The segments that a listing belongs to: one for each trait, or none where that is unknown."""

import numpy as np
import pandas as pd

from pricing_assets.listings.attributes.lets import MONTHLY_NIGHTS, shortest_stay

COLUMNS = (
    "room_type",
    "minimum_nights",
    "minimum_nights_avg_ntm",
    "accommodates",
    "bedrooms",
    "calculated_host_listings_count",
    "neighbourhood",
)
MONTHLY = "monthly"

# Each band by its least value.
_STAYS = {"1 night": 0, "2 to 3 nights": 2, "4 nights or more": 4, MONTHLY: MONTHLY_NIGHTS}
_SIZES = {"1 to 2 guests": 0, "3 to 4 guests": 3, "5 to 6 guests": 5, "7 or more guests": 7}
_PORTFOLIOS = {"1 listing": 0, "2 to 4 listings": 2, "5 to 19 listings": 5, "20 or more": 20}


def segments_of(listings: pd.DataFrame) -> pd.DataFrame:
    """A column for each of TRAITS, from the listings' COLUMNS."""
    guests = listings["accommodates"].fillna(2 * listings["bedrooms"])
    return pd.DataFrame(
        {
            "room_type": listings["room_type"],
            "stay": _band(shortest_stay(listings), _STAYS),
            "size": _band(guests, _SIZES),
            "portfolio": _band(listings["calculated_host_listings_count"], _PORTFOLIOS),
            "neighbourhood": listings["neighbourhood"],
        }
    ).astype("str")


def _band(values: pd.Series, bands: dict[str, int]) -> pd.Series:
    return pd.cut(values.astype(float), [*bands.values(), np.inf], right=False, labels=list(bands))
