"""XGBoost's trees as plain arrays, which predict about as fast without its half-second import."""

from __future__ import annotations

import json
from typing import NamedTuple

import numpy as np

from pricing_assets.algorithms.arrays import Floats, Integers, Singles

MISSING = -1e9
"""What stands for a missing input: lower than any value, so that a split can set it apart."""

_NODES_AT_ONCE = 16_000  # rows times trees; the working arrays then stay in the cache


class TreeEnsemble(NamedTuple):
    """The nodes of all trees. A row goes to `left`, or from the threshold up to the node after it.

    A leaf leads to itself, so every row can take as many steps as the deepest tree needs.
    """

    roots: Integers
    features: Integers
    thresholds: Singles
    left: Integers
    leaf_values: Singles
    depth: Integers

    @classmethod
    def of(cls, saved: bytes | bytearray) -> TreeEnsemble:
        """From XGBoost's JSON, with numeric splits and no NaN. The base score is left out."""
        model = json.loads(saved)["learner"]["gradient_booster"]["model"]
        sizes = [len(tree["left_children"]) for tree in model["trees"]]
        roots = np.cumsum([0, *sizes[:-1]])
        left, right, features, conditions = (
            np.concatenate([tree[name] for tree in model["trees"]])
            for name in ("left_children", "right_children", "split_indices", "split_conditions")
        )
        is_leaf = left < 0
        if (right != left + 1)[~is_leaf].any():
            raise ValueError("XGBoost no longer numbers a node's children in a row.")
        left = np.where(is_leaf, np.arange(len(left)), left + np.repeat(roots, sizes))
        depth, level = 0, roots
        while len(parents := level[~is_leaf[level]]):
            depth, level = depth + 1, np.concatenate([left[parents], left[parents] + 1])
        return cls(
            roots=roots,
            features=np.where(is_leaf, 0, features),
            thresholds=np.where(is_leaf, np.inf, conditions).astype(np.float32),
            left=left,
            leaf_values=np.where(is_leaf, conditions, 0).astype(np.float32),
            depth=np.array(depth),
        )

    def first(self, n_trees: int) -> TreeEnsemble:
        return self._replace(roots=self.roots[:n_trees])

    def predict(self, matrix: Singles) -> Floats:
        """The sum of each row's leaves."""
        sums = np.empty(len(matrix))
        count = max(1, _NODES_AT_ONCE // len(self.roots))
        for first in range(0, len(matrix), count):
            rows = np.ascontiguousarray(matrix[first : first + count], np.float32)
            starts = rows.shape[1] * np.arange(len(rows))[:, None]
            goes_right = rows.take(self.features[self.roots], 1) >= self.thresholds[self.roots]
            nodes = self.left[self.roots] + goes_right
            for _ in range(self.depth - 1):
                cells = self.features.take(nodes)
                cells += starts
                goes_right = rows.take(cells) >= self.thresholds.take(nodes)
                nodes = self.left.take(nodes)
                nodes += goes_right
            sums[first : first + count] = self.leaf_values.take(nodes).sum(axis=1, dtype=float)
        return sums
