"""Priced listings as the spatial methods see them: metres, hosts, and prices net of room type."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from pricing_assets.algorithms.arrays import Floats
from pricing_assets.algorithms.geostat.projection import Projection
from pricing_assets.listings.attributes.hosts import host_folds, host_numbers

COLUMNS = ("listing_id", "host_id", "latitude", "longitude", "room_type", "price")

_HELD_OUT_ONE_IN = 5
_AREA_M = 1000
_AREA_PRIOR_LISTINGS = 1
_ROUNDS = 10


def locate(listings: pd.DataFrame) -> tuple[pd.DataFrame, Projection]:
    """Add `x` and `y` in metres, `log_price`, a number for each `host`, and `is_held_out`."""
    projection = Projection.around(listings["latitude"], listings["longitude"])
    x, y = projection.to_metres(listings["latitude"], listings["longitude"]).T
    return with_hosts(listings).assign(x=x, y=y, log_price=np.log(listings["price"])), projection


def with_hosts(listings: pd.DataFrame) -> pd.DataFrame:
    """Add a number for each `host`, and whether it `is_held_out`."""
    is_held_out = host_folds(listings, _HELD_OUT_ONE_IN) == 0
    return listings.assign(host=host_numbers(listings), is_held_out=is_held_out)


def points_of(listings: pd.DataFrame) -> Floats:
    return listings[["x", "y"]].to_numpy(dtype=np.float64)


@dataclass(frozen=True)
class RoomLevels:
    """Each room type's mean log price: the effect to remove, and the baseline to beat."""

    by_type: dict[str, float]
    overall: float
    """For a room type that was not seen."""

    @classmethod
    def of(cls, listings: pd.DataFrame) -> Self:
        means = listings.groupby("room_type")["log_price"].mean()
        return cls({str(name): mean for name, mean in means.items()}, listings["log_price"].mean())

    @classmethod
    def net_of_location(cls, listings: pd.DataFrame) -> Self:
        """Levels that do not credit a room type with lying in the dearer parts of town.

        Room types and square-kilometre areas take turns to explain what the other leaves.
        """
        areas = listings.groupby([listings["x"] // _AREA_M, listings["y"] // _AREA_M]).ngroup()
        kinds, _ = pd.factorize(listings["room_type"])
        log_price = net = listings["log_price"].to_numpy()
        for _round in range(_ROUNDS):
            rest = log_price - (np.bincount(kinds, net) / np.bincount(kinds))[kinds]
            area_levels = np.bincount(areas, rest) / (np.bincount(areas) + _AREA_PRIOR_LISTINGS)
            net = log_price - area_levels[areas]
        return cls.of(listings.assign(log_price=net))

    def at(self, listings: pd.DataFrame) -> Floats:
        levels = listings["room_type"].map(self.by_type).astype(float).fillna(self.overall)
        return np.asarray(levels, dtype=np.float64)

    def residuals(self, listings: pd.DataFrame) -> Floats:
        return np.asarray(listings["log_price"] - self.at(listings), dtype=np.float64)
