"""`TreeEnsemble.predict`, compiled, for a whole city.

It is several times as fast, but numba takes longer to load than a quote spends on trees.
"""

import numpy as np

from pricing_assets.algorithms.arrays import Floats, Integers, Singles
from pricing_assets.algorithms.kernels import kernel
from pricing_assets.algorithms.tree_ensemble import TreeEnsemble

_ROWS_ABREAST = 32  # so that the processor need not wait for one row's next node


def predict(trees: TreeEnsemble, matrix: Singles) -> Floats:
    features, left = (each.astype(np.uint32) for each in (trees.features, trees.left))
    rows = np.ascontiguousarray(matrix, np.float32)
    nodes = features, trees.thresholds, left, trees.leaf_values
    return _walk(rows, np.asarray(trees.roots, np.int64), int(trees.depth), *nodes)


@kernel()
def _walk(
    matrix: Singles,
    roots: Integers,
    depth: int,
    features: np.ndarray,
    thresholds: Singles,
    left: np.ndarray,
    leaf_values: Singles,
) -> Floats:
    sums, nodes = np.zeros(len(matrix)), np.empty(_ROWS_ABREAST, np.uint32)
    for first in range(0, len(matrix), _ROWS_ABREAST):
        rows = matrix[first : first + _ROWS_ABREAST]
        for root in roots:
            for row in range(len(rows)):
                nodes[row] = root
            for _ in range(depth):
                for row in range(len(rows)):
                    node = nodes[row]
                    nodes[row] = left[node] + np.uint32(
                        rows[row, features[node]] >= thresholds[node]
                    )
            for row in range(len(rows)):
                sums[first + row] += leaf_values[nodes[row]]
    return sums
