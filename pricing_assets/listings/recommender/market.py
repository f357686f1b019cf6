"""Where the city's listings are, and what they say about a place among them."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from pricing_assets.algorithms.arrays import Floats, Integers
from pricing_assets.algorithms.geostat.kriging import krige
from pricing_assets.algorithms.geostat.model import Variogram
from pricing_assets.algorithms.geostat.neighbours import nearest
from pricing_assets.algorithms.geostat.projection import Projection
from pricing_assets.algorithms.geostat.tree import Tree, build_tree
from pricing_assets.listings.hosts import host_keys

AREAS = ["neighbourhood", "neighbourhood_group"]
SURROUNDINGS = (
    "east",
    "north",
    "east_plus_north",
    "east_less_north",
    "from_centre",
    "near_spacing",
    "wide_spacing",
    "entire_homes_nearby",
)
NO_HOST = -1

_NEAR, _WIDE = 5, 60  # the neighbours whose distances are the two spacings
_SITE_M = 150  # Airbnb moves a location by up to this
_BUILDING = Variogram("exponential", nugget=0.8, partial_sill=0.2, range_m=100)
_DISTRICT_SILL, _DISTRICT_SPACINGS = 0.15, 3


@dataclass(frozen=True)
class Market:
    listings: pd.DataFrame
    """Every modelled listing's latitude, longitude, AREAS, host_key and is_entire_home."""

    @classmethod
    def of(cls, listings: pd.DataFrame) -> Self:
        return cls(
            listings[["latitude", "longitude", *AREAS]].assign(
                host_key=host_keys(listings),
                is_entire_home=listings["room_type"] == "Entire home/apt",
            )
        )

    def hosts_of(self, places: pd.DataFrame) -> Integers:
        """Each place's host as a number from 0, or NO_HOST if the city has not seen it."""
        return self._hosts.get_indexer(pd.Index(host_keys(places))).astype(np.int64)

    def surroundings(self, places: pd.DataFrame, hosts: Integers) -> pd.DataFrame:
        """SURROUNDINGS, and AREAS with a missing or unknown one taken from the nearest listing.

        A host's own listings are passed over, so a listed place looks just as a new one would.
        """
        points = self._projection.to_metres(places["latitude"], places["longitude"])
        distances, rows = nearest(self._tree, points, _WIDE, hosts)
        # Where neighbours run out, the furthest stands for the rest.
        distances = np.maximum.accumulate(np.where(rows < 0, 0, distances), axis=1)
        is_entire = np.append(self.listings["is_entire_home"], False)
        east, north = points.T
        values = (
            *(east, north, east + north, east - north, np.hypot(east, north)),
            *(distances[:, _NEAR - 1], distances[:, -1], is_entire[rows].mean(axis=1)),
        )
        found = pd.DataFrame(dict(zip(SURROUNDINGS, values, strict=True)), places.index)
        for name in AREAS:
            known, given = self.listings[name].astype("str"), places[name].astype("str")
            closest = pd.Series(known.array.take(rows[:, 0], allow_fill=True), places.index)
            found[name] = given.where(given.isin(known.dropna().unique()), closest)
        return found

    @cached_property
    def _hosts(self) -> pd.Index:
        hosts: pd.Index = pd.Index(np.unique(self.listings["host_key"]))
        return hosts

    @cached_property
    def _projection(self) -> Projection:
        return Projection.around(self.listings["latitude"], self.listings["longitude"])

    @cached_property
    def _tree(self) -> Tree:
        points = self._projection.to_metres(self.listings["latitude"], self.listings["longitude"])
        return build_tree(points, self._hosts.get_indexer(pd.Index(self.listings["host_key"])))


class Sites(NamedTuple):
    """One fold's prices on the map. A host's listings in one spot count as one."""

    points: Floats
    hosts: Integers
    errors: Floats
    """The log price less the ridge's held-out estimate."""
    levels: Floats
    """The log price less all that the ridge explains by anything but location."""
    district_m: Floats

    @classmethod
    def of(cls, facts: pd.DataFrame, hosts: Integers, errors: Floats, levels: Floats) -> Self:
        table = facts[["east", "north"]].assign(errors=errors, levels=levels)
        cells = [hosts, facts["east"] // _SITE_M, facts["north"] // _SITE_M]
        sites = table.groupby(cells).mean()
        return cls(
            points=sites[["east", "north"]].to_numpy(),
            hosts=sites.index.get_level_values(0).to_numpy(),
            errors=sites["errors"].to_numpy(),
            levels=sites["levels"].to_numpy(),
            district_m=np.array(max(_DISTRICT_SPACINGS * facts["wide_spacing"].median(), _SITE_M)),
        )

    def kriged(self, facts: pd.DataFrame, hosts: Integers, neighbours: int) -> Floats:
        """Two columns: the error that the building or block shares, and the district's level."""
        points = facts[["east", "north"]].to_numpy()
        district = Variogram(
            "exponential", 1 - _DISTRICT_SILL, _DISTRICT_SILL, float(self.district_m)
        )
        fields = ((self.errors, _BUILDING, neighbours // 2), (self.levels, district, neighbours))
        return np.column_stack(
            [
                krige(
                    self.points, values, points, variogram, count,
                    mean=0, groups=self.hosts, target_groups=hosts,
                ).prediction
                for values, variogram, count in fields
            ]
        )  # fmt: skip
