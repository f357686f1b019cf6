"""A forest as the rows of forest_model, and back."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from pricing_assets.algorithms.arrays import Singles
from pricing_assets.algorithms.forest.trees import LEAF, Forest
from pricing_assets.warehouse.reader import Reader


def as_lists(matrix: Singles) -> pa.Array:
    """A list column with one entry for each row of the matrix."""
    return pa.FixedSizeListArray.from_arrays(matrix.ravel(), matrix.shape[1])


def node_rows(forest: Forest, names: Sequence[str]) -> pa.Table:
    is_leaf, tree = forest.feature == LEAF, forest.tree
    return pa.table(
        {
            "tree": tree,
            "node": np.arange(len(tree)) - forest.starts[tree],
            "feature": pa.array(names).take(pa.array(forest.feature, mask=is_leaf)),
            "threshold": pa.array(forest.threshold, mask=np.isinf(forest.threshold)),
            "missing_left": pa.array(forest.missing_left, mask=is_leaf),
            "left_child": pa.array(forest.left, mask=is_leaf),
            "right_child": pa.array(forest.left + 1, mask=is_leaf),
            "n_samples": forest.weight,
            "class_shares": as_lists(forest.shares),
        }
    )


def stored_forest(tables: Reader, names: Sequence[str]) -> Forest:
    """The forest in forest_model, for features in the order of `names`."""
    nodes = tables.arrow(
        """
        SELECT
            node,
            coalesce(list_position($names, feature) - 1, $leaf) AS feature,
            coalesce(threshold, 'infinity') AS threshold,
            coalesce(missing_left, false) AS missing_left,
            coalesce(left_child, $leaf) AS left_child,
            n_samples,
            class_shares
        FROM forest_model
        ORDER BY tree, node
        """,
        names=list(names),
        leaf=LEAF,
    )
    return Forest(
        starts=np.append(np.flatnonzero(nodes["node"].to_numpy() == 0), len(nodes)),
        feature=np.array(nodes["feature"], dtype=np.int32),
        threshold=np.array(nodes["threshold"], dtype=np.float64),
        missing_left=np.array(nodes["missing_left"], dtype=np.bool_),
        left=np.array(nodes["left_child"], dtype=np.int32),
        weight=np.array(nodes["n_samples"], dtype=np.int32),
        shares=np.array(nodes["class_shares"].combine_chunks().flatten()).reshape(len(nodes), -1),
    )
