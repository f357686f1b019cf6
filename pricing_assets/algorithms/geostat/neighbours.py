"""Exact nearest neighbours."""

import numpy as np
from numba import njit
from numpy.typing import ArrayLike

from pricing_assets.algorithms import cores
from pricing_assets.algorithms.geostat.model import Floats
from pricing_assets.algorithms.geostat.tree import MIXED, Integers, Tree, as_points

NO_GROUP = MIXED - 1


def nearest(
    tree: Tree, targets: ArrayLike, count: int, target_groups: ArrayLike | None = None
) -> tuple[Floats, Integers]:
    """Distances and input rows of each target's `count` nearest points, nearest first.

    Points in the target's own group are passed over; a negative group matches none. Where too few
    points are left, the distance is infinite and the row is -1.
    """
    places = as_points(targets)
    excluded = excluded_groups(target_groups, len(places))
    squares = np.empty((len(places), count))
    found = np.empty((len(places), count), dtype=np.int64)
    cores.in_chunks(
        lambda a, b: search(tree, places[a:b], excluded[a:b], squares[a:b], found[a:b]), len(places)
    )
    return np.sqrt(squares, out=squares), np.append(tree.rows, -1)[found]


def excluded_groups(target_groups: ArrayLike | None, count: int) -> Integers:
    groups = np.broadcast_to(NO_GROUP if target_groups is None else target_groups, count)
    return np.where(groups < 0, NO_GROUP, groups).astype(np.int64)


@njit(cache=True, nogil=True)
def search(
    tree: Tree, targets: Floats, excluded: Integers, squares: Floats, found: Integers
) -> None:
    """Fill in squared distances and places in leaf order, depth first and nearer child first."""
    x, y, groups, _, starts, boxes, node_groups = tree
    leaves, last = len(starts) - 1, squares.shape[1] - 1
    waiting, waiting_gaps = np.empty(64, np.int64), np.empty(64, np.float64)
    for target in range(len(targets)):
        east, north, own = targets[target, 0], targets[target, 1], excluded[target]
        for slot in range(last + 1):
            squares[target, slot], found[target, slot] = np.inf, -1
        worst, filled = np.inf, 0
        waiting[0], waiting_gaps[0], depth = 1, 0.0, 1
        while depth:
            depth -= 1
            node = waiting[depth]
            # Pruning on equality keeps the search short where thousands share one point.
            if waiting_gaps[depth] >= worst or node_groups[node] == own:
                continue
            if node < leaves:
                left = _squared_gap(boxes, 2 * node, east, north)
                right = _squared_gap(boxes, 2 * node + 1, east, north)
                waiting[depth], waiting_gaps[depth] = 2 * node + (left <= right), max(left, right)
                depth += 1
                waiting[depth], waiting_gaps[depth] = 2 * node + (left > right), min(left, right)
                depth += 1
                continue
            for point in range(starts[node - leaves], starts[node - leaves + 1]):
                square = (x[point] - east) ** 2 + (y[point] - north) ** 2
                if square < worst and groups[point] != own:
                    slot = min(filled, last)
                    while slot > 0 and squares[target, slot - 1] > square:
                        squares[target, slot] = squares[target, slot - 1]
                        found[target, slot] = found[target, slot - 1]
                        slot -= 1
                    squares[target, slot], found[target, slot] = square, point
                    filled += 1
                    worst = squares[target, last]


@njit(cache=True, nogil=True)
def _squared_gap(boxes: Floats, node: int, east: float, north: float) -> float:
    across: float = max(boxes[node, 0] - east, east - boxes[node, 2], 0.0)
    along: float = max(boxes[node, 1] - north, north - boxes[node, 3], 0.0)
    return across * across + along * along
