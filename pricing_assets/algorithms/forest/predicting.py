"""The forest's vote: the mean of the class shares where a row ends up in each tree."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from pricing_assets.algorithms import cores
from pricing_assets.algorithms.forest.trees import LEAF, Forest

_BLOCK = 512  # rows that descend a tree together; they and the tree stay in the cache
_FEW_DESCENTS = 2000  # take less time in plain Python than numba takes to load


def probabilities(forest: Forest, features: NDArray[np.float64]) -> NDArray[np.float32]:
    """By row, then class."""
    no_limit = len(forest.feature)
    return staged_probabilities(forest, features, [forest.n_trees], [no_limit]).squeeze((0, 1))


def staged_probabilities(
    forest: Forest, features: NDArray[np.float64], sizes: Sequence[int], depths: Sequence[int]
) -> NDArray[np.float32]:
    """What the first trees, cut off at a depth, would say: by size, depth, row and class.

    One descent of each tree serves them all. `sizes` and `depths` must rise.
    """
    values = np.require(features, np.float64, ["C", "W"])
    cut_offs = np.array(depths, dtype=np.int64)
    shape = (len(depths), len(values), forest.shares.shape[1])
    votes = np.zeros(shape, dtype=np.float32)
    staged = np.empty((len(sizes), *shape), dtype=np.float32)

    add_votes = _add_votes if len(values) * sizes[-1] <= _FEW_DESCENTS else _compiled_add_votes()

    def vote(start: int, stop: int) -> None:
        for stage, (first, size) in enumerate(zip([0, *sizes], sizes, strict=False)):
            add_votes(
                forest.starts[first:size],
                forest.feature,
                forest.threshold,
                forest.missing_left,
                forest.left,
                forest.shares,
                values,
                start,
                stop,
                cut_offs,
                np.empty(_BLOCK, dtype=np.uint32),
                votes,
            )
            staged[stage, :, start:stop] = votes[:, start:stop] / size

    cores.in_chunks(vote, len(values))
    return staged


@cache
def _compiled_add_votes() -> Callable[..., None]:
    from pricing_assets.algorithms.kernels import kernel

    return kernel()(_add_votes)


def _add_votes(
    roots: NDArray[np.int64],
    feature: NDArray[np.int32],
    threshold: NDArray[np.float64],
    missing_left: NDArray[np.bool_],
    left: NDArray[np.int32],
    shares: NDArray[np.float32],
    values: NDArray[np.float64],
    start: int,
    stop: int,
    depths: NDArray[np.int64],
    reached: NDArray[np.uint32],
    votes: NDArray[np.float32],
) -> None:
    """A block of rows descends one level at a time, so that their memory reads overlap."""
    for first in range(start, stop, _BLOCK):
        block = values[first : min(first + _BLOCK, stop)]
        for root in roots:
            for row in range(len(block)):
                reached[row] = root
            depth, moving = 0, True
            for stage in range(len(depths)):
                while moving and depth < depths[stage]:
                    depth, moving = depth + 1, False
                    for row in range(len(block)):
                        node = reached[row]
                        splits = feature[node] != LEAF
                        value = block[row, np.uint32(feature[node] * splits)]
                        is_missing = value != value
                        right = (value > threshold[node]) | (is_missing & (not missing_left[node]))
                        reached[row] = node + splits * (root + left[node] + right - node)
                        moving |= splits
                for row in range(len(block)):
                    node, place = reached[row], np.uint64(first + row)
                    for label in range(shares.shape[1]):
                        votes[stage, place, label] += shares[node, label]
