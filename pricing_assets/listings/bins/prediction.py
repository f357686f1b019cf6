"""From the forest's probabilities to predicted bins, for listings and for new places."""

from itertools import pairwise

import numpy as np
import pandas as pd

from pricing_assets.algorithms.arrays import Singles
from pricing_assets.algorithms.forest.predicting import probabilities
from pricing_assets.listings.bins.area import in_area
from pricing_assets.listings.bins.choice import choose_bins
from pricing_assets.listings.bins.edges import OUTSIDE, bin_of
from pricing_assets.listings.bins.features import describe, feature_matrix
from pricing_assets.listings.bins.ranges import Bins
from pricing_assets.listings.bins.storage import stored_forest
from pricing_assets.warehouse.reader import Reader

ESTIMATE = ("recommended_price", "price_low", "price_high")
_COLUMNS = ("price_bin", "bin_low", "bin_high", "bin_probability", "probabilities")


def predict_bins(tables: Reader, places: pd.DataFrame) -> pd.DataFrame:
    """The columns of bin_predictions but listing_id, for new places and with their index.

    `places` has the columns of modelled_listings, with areas, and ESTIMATE. All are null for a
    place outside the bins' area or without a location or estimate, and if the city has no forest.
    """
    credit = tables.value("SELECT adjacent_credit FROM forest_tuning WHERE is_selected")
    predicted = pd.DataFrame(columns=list(_COLUMNS), dtype=float)
    if credit is not None:
        bins = Bins.stored(tables)
        usable = places.reset_index(drop=True).dropna(subset=["latitude", "longitude", *ESTIMATE])
        inside = in_area(bins.area, usable)
        features = dict(tables.rows("SELECT feature, categories FROM forest_features"))
        forest = stored_forest(tables, list(features))
        shares = probabilities(forest, feature_matrix(describe(inside), features))
        predicted = chosen_bins(shares, bins, credit).set_axis(inside.index)
        predicted["probabilities"] = list(shares)
    predicted = predicted.reindex(range(len(places))).set_axis(places.index)
    return predicted.astype({"price_bin": "Int64"})


def chosen_bins(shares: Singles, bins: Bins, adjacent_credit: float) -> pd.DataFrame:
    chosen = choose_bins(shares, adjacent_credit)
    probability = shares[np.arange(len(chosen)), chosen].clip(max=1)
    return pd.DataFrame({**bins.columns(chosen), "bin_probability": probability})


def nearby_chances(tables: Reader, chances: pd.Series, prices: pd.Series) -> pd.Series:
    """For each price, its bin and the two beside it, as "100 to 150: 31%; 150 to 200: 42%"."""
    has_bins = chances.notna()
    if not has_bins.any():
        return pd.Series(None, prices.index, dtype="str")
    bins = Bins.stored(tables)
    names = [f"{low:,.10g} to {high:,.10g}" for low, high in pairwise(bins.edges)]
    numbers = bin_of(prices[has_bins], bins.edges)
    texts = [
        # Beyond the edges the forest's chances rest on a price that the place would not ask.
        None
        if own == OUTSIDE
        else "; ".join(
            f"{names[k]}: {shares[k]:.0%}" for k in range(max(own - 1, 0), min(own + 2, len(bins)))
        )
        for own, shares in zip(numbers, chances[has_bins], strict=True)
    ]
    return pd.Series(texts, prices.index[has_bins], dtype="str").reindex(prices.index)
