"""Exact nearest neighbours.

Several nearby targets walk the tree together, one to each lane of a vector. Candidates are piled up
and thinned now and then, as keeping them sorted would spend the time on mispredicted branches.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from pricing_assets.algorithms import cores
from pricing_assets.algorithms.arrays import Floats, Integers
from pricing_assets.algorithms.geostat import simd
from pricing_assets.algorithms.geostat.simd import WIDTH, Vector, is_less, load, store, where
from pricing_assets.algorithms.geostat.tree import LEAF_SIZE, MIXED, Tree, as_points
from pricing_assets.algorithms.kernels import kernel

_NO_GROUP = MIXED - 1
_GUESSES = 4
_BATCH = 1024  # fixed, so that the thread count cannot change which targets walk together


def nearest(
    tree: Tree, targets: ArrayLike, count: int, target_groups: ArrayLike | None = None
) -> tuple[Floats, Integers]:
    """Distances and input rows of each target's `count` nearest points, nearest first.

    Points in the target's own group are passed over; a negative group matches none. Where too few
    points are left, the distance is infinite and the row is -1.
    """
    places = as_points(targets)
    distances, rows = np.empty((len(places), count)), np.empty((len(places), count), np.int64)

    def keep(batch: Integers, found: Integers) -> None:
        found.sort()  # so that ties come in one order
        east, north = places[batch].T[:, :, None]
        squares = (tree.x[found] - east) ** 2 + (tree.y[found] - north) ** 2
        squares[found < 0] = np.inf
        order = squares.argsort(kind="stable")
        distances[batch] = np.sqrt(np.take_along_axis(squares, order, axis=1))
        rows[batch] = np.take_along_axis(np.where(found < 0, -1, tree.rows[found]), order, axis=1)

    with_neighbours(tree, places, count, target_groups, keep)
    return distances, rows


def with_neighbours(
    tree: Tree,
    places: Floats,
    count: int,
    target_groups: ArrayLike | None,
    use: Callable[[Integers, Integers], None],
) -> None:
    """Call `use` on every core with batches of rows of `places`, and their nearest points.

    The points are places in the tree's order, in no set order, and -1 where too few are left.
    """
    groups = np.broadcast_to(_NO_GROUP if target_groups is None else target_groups, len(places))
    order = _in_strips(places)

    def search(first: int) -> None:
        batch = order[first : first + _BATCH]
        lanes = np.pad(batch, (0, -len(batch) % WIDTH), "edge")
        own = groups[lanes].astype(np.float64)
        east, north = places[lanes].T.copy()
        use(
            batch,
            _search(tree, east, north, np.where(own < 0, _NO_GROUP, own), count)[: len(batch)],
        )

    cores.in_parallel(search, range(0, len(places), _BATCH))


def _in_strips(places: Floats) -> Integers:
    """An order in which each place is near the last: along one strip, and back along the next."""
    strips = np.array_split(places[:, 1].argsort(), int(np.sqrt(len(places)) / 3) + 1)
    return np.concatenate(
        [strip[places[strip, 0].argsort()][:: (-1) ** n] for n, strip in enumerate(strips)]
    )


@kernel(error_model="numpy")
def _search(tree: Tree, easts: Floats, norths: Floats, excluded: Floats, count: int) -> Integers:
    """The walk is depth first, nearer child first. A lane's key is infinite where it has no use."""
    x, y, groups, _, starts, boxes, node_groups, node_starts = tree
    leaves, slack = len(starts) - 1, count // 4
    pile = np.empty(WIDTH * (count + slack) + count + LEAF_SIZE + 1, np.int64)
    keys, spare = np.empty((len(pile), WIDTH)), np.empty((1, WIDTH))
    waiting, gaps = np.empty(64, np.int64), np.empty((64, WIDTH))
    found, chosen = np.empty((len(easts), count), np.int64), np.empty(count + 1, np.int64)
    for packet in range(len(easts) // WIDTH):
        east, north, own = load(easts, packet), load(norths, packet), load(excluded, packet)
        # A literal 0 would have `_thin` compiled twice.
        worst, filled, room = simd.repeat(np.inf), int(np.int64(0)), count + slack
        waiting[0], depth = 1, 1
        store(gaps, 0, simd.repeat(0.0))
        while depth:
            depth -= 1
            node = np.uint64(waiting[depth])
            is_other = simd.differs(own, np.float64(node_groups[node]))
            if not simd.anywhere(is_other * is_less(load(gaps, depth), worst)):
                continue
            if node < leaves:
                child = 2 * waiting[depth]
                left = _key(_squared_gap(boxes, child, east, north), node_starts[child])
                right = _key(_squared_gap(boxes, child + 1, east, north), node_starts[child + 1])
                swap = simd.total(right - left) >= 0
                waiting[depth], waiting[depth + 1] = child + swap, child + 1 - swap
                store(gaps, depth + swap, left)
                store(gaps, depth + 1 - swap, right)
                depth += 2
                continue
            leaf = np.int64(node) - leaves
            # Unsigned indices spare numba's test for negative ones.
            for point in range(np.uint64(starts[leaf]), np.uint64(starts[leaf + 1])):
                across, along = east - x[point], north - y[point]
                key = _key(across * across + along * along, np.int64(point))
                counts = is_less(key, worst) * simd.differs(own, np.float64(groups[point]))
                store(keys, filled, where(counts, key, np.inf))
                pile[np.uint64(filled)] = point
                filled += simd.anywhere(counts)
            if filled > room:
                filled, worst = _thin(keys, pile, filled, count, count + slack, spare)
                room = filled + count
        filled, worst = _thin(keys, pile, filled, count, count, spare)
        for lane in range(WIDTH):
            kept = 0
            for i in range(np.uint64(filled)):
                chosen[np.uint64(kept)] = pile[i]
                kept += keys[i, lane] < np.inf
            for slot in range(count):
                found[packet * WIDTH + lane, slot] = chosen[slot] if slot < kept else -1
    return found


@kernel(inline="always")
def _key(square: Vector, point: int | np.int64) -> Vector:
    """A squared distance, nudged so that among equals the first in the tree is the nearest.

    A target's neighbours then do not depend on its company, and the walk stays short where
    thousands share one point.
    """
    return square + (square + 1e-9) * (point * 2.0**-51)


@kernel(error_model="numpy")
def _thin(
    keys: Floats, pile: Integers, filled: int, least: int, most: int, spare: Floats
) -> tuple[int, Vector]:
    """Keep `least` to `most` of the nearest in each lane. Gives the pile's size, and their bound.

    The count within a radius grows about as its square, so interpolation soon finds a threshold.
    """
    low = high = n_low = n_high = simd.repeat(0.0)
    for i in range(filled):
        counts = is_less(load(keys, i), np.inf)
        high, n_high = simd.maximum(high, where(counts, load(keys, i), 0.0)), n_high + counts
    aim = (least + most + 1) / 2
    for _ in range(_GUESSES):
        if not simd.anywhere(is_less(float(most), n_high)):
            break
        guess = low + (high - low) * simd.minimum((aim - n_low) / (n_high - n_low + 1.0), 1.0)
        within = simd.repeat(float(filled))
        for i in range(filled):
            within -= is_less(guess, load(keys, i))
        too_few = is_less(within, float(least))
        low, n_low = where(too_few, guess, low), where(too_few, within, n_low)
        high, n_high = where(too_few, high, guess), where(too_few, n_high, within)
    while simd.anywhere(is_less(float(most), n_high)):  # the rest go one by one, furthest first
        furthest = place = simd.repeat(-1.0)
        for i in range(filled):
            key = where(is_less(high, load(keys, i)), -1.0, load(keys, i))
            place = where(is_less(furthest, key), float(i), place)
            furthest = simd.maximum(furthest, key)
        too_many = is_less(float(most), n_high)
        store(spare, 0, where(too_many, place, float(len(keys) - 1)))
        for lane in range(WIDTH):
            keys[np.uint64(spare[0, lane]), lane] = np.inf
        high, n_high = where(too_many, furthest, high), n_high - too_many
    kept = 0
    for i in range(filled):
        key = where(is_less(high, load(keys, i)), np.inf, load(keys, i))
        store(keys, kept, key)
        pile[np.uint64(kept)] = pile[i]
        kept += simd.anywhere(is_less(key, np.inf))
    return kept, where(is_less(n_high, float(least)), np.inf, high)


@kernel(inline="always")
def _squared_gap(boxes: Floats, node: int, east: Vector, north: Vector) -> Vector:
    across = simd.maximum(simd.maximum(boxes[node, 0] - east, east - boxes[node, 2]), 0.0)
    along = simd.maximum(simd.maximum(boxes[node, 1] - north, north - boxes[node, 3]), 0.0)
    return across * across + along * along
