"""A balanced k-d tree in flat arrays, shared by the neighbour search and the variogram.

Unlike scipy's, it can pass over a target's own group (a host's other listings), and its leaves are
runs of contiguous coordinates that vector instructions can work through.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pricing_assets.algorithms.arrays import Floats, Integers
from pricing_assets.algorithms.geostat.simd import WIDTH
from pricing_assets.algorithms.kernels import kernel

LEAF_SIZE = 32
MIXED = -1


class Tree(NamedTuple):
    """Node 1 is the root, node i has children 2i and 2i + 1, and the second half are leaves."""

    x: Floats
    y: Floats
    groups: Integers
    rows: Integers
    """These four are in leaf order; `rows` is each point's place in the input."""
    leaf_starts: Integers
    boxes: Floats
    """Per node: least x, least y, greatest x, greatest y."""
    node_groups: Integers
    """The group of all of a node's points, or MIXED."""
    node_starts: Integers
    """Each node's first point."""


def as_points(points: ArrayLike) -> Floats:
    """A fresh (n, 2) array. Kernels then see one array type, and are compiled once."""
    array = np.array(points, dtype=np.float64, order="C").reshape(-1, 2)
    if not np.isfinite(array).all():
        raise ValueError("Coordinates must be finite.")
    return array


def build_tree(points: ArrayLike, groups: ArrayLike | None = None) -> Tree:
    """`groups` are whole numbers from 0. Without them each point is its own group, by row."""
    coordinates = as_points(points).T.copy()
    count = coordinates.shape[1]
    if count == 0:
        raise ValueError("A tree needs at least one point.")
    leaves = 1 << ((count - 1) // LEAF_SIZE).bit_length()
    # Leaves hold whole vectors, the last aside.
    starts = np.minimum(np.arange(leaves + 1) * -(-count // WIDTH) // leaves * WIDTH, count)
    rows = np.arange(count)
    _arrange(coordinates, rows, starts)
    labels = rows if groups is None else np.asarray(groups, dtype=np.int64)[rows]
    boxes = np.column_stack(
        [
            _per_node(ufunc, axis, starts)
            for ufunc in (np.minimum, np.maximum)
            for axis in coordinates
        ]
    )
    least, greatest = (_per_node(ufunc, labels, starts) for ufunc in (np.minimum, np.maximum))
    node_groups = np.where(least == greatest, least, MIXED)
    firsts = _per_node(np.minimum, np.arange(count), starts)
    return Tree(coordinates[0], coordinates[1], labels, rows, starts, boxes, node_groups, firsts)


def _per_node(ufunc: np.ufunc, values: NDArray[Any], starts: Integers) -> NDArray[Any]:
    levels = [ufunc.reduceat(values, starts[:-1])]
    while len(levels[0]) > 1:
        levels.insert(0, ufunc(levels[0][::2], levels[0][1::2]))
    return np.concatenate([levels[0], *levels])  # node 0 is unused


@kernel()
def _arrange(coordinates: Floats, rows: Integers, starts: Integers) -> None:
    """Halve each node along its longer side, level by level, with Hoare's selection."""
    x, y = coordinates[0], coordinates[1]
    leaves = span = len(starts) - 1
    while span > 1:
        for first in range(0, leaves, span):
            low, middle, high = starts[first], starts[first + span // 2], starts[first + span] - 1
            west, east, south, north = x[low], x[low], y[low], y[low]
            for i in range(low, high + 1):
                west, east = min(west, x[i]), max(east, x[i])
                south, north = min(south, y[i]), max(north, y[i])
            key = x if east - west >= north - south else y
            while low < high:
                pivot, i, j = key[middle], low, high
                while i <= j:
                    while key[i] < pivot:
                        i += 1
                    while key[j] > pivot:
                        j -= 1
                    if i <= j:
                        x[i], x[j] = x[j], x[i]
                        y[i], y[j] = y[j], y[i]
                        rows[i], rows[j] = rows[j], rows[i]
                        i += 1
                        j -= 1
                if j < middle:
                    low = i
                if middle < i:
                    high = j
        span //= 2
