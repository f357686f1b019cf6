"""The threshold on one feature that gains the most information.

With f(x) = x ln x, a node of n rows with class counts c has n times its entropy equal to
f(n) - sum f(c). That is its cost here. Counts are whole numbers, so f is a table look-up, and the
best split is the one whose two children cost least.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pricing_assets.algorithms.forest.binning import MISSING
from pricing_assets.algorithms.kernels import kernel


class Workspace(NamedTuple):
    """Memory that one tree uses again for every node."""

    x_log_x: NDArray[np.float64]
    histogram: NDArray[np.uint32]
    """By code, then class. All zero between searches."""
    code_weight: NDArray[np.uint32]
    """The histogram summed over classes."""
    used_codes: NDArray[np.uint8]
    left_counts: NDArray[np.uint32]


def x_log_x_table(largest: int) -> NDArray[np.float64]:
    counts = np.arange(largest + 1, dtype=np.float64)
    return np.asarray(counts * np.log(counts.clip(min=1)))


def new_workspace(x_log_x: NDArray[np.float64], n_classes: int) -> Workspace:
    return Workspace(
        x_log_x,
        histogram=np.zeros((MISSING + 1, n_classes), dtype=np.uint32),
        code_weight=np.zeros(MISSING + 1, dtype=np.uint32),
        used_codes=np.zeros(MISSING + 1, dtype=np.uint8),
        left_counts=np.zeros(n_classes, dtype=np.uint32),
    )


@kernel()
def best_split(
    codes: NDArray[np.uint8],
    labels: NDArray[np.uint8],
    weights: NDArray[np.uint32],
    rows: NDArray[np.uint32],
    counts: NDArray[np.uint32],
    min_leaf: int,
    work: Workspace,
) -> tuple[float, int, bool]:
    """The children's cost, the highest code that goes left, and whether missing values go left.

    `rows` are the node's rows and `counts` their class counts. The cost is infinite if no split
    leaves `min_leaf` on both sides.
    """
    x_log_x, histogram, code_weight, used_codes, left_counts = work
    n_classes = len(counts)
    total = 0
    for row in rows:
        code, weight = codes[row], weights[row]
        histogram[code, labels[row]] += weight
        code_weight[code] += weight
        total += weight

    # Most nodes are small and use few codes. Listing those needs no branch.
    n_used = 0
    for code in range(MISSING):
        used_codes[n_used] = code
        n_used += code_weight[code] > 0
    used_codes[n_used] = MISSING

    best_cost, best_code, missing_left = np.inf, 0, False
    has_missing = code_weight[MISSING] > 0
    for missing_on_left in range(1 + has_missing):
        n_left = missing_on_left * code_weight[MISSING]
        for label in range(n_classes):
            left_counts[label] = missing_on_left * histogram[MISSING, label]
        for position in range(n_used):
            code = used_codes[position]
            n_left += code_weight[code]
            n_right = total - n_left
            if n_right < min_leaf:
                break
            cost = x_log_x[n_left] + x_log_x[n_right]
            for label in range(n_classes):
                on_left = np.uint32(left_counts[label] + histogram[code, label])
                left_counts[label] = on_left
                cost -= x_log_x[on_left] + x_log_x[np.uint32(counts[label] - on_left)]
            if cost < best_cost and n_left >= min_leaf:
                best_cost = cost
                # Halfway across the codes that no row here has; past them all after the last one.
                above = np.int64(used_codes[position + 1])
                best_code = MISSING - 1 if above == MISSING else (code + above - 1) // 2
                missing_left = missing_on_left == 1 if has_missing else n_left >= n_right

    for position in range(n_used + 1):
        code = used_codes[position]
        code_weight[code] = 0
        for label in range(n_classes):
            histogram[code, label] = 0
    return best_cost, best_code, missing_left
