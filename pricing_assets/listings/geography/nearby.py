"""Nearest points in any number of dimensions, for one place as quickly as for a whole city.

Comparing one place with all of New York takes 3 ms, and importing a tree 0.2 s, which is a third
of a quote. For all of its listings, comparing takes 40 s and the tree 0.2 s. Kriging's own search,
`geostat.neighbours`, is twice as fast again, but works only in the plane and needs numba loaded.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd

from pricing_assets.algorithms.arrays import Floats, Integers

_PAIRS_WITHOUT_TREE = 2_000_000  # comparing these takes less time than importing scipy.spatial
_IRRATIONAL_STEPS = np.sqrt([2, 3])
_EQUATOR_M, _ECCENTRICITY_SQUARED = 6_378_137, 0.00669437999014  # WGS 84


def on_the_globe(places: pd.DataFrame) -> Floats:
    """Three coordinates in metres from the Earth's centre, for each latitude and longitude.

    The straight line between two is their distance on the ground to within a metre in 100 km.
    Unlike a projection this needs no centre, so it also serves a file of several cities.
    """
    north, east = (np.radians(places[name].to_numpy(float)) for name in ("latitude", "longitude"))
    sine = np.sin(north)
    radius = _EQUATOR_M / np.sqrt(1 - _ECCENTRICITY_SQUARED * sine**2)
    from_axis = radius * np.cos(north)
    height = radius * (1 - _ECCENTRICITY_SQUARED) * sine
    return np.column_stack([from_axis * np.cos(east), from_axis * np.sin(east), height])


def nearest_on_the_ground(places: pd.DataFrame, others: pd.DataFrame) -> tuple[Integers, Floats]:
    """For each place, the position of the nearest of `others` and the metres to it."""
    targets, points = on_the_globe(places), on_the_globe(others)
    nearest = neighbour_search(points, len(targets))(targets, 1)[:, 0]
    return nearest, np.linalg.norm(points[nearest] - targets, axis=1)


def neighbour_search(points: Floats, n_targets: int) -> Callable[[Floats, int], Integers]:
    """A function from targets and a count to that many rows of `points` each, nearest first.

    Points at one distance are told apart by a shift far too small to matter otherwise, so that a
    target gets the same answer however many others are searched for with it.
    """
    points = points.copy()
    for axis, step in enumerate(_IRRATIONAL_STEPS):
        turns = step * np.arange(len(points))
        points[:, axis] += 1e-3 * (turns - np.floor(turns))

    def compare_all(targets: Floats, count: int) -> Integers:
        found = np.empty((len(targets), count), dtype=np.int64)
        for row, target in enumerate(targets):
            gaps = points - target
            squares = np.einsum("ij,ij->i", gaps, gaps)
            nearest = np.argpartition(squares, count - 1)[:count]
            found[row] = nearest[np.argsort(squares[nearest])]
        return found

    if n_targets * len(points) <= _PAIRS_WITHOUT_TREE:
        return compare_all

    from scipy.spatial import KDTree

    tree = KDTree(points, balanced_tree=False)
    return lambda targets, count: np.reshape(tree.query(targets, count)[1], (len(targets), count))
