"""Where the city's listings are, and which of them lie around a place."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pricing_assets.algorithms import cores
from pricing_assets.algorithms.arrays import Floats, Integers, Singles
from pricing_assets.listings.attributes.hosts import host_keys
from pricing_assets.listings.geography.nearby import neighbour_search, on_the_globe

CELLS = {f"cell_{size}": size for size in (250, 500, 1000, 2000, 4000, 16000)}
"""Labels for a place's cell in grids of these widths, in metres."""
DISTANCES = ("from_centre", "spacing")

_SITE_M = 150  # Airbnb moves a location by up to this
_SPARE_SITES = 4  # searched for besides, as the place's own host may have some of the nearest
_BLOCK_M = 100
_DISTRICT_DECAY = 3  # a neighbour's weight falls by e to this power out to the furthest one
_SHRINKAGE = 3  # a local mean is taken as if this many more neighbours were all average


class Neighbours(NamedTuple):
    """Each place's nearest sites of other hosts, nearest first."""

    sites: NDArray[np.int32]
    distances: Singles
    """Infinite where the other hosts' sites run out."""

    def take(self, rows: Integers | slice) -> Self:
        return type(self)(self.sites[rows], self.distances[rows])

    def spacing(self, rank: int | None = None) -> Floats:
        """Metres to the furthest neighbour, or to the one of this rank."""
        distances = np.nan_to_num(self.distances[:, :rank], posinf=0)
        return np.asarray(distances.max(axis=1), float)

    def local_levels(self, site_levels: Singles, folds: Integers) -> Floats:
        """The block's and the district's mean, in each of a place's `folds`: (places, folds, 2).

        `site_levels` is (2, all folds, sites), and NaN where a fold has no price.
        """
        district_m = (self.spacing()[:, None] + _SITE_M).astype(np.float32) / _DISTRICT_DECAY
        levels = np.empty((*folds.shape, 2))
        for which, scale in enumerate([np.full_like(district_m, _BLOCK_M), district_m]):
            nearness = np.exp(-self.distances / scale)
            for column, own in enumerate(folds.T):
                found = site_levels[which].take(own[:, None] * site_levels.shape[2] + self.sites)
                weights = np.where(np.isnan(found), 0, nearness)
                total = np.nansum(weights * found, axis=1, dtype=float)
                levels[:, column, which] = total / (weights.sum(axis=1, dtype=float) + _SHRINKAGE)
        return levels


@dataclass(frozen=True)
class Sites:
    """A site is one host's listings in one spot, so that a block of like flats counts once."""

    axes: Floats
    """East and north at the city's centre, as directions in space: the plane of `points`."""
    points: Floats
    host_keys: np.ndarray

    @classmethod
    def of(cls, listings: pd.DataFrame) -> tuple[Self, Integers]:
        """With the site of each listing."""
        in_space = on_the_globe(listings)
        up = np.median(in_space, axis=0)
        east = np.cross([0, 0, 1], up)
        axes = np.array([axis / np.linalg.norm(axis) for axis in (east, np.cross(up, east))])
        points = _in_plane(in_space, axes)
        groups = pd.DataFrame(points).groupby([host_keys(listings), *(points.T // _SITE_M)])
        means = groups.mean()
        sites = cls(axes, means.to_numpy(), means.index.get_level_values(0).to_numpy())
        return sites, np.asarray(groups.ngroup(), np.int64)

    def has_host(self, places: pd.DataFrame) -> np.ndarray:
        return pd.Series(host_keys(places)).isin(self.host_keys).to_numpy()

    def around(self, places: pd.DataFrame, count: int) -> tuple[pd.DataFrame, Neighbours]:
        """CELLS and DISTANCES, and the neighbours. A listed place looks as a new one would."""
        points = _in_plane(on_the_globe(places), self.axes)
        keys, search = host_keys(places), neighbour_search(self.points, len(points))

        def nearest(rows: slice) -> Neighbours:
            own = points[rows]
            sites = search(own, min(count + _SPARE_SITES, len(self.points)))
            east, north = (self.points[:, axis][sites] - own[:, [axis]] for axis in (0, 1))
            distances = np.sqrt(east**2 + north**2).astype(np.float32)
            distances[self.host_keys[sites] == keys[rows, None]] = np.inf
            order = np.argsort(np.isinf(distances), axis=1, kind="stable")[:, :count]
            kept = np.take_along_axis(sites, order, 1).astype(np.int32)
            return Neighbours(kept, np.take_along_axis(distances, order, 1))

        parts = cores.in_blocks(nearest, len(points))
        neighbours = Neighbours(*map(np.concatenate, zip(*parts, strict=True)))
        found = {"from_centre": np.hypot(*points.T), "spacing": neighbours.spacing()}
        for turn, (name, size) in enumerate(CELLS.items()):
            # Each grid is shifted, so that no street lies on an edge of them all.
            column, row = np.floor(points / size + 0.37 * turn).T
            found[name] = 1e6 * column + row
        return pd.DataFrame(found, places.index), neighbours


def _in_plane(in_space: Floats, axes: Floats) -> Floats:
    """Not a matrix product, whose last digits depend on how many rows there are."""
    return np.asarray((in_space[:, None, :] * axes).sum(axis=2))
