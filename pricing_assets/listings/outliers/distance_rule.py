"""The distance rule: flag listings far from their neighbours, remove those that stand alone."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pricing_assets.algorithms import cores
from pricing_assets.algorithms.arrays import Floats, Integers
from pricing_assets.algorithms.geostat.neighbours import nearest
from pricing_assets.algorithms.geostat.tree import Tree, build_tree
from pricing_assets.algorithms.mad import Spread, double_mad
from pricing_assets.listings.outliers.settings import OutlierSettings
from pricing_assets.listings.outliers.tables import FAR_AWAY, ISOLATED, SPARSE_AREA

_LISTINGS_AT_ONCE = 4096  # bounds the memory that lists of neighbours take
_ABROAD = 3  # times outlier_far_away_m, from where even a group is taken to be misplaced


@dataclass(frozen=True)
class DistanceRule:
    neighbours: int
    spread: Spread
    limit: float
    distances: Floats
    """Each listing's median distance to its neighbours."""
    reasons: NDArray[np.str_]
    """Empty for a listing that is not flagged."""

    @property
    def is_flagged(self) -> NDArray[np.bool_]:
        return np.not_equal(self.reasons, "")

    @property
    def is_removed(self) -> NDArray[np.bool_]:
        return np.isin(self.reasons, (ISOLATED, FAR_AWAY))


def distance_rules(points: Floats, settings: OutlierSettings) -> list[DistanceRule]:
    """The rule for each neighbour count, the default first. Counts are cut to what the city has."""
    tried = [settings.outlier_neighbours, *settings.outlier_neighbours_tried]
    counts = list(dict.fromkeys(max(1, min(count, len(points) - 1)) for count in tried))
    tree = build_tree(points)
    distances = _median_distances(tree, points, counts)
    return [_rule(tree, points, *pair, settings) for pair in zip(counts, distances, strict=True)]


def _median_distances(tree: Tree, points: Floats, counts: Sequence[int]) -> Floats:
    medians = np.zeros((len(counts), len(points)))
    middles = np.array(counts)

    def fill(rows: Integers) -> None:
        # Neighbours come in order, so a median needs only the nearer half of them.
        found, _ = nearest(tree, points[rows], max(counts) // 2 + 1, target_groups=rows)
        medians[:, rows] = (found[:, (middles - 1) // 2] + found[:, middles // 2]).T / 2

    if len(points) > 1:
        cores.in_parallel(fill, np.array_split(tree.rows, len(points) // _LISTINGS_AT_ONCE + 1))
    return medians


def _rule(
    tree: Tree, points: Floats, count: int, distances: Floats, settings: OutlierSettings
) -> DistanceRule:
    spread = double_mad(distances)
    limit = max(spread.limits(settings.outlier_distance_mads)[1], settings.outlier_least_distance_m)
    # Where the MAD is zero the limit is the median itself, and being typical is no fault.
    flagged = np.flatnonzero((distances >= limit) & (distances > spread.median))
    reasons = np.full(len(points), "", dtype=f"U{len(SPARSE_AREA)}")
    for rows in np.array_split(flagged, len(flagged) // _LISTINGS_AT_ONCE + 1):
        gaps, neighbours = nearest(tree, points[rows], count, target_groups=rows)
        surroundings = np.median(distances[neighbours], axis=1)
        is_alone = distances[rows] >= settings.outlier_isolation_ratio * surroundings
        is_far = distances[rows] >= settings.outlier_far_away_m
        # A hamlet or a small island is far from the next town, but its listings have each other.
        has_company = gaps[:, 0] < limit
        is_alone &= ~has_company | (distances[rows] >= _ABROAD * settings.outlier_far_away_m)
        reasons[rows] = np.select([is_alone & is_far, is_alone], [FAR_AWAY, ISOLATED], SPARSE_AREA)
    return DistanceRule(count, spread, limit, distances, reasons)
