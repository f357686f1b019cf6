"""Nearest points, for one place as quickly as for a whole city."""

from collections.abc import Callable

import numpy as np

from pricing_assets.algorithms.arrays import Floats, Integers

_PAIRS_WITHOUT_TREE = 2_000_000  # comparing these takes less time than importing scipy.spatial


def neighbour_search(points: Floats, n_targets: int) -> Callable[[Floats, int], Integers]:
    """A function from targets and a count to that many rows of `points` each, nearest first.

    Points at one distance are told apart by a shift far too small to matter otherwise, so that a
    target gets the same answer however many others are searched for with it.
    """
    points = points + 1e-4 * np.random.default_rng(0).random(points.shape)

    def compare_all(targets: Floats, count: int) -> Integers:
        found = np.empty((len(targets), count), dtype=np.int64)
        for row, target in enumerate(targets):
            squares = np.square(points - target).sum(axis=1)
            nearest = np.argpartition(squares, count - 1)[:count]
            found[row] = nearest[np.argsort(squares[nearest])]
        return found

    if n_targets * len(points) <= _PAIRS_WITHOUT_TREE:
        return compare_all

    from scipy.spatial import KDTree

    tree = KDTree(points, balanced_tree=False)
    return lambda targets, count: np.reshape(tree.query(targets, count)[1], (len(targets), count))
