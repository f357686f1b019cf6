"""The naive price that the recommender has to beat."""

import numpy as np
import pandas as pd

from pricing_assets.algorithms.arrays import Floats, Integers

_LEAST_LISTINGS = 3
_FINER = (["room_type"], ["room_type", "neighbourhood"])


def baseline_prices(listings: pd.DataFrame, folds: Integers) -> Floats:
    """The other folds' median for the neighbourhood and room type, the room type, or the city."""
    listings = listings[["price", "room_type", "neighbourhood"]]
    prices = np.empty(len(listings))
    for fold in np.unique(folds):
        own, others = listings[folds == fold], listings[folds != fold]
        found = pd.Series(others["price"].median(), own.index)
        for keys in _FINER:
            groups = others.groupby(keys)["price"].agg(["median", "count"])
            medians = groups.loc[groups["count"] >= _LEAST_LISTINGS, "median"]
            if len(medians):
                found = own.join(medians, on=keys)["median"].fillna(found)
        prices[folds == fold] = found
    return prices
