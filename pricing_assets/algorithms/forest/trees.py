"""A forest as flat arrays."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

LEAF = -1


@dataclass(frozen=True)
class Forest:
    """One entry per node: tree after tree, each in breadth-first order from its root, node 0.

    Every node has class shares, not only the leaves, so a forest also holds all the smaller and
    shallower ones.
    """

    starts: NDArray[np.int64]
    """Where each tree begins, and where the last one ends."""
    feature: NDArray[np.int32]
    """The column that a node tests, or LEAF."""
    threshold: NDArray[np.float64]
    """Values up to this go left. Infinite where the node only sets the missing values apart."""
    missing_left: NDArray[np.bool_]
    left: NDArray[np.int32]
    """The left child's number within the tree, or LEAF. The right child is the next node."""
    weight: NDArray[np.int32]
    """Training rows that reached the node, each as often as it was drawn."""
    shares: NDArray[np.float32]
    """By node, then class."""

    @property
    def n_trees(self) -> int:
        return len(self.starts) - 1

    @property
    def tree(self) -> NDArray[np.int64]:
        """The tree of each node."""
        return np.repeat(np.arange(self.n_trees), np.diff(self.starts))


def importance(forest: Forest, n_features: int) -> NDArray[np.float64]:
    """Each feature's share of the information that all splits gain; zeros if there is no split."""
    shares = forest.shares.astype(np.float64)
    entropy = -forest.weight * (shares * np.log(np.where(shares > 0, shares, 1))).sum(axis=1)
    splits = np.flatnonzero(forest.feature != LEAF)
    left = forest.starts[forest.tree[splits]] + forest.left[splits]
    gains = (entropy[splits] - entropy[left] - entropy[left + 1]).clip(min=0)
    totals = np.bincount(forest.feature[splits], gains, n_features).astype(np.float64)
    return totals / (totals.sum() or 1.0)
