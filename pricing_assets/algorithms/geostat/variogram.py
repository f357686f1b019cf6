"""The sample variogram: per distance bin, half the mean squared difference over all pairs."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from pricing_assets.algorithms import cores
from pricing_assets.algorithms.arrays import Floats, Integers
from pricing_assets.algorithms.geostat.tree import LEAF_SIZE, as_points, build_tree
from pricing_assets.algorithms.kernels import kernel

MAX_POINTS = 50_000
_FAR = 1e15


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
    # Leaves are padded to one length with points so far off that they fall in no bin.
    places = tree.leaf_starts[:-1, None] + np.arange(LEAF_SIZE)
    columns = np.vstack([tree.x, tree.y, columns[:, tree.rows]])
    blocks = np.ascontiguousarray(columns.take(places, axis=1, mode="clip").transpose(1, 0, 2))
    blocks[:, 0][places >= tree.leaf_starts[1:, None]] = _FAR
    sums = np.zeros((leaves, 4, len(edges) - 1))  # per leaf, so that threads cannot reorder a sum
    sizes, boxes = np.diff(tree.leaf_starts), tree.boxes[leaves:]
    cores.in_chunks(lambda a, b: _add_pairs(blocks, sizes, boxes, edges, a, b, sums), leaves)
    total: Floats = sums.sum(axis=0)
    return total


@kernel(fastmath={"reassoc", "nsz"})
def _add_pairs(
    blocks: Floats,
    sizes: Integers,
    boxes: Floats,
    edges: Floats,
    start: int,
    stop: int,
    sums: Floats,
) -> None:
    """Pair leaves start to stop with themselves and all later leaves.

    Two leaves' boxes leave only a few bins possible. A masked sum for each of those runs in vector
    instructions, which adding each pair to its own bin cannot.
    """
    distances = np.empty(LEAF_SIZE * LEAF_SIZE, np.float64)
    squares = np.empty(LEAF_SIZE * LEAF_SIZE, np.float64)
    weights = np.empty(LEAF_SIZE * LEAF_SIZE, np.float64)
    for a in range(start, stop):
        for b in range(a, len(blocks)):
            least = most = 0.0
            for axis in range(2):
                ahead = boxes[b, axis] - boxes[a, axis + 2]
                behind = boxes[a, axis] - boxes[b, axis + 2]
                least += max(ahead, behind, 0.0) ** 2
                most += min(ahead, behind) ** 2
            least, most = np.sqrt(least), np.sqrt(most)
            if least >= edges[-1]:
                continue
            for i in range(sizes[a]):
                x, y, value = blocks[a, 0, i], blocks[a, 1, i], blocks[a, 2, i]
                group, weight = blocks[a, 3, i], blocks[a, 4, i]
                for j in range(LEAF_SIZE):
                    pair = i * LEAF_SIZE + j
                    distance = np.sqrt((blocks[b, 0, j] - x) ** 2 + (blocks[b, 1, j] - y) ** 2)
                    distances[pair] = distance if blocks[b, 3, j] != group else _FAR
                    weights[pair] = weight * blocks[b, 4, j]
                    squares[pair] = weights[pair] * (blocks[b, 2, j] - value) ** 2
            share = 0.5 if a == b else 1.0  # within a leaf, each pair is met twice
            for k in range(len(edges) - 1):
                low, high = edges[k], edges[k + 1]
                if high <= least or low > most:
                    continue
                count = summed_distance = summed_weight = summed_square = 0.0
                for pair in range(sizes[a] * LEAF_SIZE):
                    inside = np.float64((distances[pair] >= low) & (distances[pair] < high))
                    count += inside
                    summed_distance += inside * distances[pair]
                    summed_weight += inside * weights[pair]
                    summed_square += inside * squares[pair]
                sums[a, 0, k] += share * count
                sums[a, 1, k] += share * summed_distance
                sums[a, 2, k] += share * summed_weight
                sums[a, 3, k] += share * summed_square
