"""Exact nearest neighbours."""

import numpy as np
from numpy.typing import ArrayLike

from pricing_assets.algorithms import cores
from pricing_assets.algorithms.arrays import Floats, Integers
from pricing_assets.algorithms.geostat.tree import LEAF_SIZE, MIXED, Tree, as_points
from pricing_assets.algorithms.kernels import kernel

NO_GROUP = MIXED - 1
_GUESSES = 10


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
    rows = np.append(tree.rows, -1)

    def fill(start: int, stop: int) -> None:
        part = slice(start, stop)
        search(tree, places[part], excluded[part], squares[part], found[part])
        found[part] = rows[np.take_along_axis(found[part], squares[part].argsort(), axis=1)]
        squares[part].sort()

    cores.in_chunks(fill, len(places))
    return np.sqrt(squares, out=squares), found


def excluded_groups(target_groups: ArrayLike | None, count: int) -> Integers:
    groups = np.broadcast_to(NO_GROUP if target_groups is None else target_groups, count)
    return np.where(groups < 0, NO_GROUP, groups).astype(np.int64)


@kernel()
def search(
    tree: Tree, targets: Floats, excluded: Integers, squares: Floats, found: Integers
) -> None:
    """Fill in the nearest points' squared distances and places in the tree, in no set order.

    The walk is depth first, nearer child first. Candidates are piled up and thinned now and then,
    as keeping them sorted would spend most of the time on mispredicted branches.
    """
    x, y, groups, _, starts, boxes, node_groups = tree
    leaves, count = len(starts) - 1, squares.shape[1]
    slack = count // 5
    pile_squares = np.empty(count + 2 * slack + LEAF_SIZE, np.float64)
    pile = np.empty(len(pile_squares), np.int64)
    waiting, waiting_gaps = np.empty(64, np.int64), np.empty(64, np.float64)
    for target in range(len(targets)):
        east, north, own = targets[target, 0], targets[target, 1], excluded[target]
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
            # Unsigned indices spare numba's test for negative ones.
            for point in range(
                np.uint64(starts[node - leaves]), np.uint64(starts[node - leaves + 1])
            ):
                square = (x[point] - east) ** 2 + (y[point] - north) ** 2
                pile_squares[np.uint64(filled)], pile[np.uint64(filled)] = square, point
                filled += (square < worst) & (groups[point] != own)
            if filled > count + 2 * slack:
                filled, worst = _thin(pile_squares, pile, filled, count, count + slack, worst)
        if filled > count:
            filled, worst = _thin(pile_squares, pile, filled, count, count, worst)
        for slot in range(count):
            squares[target, slot] = pile_squares[slot] if slot < filled else np.inf
            found[target, slot] = pile[slot] if slot < filled else -1


@kernel(error_model="numpy")
def _thin(
    squares: Floats, points: Integers, filled: int, least: int, most: int, high: float
) -> tuple[int, float]:
    """Keep `least` to `most` of the nearest. Returns how many, and a bound on their squares.

    The count within a radius grows about as its square, so interpolation soon finds a threshold.
    """
    if high == np.inf:
        high = 0.0
        for i in range(filled):
            high = max(high, squares[i])
    low, within_low, within_high = 0.0, 0, filled
    for _ in range(_GUESSES):
        share = ((least + most + 1) / 2 - within_low) / (within_high - within_low + 1)
        guess, within = low + (high - low) * share, 0
        for i in range(filled):
            within += int(squares[i] <= guess)
        if within < least:
            low, within_low = guess, within
        else:
            high, within_high = guess, within
            if within <= most:
                break
    kept = 0
    for i in range(filled):
        square = squares[i]
        squares[np.uint64(kept)], points[np.uint64(kept)] = square, points[i]
        kept += int(square <= high)
    while kept > most:  # no threshold can part ties, so drop the furthest one by one
        furthest = 0
        for i in range(kept):
            if squares[i] >= squares[furthest]:
                furthest = i
        high = squares[furthest]
        kept -= 1
        squares[furthest], points[furthest] = squares[kept], points[kept]
    return kept, high


@kernel()
def _squared_gap(boxes: Floats, node: int, east: float, north: float) -> float:
    across: float = max(boxes[node, 0] - east, east - boxes[node, 2], 0.0)
    along: float = max(boxes[node, 1] - north, north - boxes[node, 3], 0.0)
    return across * across + along * along
