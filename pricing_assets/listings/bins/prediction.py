"""From the forest's probabilities to predicted bins, for listings and for new places."""

import numpy as np
import pandas as pd

from pricing_assets.algorithms.arrays import Singles
from pricing_assets.algorithms.forest.predicting import probabilities
from pricing_assets.listings.bins.area import in_area
from pricing_assets.listings.bins.choice import choose_bins
from pricing_assets.listings.bins.features import describe, feature_matrix
from pricing_assets.listings.bins.ranges import Bins
from pricing_assets.listings.bins.storage import stored_forest
from pricing_assets.warehouse.reader import Reader

ESTIMATE = ("recommended_price", "price_low", "price_high")
_COLUMNS = ("price_bin", "bin_low", "bin_high", "bin_probability")


def predict_bins(tables: Reader, places: pd.DataFrame) -> pd.DataFrame:
    """price_bin, bin_low, bin_high and bin_probability for new places, with their index.

    `places` has the columns of modelled_listings and those of ESTIMATE. All four are null for a
    place outside the bins' area or without a location or estimate, and if the city has no forest.
    """
    credit = tables.value("SELECT adjacent_credit FROM forest_tuning WHERE is_selected")
    predicted = pd.DataFrame(columns=list(_COLUMNS), dtype=float)
    if credit is not None:
        bins = Bins.stored(tables)
        usable = places.reset_index(drop=True).dropna(subset=["latitude", "longitude", *ESTIMATE])
        inside = in_area(bins.area, usable, tables)
        features = dict(tables.rows("SELECT feature, categories FROM forest_features"))
        forest = stored_forest(tables, list(features))
        shares = probabilities(forest, feature_matrix(describe(inside), features))
        predicted = chosen_bins(shares, bins, credit).set_axis(inside.index)
    predicted = predicted.reindex(range(len(places))).set_axis(places.index)
    return predicted.astype({"price_bin": "Int64"})


def chosen_bins(shares: Singles, bins: Bins, adjacent_credit: float) -> pd.DataFrame:
    chosen = choose_bins(shares, adjacent_credit)
    probability = shares[np.arange(len(chosen)), chosen].clip(max=1)
    return pd.DataFrame({**bins.columns(chosen), "bin_probability": probability})
