"""Listings as points in a space where the distance says how unlike they are."""

import numpy as np
import pandas as pd

from pricing_assets.algorithms.arrays import Floats
from pricing_assets.algorithms.geostat.projection import Projection
from pricing_assets.listings.comparables.settings import ComparableSettings
from pricing_assets.listings.sizes import LONG_LET_NIGHTS

TRAITS = ("bedrooms", "accommodates", "minimum_nights")
_MOST_ROOM_TYPES = 8  # each takes an axis; rarer ones share the origin
_LARGEST = 50  # more bedrooms or guests than this is a typing error


def points_in_likeness(
    places: pd.DataFrame, pool: pd.DataFrame, settings: ComparableSettings
) -> Floats:
    """Metres east and north, then axes for size, length of let and room type.

    A trait that a place does not state is taken to be the pool's usual one for its room type.
    """
    usual = pool.groupby("room_type")[list(TRAITS)].median()
    traits = places[list(TRAITS)].astype(float)
    traits = traits.fillna(usual.reindex(places["room_type"]).set_axis(places.index))
    traits = traits.fillna(pool[list(TRAITS)].median())
    traits.loc[:, pool[list(TRAITS)].isna().all()] = 0  # nothing to compare with
    room_types = pool["room_type"].value_counts().index[:_MOST_ROOM_TYPES]
    projection = Projection.around(pool["latitude"], pool["longitude"])
    return np.column_stack(
        [
            projection.to_metres(places["latitude"], places["longitude"]),
            settings.comparables_size_m * traits["bedrooms"].clip(0, _LARGEST),
            settings.comparables_size_m * np.log2(traits["accommodates"].clip(1, _LARGEST)),
            settings.comparables_let_length_m * (traits["minimum_nights"] >= LONG_LET_NIGHTS),
            # Two room types differ on two axes.
            *(
                settings.comparables_room_type_m / np.sqrt(2) * (places["room_type"] == name)
                for name in room_types
            ),
        ]
    )
