"""What the forest looks at. A listing's own price is not among it."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from pricing_assets.algorithms.arrays import Floats
from pricing_assets.listings.attributes.sizes import SIZES, with_sizes

Features = Mapping[str, list[str] | None]
"""The names in column order, each with its categories in order if it holds text."""

N_FAVOURED = 1
"""Every split may use the first feature. Drawn like the rest, it would be lost among them."""
_NUMBERS = (
    "recommended_price",
    "price_range_ratio",
    "latitude",
    "longitude",
    *SIZES,
    "minimum_nights",
    "number_of_reviews",
    "reviews_per_month",
    "calculated_host_listings_count",
    "availability_365",
)
_TEXTS = ("room_type", "neighbourhood")
IN_WORDS = {
    "recommended_price": "Recommended price",
    "price_range_ratio": "Width of the price range",
    "accommodates": "Guests",
    "minimum_nights": "Minimum stay",
    "calculated_host_listings_count": "Host's number of listings",
    "availability_365": "Free nights in the coming year",
}
"""The features whose names do not read well with only their underscores taken out."""


def describe(listings: pd.DataFrame) -> pd.DataFrame:
    """Add the features that listings with their price estimates do not have as columns."""
    ratio = listings["price_high"] / listings["price_low"].replace(0, np.nan)
    return with_sizes(listings).assign(price_range_ratio=ratio)


def choose_features(described: pd.DataFrame) -> Features:
    """Those that the file has. Categories are ordered by their median estimated price."""
    numbers = {name: None for name in _NUMBERS if described[name].notna().any()}
    medians = {name: described.groupby(name)["recommended_price"].median() for name in _TEXTS}
    texts = {
        name: list(median.sort_values(kind="stable").index)
        for name, median in medians.items()
        if len(median) > 1
    }
    return {**numbers, **texts}


def feature_matrix(described: pd.DataFrame, features: Features) -> Floats:
    """An unseen category counts as missing."""
    columns = described[list(features)]
    for name, categories in features.items():
        if categories is not None:
            ranks = pd.Index(categories).get_indexer(pd.Index(described[name]))
            columns[name] = np.where(ranks >= 0, ranks, np.nan)
    return columns.to_numpy(dtype=np.float64, na_value=np.nan)
