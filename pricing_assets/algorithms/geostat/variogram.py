"""The sample variogram: per distance bin, half the mean squared difference over all pairs."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from pricing_assets.algorithms import cores
from pricing_assets.algorithms.arrays import Floats, Integers
from pricing_assets.algorithms.geostat import simd
from pricing_assets.algorithms.geostat.simd import WIDTH, load, store
from pricing_assets.algorithms.geostat.tree import LEAF_SIZE, as_points, build_tree
from pricing_assets.algorithms.kernels import kernel

MAX_POINTS = 50_000
_FAR = 1e15
_Sums = tuple[simd.Vector, simd.Vector, simd.Vector, simd.Vector]


class SampleVariogram(NamedTuple):
    """One entry for each bin that holds a pair."""

    bin: Integers
    distance: Floats
    """The mean over the bin's pairs."""
    semivariance: Floats
    n_pairs: Integers
    sampling_error: Floats
    """The standard error of `semivariance` from leaving pairs out; 0 where none were."""


def sample_variogram(
    points: ArrayLike,
    values: ArrayLike,
    edges: ArrayLike,
    *,
    groups: ArrayLike | None = None,
    weights: ArrayLike = 1.0,
    max_points: int = MAX_POINTS,
    seed: int = 0,
) -> SampleVariogram:
    """Bin i holds the pairs with edges[i] <= distance < edges[i + 1], except those within a group.

    In the semivariance a pair counts by the product of its points' `weights`.

    More than `max_points` points are dealt at random into equal parts no larger than that, and only
    pairs within a part count. Every point is still used, and the cost grows linearly.
    """
    places, known = as_points(points), np.asarray(values, dtype=np.float64)
    labels = np.arange(len(known)) if groups is None else np.asarray(groups)
    columns = np.stack(np.broadcast_arrays(known, labels, np.asarray(weights, dtype=np.float64)))
    bounds = np.array(edges, dtype=np.float64)
    n_parts = -(-len(known) // max_points)
    parts = np.array_split(np.random.default_rng(seed).permutation(len(known)), n_parts)
    sums = np.array([_pair_sums(places[p], columns[:, p], bounds) for p in parts])
    bins = np.flatnonzero(sums[:, 0].sum(axis=0))
    counts, distances, masses, squares = sums[:, :, bins].transpose(1, 0, 2)
    n_pairs, mass = counts.sum(axis=0), masses.sum(axis=0)
    semivariance = squares.sum(axis=0) / (2 * mass)
    # The standard error of a ratio of sums, from the spread between the parts.
    spread = ((squares / 2 - semivariance * masses) ** 2).sum(axis=0)
    error = np.sqrt(spread * n_parts / (n_parts - 1)) / mass if n_parts > 1 else 0 * mass
    distance = distances.sum(axis=0) / n_pairs
    return SampleVariogram(bins, distance, semivariance, n_pairs.astype(np.int64), error)


def _pair_sums(points: Floats, columns: Floats, edges: Floats) -> Floats:
    """Per bin: the pairs' count, summed distance, summed weight and weighted squared difference.

    `columns` holds the points' values, groups and weights.
    """
    tree = build_tree(points)
    leaves = len(tree.leaf_starts) - 1
    n_vectors = -(-len(points) // WIDTH)
    padded = np.zeros((5, n_vectors * WIDTH))
    padded[3] = np.nan  # a point without a group pairs with none
    padded[:, : len(points)] = np.vstack([tree.x, tree.y, columns[:, tree.rows]])
    vectors = simd.aligned(5 * n_vectors)
    vectors[:] = padded.reshape(5, n_vectors, WIDTH).transpose(1, 0, 2).reshape(-1, WIDTH)
    starts, boxes = -(-tree.leaf_starts // WIDTH), tree.boxes[leaves:]
    sums = np.empty((leaves, len(edges) + 1, 4))  # per leaf, so that threads cannot reorder a sum

    def add_up(start: int, stop: int) -> None:
        pairs, slots = simd.aligned(3 * LEAF_SIZE**2 // WIDTH), simd.aligned(sums[0].size)
        _add_pairs(vectors, starts, boxes, edges, pairs, slots, start, stop, sums)

    cores.in_chunks(add_up, leaves)
    total: Floats = sums.sum(axis=0)[1:-1].T
    return total


@kernel(error_model="numpy")
def _add_pairs(
    vectors: Floats,
    starts: Integers,
    boxes: Floats,
    edges: Floats,
    pairs: Floats,
    slots: Floats,
    start: int,
    stop: int,
    sums: Floats,
) -> None:
    """Pair leaves start to stop with themselves and all later leaves.

    A pair's slot is the number of edges at or under its distance. Two leaves' boxes leave only a
    few slots possible, so their pairs are summed whole, and again under each edge between those.
    That runs in vector instructions, which adding each pair to its own slot cannot.
    """
    for a in range(start, stop):
        slots[:] = 0.0
        for b in range(a, len(boxes)):
            least, most = _distance_bounds(boxes, a, b)
            if least >= edges[-1]:
                continue
            first = last = 0
            for edge in edges:
                first += edge <= least
                last += edge <= most
            share = 0.5 if a == b else 1.0  # within a leaf, each pair is met twice
            n_pairs, whole = _measure(
                vectors, starts[a], starts[a + 1], starts[b], starts[b + 1], pairs
            )
            zero = simd.repeat(0.0)
            earlier = (zero, zero, zero, zero)
            for slot in range(first, last + 1):
                under = whole if slot == last else _sums_under(pairs, n_pairs, edges[slot])
                for i in range(4):
                    entry = 4 * slot + i
                    store(slots, entry, load(slots, entry) + share * (under[i] - earlier[i]))
                earlier = under
        for entry in range(len(slots)):
            sums[a, entry // 4, entry % 4] = simd.total(load(slots, entry))


@kernel(inline="always")
def _distance_bounds(boxes: Floats, a: int, b: int) -> tuple[float, float]:
    least = most = 0.0
    for axis in range(2):
        ahead, behind = boxes[b, axis] - boxes[a, axis + 2], boxes[a, axis] - boxes[b, axis + 2]
        least += max(ahead, behind, 0.0) ** 2
        most += min(ahead, behind) ** 2
    # Widened, since a pair's own distance is rounded differently.
    return np.sqrt(least) * (1 - 1e-12), np.sqrt(most) * (1 + 1e-12)


@kernel(inline="always", error_model="numpy")
def _measure(
    vectors: Floats, a_start: int, a_stop: int, b_start: int, b_stop: int, pairs: Floats
) -> tuple[int, _Sums]:
    """Fill `pairs` with distances, weights and weighted squares. Gives how many, and their sums."""
    count = distances = weights = squares = simd.repeat(0.0)
    n_pairs = 0
    for b in range(np.uint64(5 * b_start), np.uint64(5 * b_stop), np.uint64(5)):
        for lane in range(WIDTH):
            x, y = vectors[b, lane], vectors[b + np.uint64(1), lane]
            value, group = vectors[b + np.uint64(2), lane], vectors[b + np.uint64(3), lane]
            own_weight = vectors[b + np.uint64(4), lane]
            for a in range(5 * a_start, 5 * a_stop, 5):
                across, along = load(vectors, a) - x, load(vectors, a + 1) - y
                step, counts = (
                    load(vectors, a + 2) - value,
                    simd.differs(load(vectors, a + 3), group),
                )
                distance = simd.sqrt(across * across + along * along)
                weight = counts * own_weight * load(vectors, a + 4)
                square = weight * step * step
                store(pairs, 3 * n_pairs, distance + (1.0 - counts) * _FAR)
                store(pairs, 3 * n_pairs + 1, weight)
                store(pairs, 3 * n_pairs + 2, square)
                n_pairs += 1
                count, distances = count + counts, distances + counts * distance
                weights, squares = weights + weight, squares + square
    return n_pairs, (count, distances, weights, squares)


@kernel(inline="always")
def _sums_under(pairs: Floats, n_pairs: int, edge: float) -> _Sums:
    count = distances = weights = squares = simd.repeat(0.0)
    for pair in range(n_pairs):
        distance = load(pairs, 3 * pair)
        inside = simd.is_less(distance, edge)
        count, distances = count + inside, distances + inside * distance
        weights += inside * load(pairs, 3 * pair + 1)
        squares += inside * load(pairs, 3 * pair + 2)
    return count, distances, weights, squares
