"""The threshold on one feature that gains the most information.

With f(x) = x ln x, a node of n rows with class counts c has n times its entropy equal to
f(n) - sum f(c). That is its cost here. Counts are whole numbers, so f is a table look-up, and the
best split is the one whose two children cost least. The table is in fixed point, so that a cost can
be updated one class at a time without gathering rounding errors.

A cell is a code and a class; most nodes are small and fill few cells, and only those are visited.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from pricing_assets.algorithms.forest.binning import MISSING
from pricing_assets.algorithms.forest.sampling import Samples, unpack
from pricing_assets.algorithms.kernels import kernel

COST_UNIT = 2**32
NO_SPLIT = 2**62


class Workspace(NamedTuple):
    """Memory that one tree uses again for every node."""

    x_log_x: NDArray[np.int64]
    histogram: NDArray[np.uint32]
    """By cell: the code, shifted left by `class_bits`, plus the class. Zero between searches."""
    is_filled: NDArray[np.uint64]
    """A bit for each cell. Zero between searches."""
    cells: NDArray[np.uint32]
    left_counts: NDArray[np.uint32]
    class_costs: NDArray[np.int64]
    class_bits: np.uint64


def x_log_x_table(largest: int) -> NDArray[np.int64]:
    counts = np.arange(largest + 1, dtype=np.float64)
    return np.asarray(np.rint(counts * np.log(counts.clip(min=1)) * COST_UNIT), np.int64)


@kernel()
def new_workspace(x_log_x: NDArray[np.int64], n_classes: int) -> Workspace:
    class_bits = int(np.ceil(np.log2(n_classes)))
    n_cells = (MISSING + 1) << class_bits
    return Workspace(
        x_log_x,
        histogram=np.zeros(n_cells, np.uint32),
        is_filled=np.zeros(n_cells // 64, np.uint64),
        cells=np.zeros(n_cells + 1, np.uint32),
        left_counts=np.zeros(n_classes, np.uint32),
        class_costs=np.zeros(n_classes, np.int64),
        class_bits=np.uint64(class_bits),
    )


@kernel(inline="always")
def best_split(
    codes: NDArray[np.uint8],
    highest_code: int,
    samples: Samples,
    counts: NDArray[np.uint32],
    total: int,
    min_leaf: int,
    work: Workspace,
) -> tuple[int, int, bool]:
    """The children's cost, the highest code that goes left, and whether missing values go left.

    `counts` are the samples' class counts and `total` their sum. The cost is NO_SPLIT if no split
    leaves `min_leaf` on both sides.
    """
    x_log_x, histogram, _, cells, left_counts, class_costs, bits = work
    n_cells = n_known = _fill_cells(codes, highest_code, samples, work)
    cells[n_cells] = missing = np.uint64(MISSING) << bits
    while n_known and cells[n_known - 1] >= missing:
        n_known -= 1

    best_cost, best_position, best_n_left, missing_left = NO_SPLIT, 0, 0, False
    for missing_on_left in range(1 + (n_known < n_cells)):
        n_left = class_cost = 0
        for label in range(np.uint64(len(counts))):
            on_left = left_counts[label] = np.uint32(missing_on_left * histogram[missing + label])
            class_costs[label] = x_log_x[on_left] + x_log_x[np.uint32(counts[label] - on_left)]
            n_left, class_cost = n_left + int(on_left), class_cost + class_costs[label]
        cost_before = best_cost
        for position in range(np.uint64(n_known)):
            cell = cells[position]
            label, weight = cell - (cell >> bits << bits), histogram[cell]
            on_left = left_counts[label] = np.uint32(left_counts[label] + weight)
            own_cost = x_log_x[on_left] + x_log_x[np.uint32(counts[label] - on_left)]
            class_cost += own_cost - class_costs[label]
            class_costs[label] = own_cost
            n_left += weight
            cost = x_log_x[np.uint64(n_left)] + x_log_x[np.uint64(total - n_left)] - class_cost
            ends_code = (cells[position + np.uint64(1)] ^ cell) >> bits > 0
            is_allowed = ends_code & (min(n_left, total - n_left) >= min_leaf)
            cost |= (np.int64(is_allowed) - 1) & NO_SPLIT  # no branch, as none could be predicted
            if cost < best_cost:
                best_cost, best_position, best_n_left = cost, int(np.int64(position)), n_left
        if best_cost < cost_before:
            missing_left = missing_on_left == 1 if n_known < n_cells else 2 * best_n_left >= total

    for position in range(np.uint64(n_cells)):
        histogram[cells[position]] = 0
    code, above = cells[best_position] >> int(bits), cells[best_position + 1] >> int(bits)
    # Halfway across the codes that no row here has; past them all after the last one.
    return best_cost, MISSING - 1 if above == MISSING else (code + above - 1) // 2, missing_left


@kernel(inline="always")
def _fill_cells(
    codes: NDArray[np.uint8], highest_code: int, samples: Samples, work: Workspace
) -> int:
    """Fill the histogram, list its filled cells in rising order, and return their number."""
    histogram, is_filled, cells, bits = work.histogram, work.is_filled, work.cells, work.class_bits
    n_possible, n_cells = np.uint64(highest_code + 1) << bits, 0
    if len(samples) > n_possible // 4:
        for sample in samples:
            row, label, weight = unpack(sample)
            histogram[np.uint64(codes[row]) << bits | label] += weight
        for cell in range(n_possible):
            cells[np.uint64(n_cells)] = cell
            n_cells += histogram[cell] > 0
        return n_cells
    one, six = np.uint64(1), np.uint64(6)
    for sample in samples:
        row, label, weight = unpack(sample)
        place = np.uint64(codes[row]) << bits | label
        histogram[place] += weight
        is_filled[place >> six] |= one << (place & np.uint64(63))
    for word in range((n_possible + np.uint64(63)) >> six):
        filled, is_filled[word] = is_filled[word], 0
        while True:
            for _ in range(4):  # as many whatever the word holds, which spares a branch for each
                cells[np.uint64(n_cells)] = word << six | _trailing_zeros(filled)
                n_cells, filled = n_cells + (filled != 0), filled & (filled - one)
            if not filled:
                break
    return n_cells


def _count_trailing_zeros(_: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.cttz(values[0], context.get_constant(types.boolean, False))

    return word(word), generate


_trailing_zeros: Any = intrinsic(_count_trailing_zeros)
