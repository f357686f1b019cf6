"""The part of a city that the bins apply to."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pricing_assets.algorithms.geostat.neighbours import nearest
from pricing_assets.algorithms.geostat.projection import Projection
from pricing_assets.algorithms.geostat.tree import build_tree
from pricing_assets.errors import UserError
from pricing_assets.listings.outliers.tables import CLEANED_LISTINGS
from pricing_assets.warehouse.reader import Reader

LEVELS = ("neighbourhood_group", "neighbourhood")
WHEREABOUTS = ("listing_id", "latitude", "longitude", *LEVELS)


@dataclass(frozen=True)
class Area:
    name: str
    level: str
    """The column that has the name: one of LEVELS."""

    def contains(self, places: pd.DataFrame) -> NDArray[np.bool_]:
        return (_plain(places[self.level]) == self.name.strip().casefold()).to_numpy(dtype=bool)


def find_area(name: str, listings: pd.DataFrame) -> Area:
    """The area of that name, in any letter case. A group wins over a neighbourhood."""
    for level in LEVELS:
        matches = listings[level][Area(name, level).contains(listings)]
        if len(matches):
            return Area(matches.iloc[0], level)
    known = [
        f"Its {level.replace('_', ' ')}s are: {', '.join(names)}."
        for level in LEVELS
        if (names := sorted(listings[level].dropna().unique()))
    ]
    advice = " ".join(known) or "Its listings name no areas, so remove the setting."
    raise UserError(f"bin_area = {name!r} matches no priced listing of this city. {advice}")


def _plain(names: pd.Series) -> pd.Series:
    return names.astype("str").str.strip().str.casefold()


def _with_areas(places: pd.DataFrame, known: pd.DataFrame) -> pd.DataFrame:
    """Give a place that names no group or neighbourhood that of the nearest listing that does."""
    for level in LEVELS:
        named, is_unnamed = known[known[level].notna()], places[level].isna().to_numpy()
        if is_unnamed.any() and len(named):
            projection = Projection.around(named["latitude"], named["longitude"])
            points, targets = (
                projection.to_metres(rows["latitude"], rows["longitude"])
                for rows in (named, places[is_unnamed])
            )
            names = places[level].to_numpy(dtype=object, copy=True)
            names[is_unnamed] = named[level].iloc[nearest(build_tree(points), targets, 1)[1][:, 0]]
            places = places.assign(**{level: names})
    return places


def in_area(area: Area | None, places: pd.DataFrame, tables: Reader) -> pd.DataFrame:
    """The places inside an area, or all if there is none, with their own areas filled in."""
    if places[list(LEVELS)].isna().to_numpy().any():
        places = _with_areas(places, tables.read(CLEANED_LISTINGS, WHEREABOUTS))
    return places[area.contains(places)] if area else places
