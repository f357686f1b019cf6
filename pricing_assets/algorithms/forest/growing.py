"""Growing trees, and a forest of them."""

import math

import numpy as np
from numpy.typing import NDArray

from pricing_assets.algorithms import cores
from pricing_assets.algorithms.forest.binning import MISSING, bin_features
from pricing_assets.algorithms.forest.splitting import (
    Workspace,
    best_split,
    new_workspace,
    x_log_x_table,
)
from pricing_assets.algorithms.forest.trees import LEAF, Forest
from pricing_assets.algorithms.kernels import kernel

# The columns of a node while its tree grows. Its rows are rows[_START:_STOP].
_FEATURE, _CODE, _MISSING_LEFT, _LEFT, _START, _STOP, _DEPTH = range(7)
_LEAST_GAIN = 1e-7  # less than this is rounding error


def grow_forest(
    features: NDArray[np.float64],
    labels: NDArray[np.integer],
    n_classes: int,
    *,
    n_trees: int,
    max_depth: int,
    min_leaf: int = 1,
    max_draws: int | None = None,
    row_weights: NDArray[np.float64] | None = None,
    n_favoured: int = 0,
    randomised: bool = True,
    seed: int = 0,
) -> Forest:
    """Fit labels from 0 to `n_classes - 1` (at most 256 classes). Features may be NaN.

    Each tree sees a bootstrap sample of at most `max_draws` rows, drawn in proportion to
    `row_weights`. Each split sees the first `n_favoured` features and the square root of the rest.
    Without `randomised` both see everything once, which gives a plain decision tree.

    A tree depends only on the data, `seed` and its number, and its top levels not on `max_depth`.
    """
    n_rows, n_features = features.shape
    binned = bin_features(features)
    classes = labels.astype(np.uint8)
    n_draws = min(n_rows, max_draws or n_rows) if randomised else n_rows
    n_others = n_features - n_favoured
    n_drawn = math.isqrt(n_others) if randomised else n_others
    x_log_x = x_log_x_table(n_draws)
    most_nodes = 2 * min(2**max_depth, max(1, n_draws // min_leaf)) - 1
    running_weight = None if row_weights is None else np.cumsum(row_weights)

    def draw_rows(random: np.random.Generator) -> NDArray[np.int64]:
        if not randomised:
            return np.arange(n_rows)
        if running_weight is None:
            return random.integers(n_rows, size=n_draws)
        # Searching in rising order keeps to the cache.
        marks: NDArray[np.float64] = np.sort(random.random(n_draws)) * running_weight[-1]
        return np.searchsorted(running_weight, marks)

    def grow(tree: int) -> tuple[NDArray[np.int32], NDArray[np.uint32]]:
        random = np.random.default_rng([seed, tree])
        weights = np.bincount(draw_rows(random), minlength=n_rows).astype(np.uint32)
        rows = np.flatnonzero(weights > 0).astype(np.uint32)
        nodes = np.zeros((most_nodes, _DEPTH + 1), dtype=np.int32)
        counts = np.zeros((most_nodes, n_classes), dtype=np.uint32)
        n_nodes = _grow_tree(
            binned.codes,
            classes,
            weights,
            rows,
            np.empty_like(rows),
            np.arange(n_features),
            n_favoured,
            random.random((most_nodes, n_drawn)),
            max_depth,
            min_leaf,
            new_workspace(x_log_x, n_classes),
            nodes,
            counts,
        )
        return nodes[:n_nodes, :_START].copy(), counts[:n_nodes].copy()

    node_parts, count_parts = zip(*cores.in_parallel(grow, range(n_trees)), strict=True)
    feature, code, missing_left, left = np.concatenate(node_parts).T.copy()
    counts = np.concatenate(count_parts).astype(np.float32)
    weight = counts @ np.ones(n_classes, dtype=np.float32)
    return Forest(
        starts=np.cumsum([0, *map(len, node_parts)]),
        feature=feature,
        threshold=np.where(feature == LEAF, np.inf, binned.thresholds[feature, code]),
        missing_left=missing_left.astype(np.bool_),
        left=left,
        weight=weight.astype(np.int32),
        shares=counts / weight[:, None],
    )


@kernel()
def _grow_tree(
    codes: NDArray[np.uint8],
    labels: NDArray[np.uint8],
    weights: NDArray[np.uint32],
    rows: NDArray[np.uint32],
    spare_rows: NDArray[np.uint32],
    feature_order: NDArray[np.int64],
    n_favoured: int,
    chances: NDArray[np.float64],
    max_depth: int,
    min_leaf: int,
    work: Workspace,
    nodes: NDArray[np.int32],
    counts: NDArray[np.uint32],
) -> int:
    """Fill `nodes` and their class `counts` breadth first, and return how many there are.

    `chances` holds each node's uniform numbers, one for each feature that it draws.
    """
    n_features, n_tried = len(feature_order), n_favoured + chances.shape[1]
    nodes[0, _STOP] = len(rows)
    node, n_nodes = -1, 1
    while node + 1 < n_nodes:
        node += 1
        nodes[node, _FEATURE] = nodes[node, _LEFT] = LEAF
        start, stop, depth = nodes[node, _START], nodes[node, _STOP], nodes[node, _DEPTH]
        own_rows, own_counts = rows[start:stop], counts[node]
        for row in own_rows:
            own_counts[labels[row]] += weights[row]
        total, cost = 0, 0.0
        for count in own_counts:
            total += count
            cost -= work.x_log_x[count]
        best_cost = cost + work.x_log_x[total] - _LEAST_GAIN
        if depth == max_depth or total < 2 * min_leaf or best_cost < 0:
            continue

        best_feature, best_code, missing_left = LEAF, 0, False
        for turn in range(n_features):
            if n_favoured <= turn < n_tried:  # one more step of a shuffle
                other = turn + int(chances[node, turn - n_favoured] * (n_features - turn))
                feature_order[turn], feature_order[other] = (
                    feature_order[other],
                    feature_order[turn],
                )
            if turn >= n_tried and best_feature != LEAF:
                break  # further features only stand in for ones that cannot split
            feature = feature_order[turn]
            cost, code, goes_left = best_split(
                codes[feature], labels, weights, own_rows, own_counts, min_leaf, work
            )
            if cost < best_cost:
                best_cost, best_feature, best_code, missing_left = cost, feature, code, goes_left
        if best_feature == LEAF:
            continue

        middle = start + _partition(
            own_rows, spare_rows, codes[best_feature], best_code, missing_left
        )
        nodes[node, _FEATURE], nodes[node, _CODE] = best_feature, best_code
        nodes[node, _MISSING_LEFT], nodes[node, _LEFT] = missing_left, n_nodes
        nodes[n_nodes, _START], nodes[n_nodes, _STOP] = start, middle
        nodes[n_nodes + 1, _START], nodes[n_nodes + 1, _STOP] = middle, stop
        nodes[n_nodes, _DEPTH] = nodes[n_nodes + 1, _DEPTH] = depth + 1
        n_nodes += 2
    return n_nodes


@kernel(inline="always")
def _partition(
    rows: NDArray[np.uint32],
    spare: NDArray[np.uint32],
    codes: NDArray[np.uint8],
    highest_left: int,
    missing_left: bool,
) -> int:
    """Move the rows that go left to the front, keeping their order, and return their number."""
    n_left = n_right = 0
    for row in rows:
        code = codes[row]
        goes_left = (code <= highest_left) | ((code == MISSING) & missing_left)
        # Writing to both sides is cheaper than a branch that cannot be predicted.
        rows[np.uint64(n_left)] = spare[np.uint64(n_right)] = row
        n_left += goes_left
        n_right += 1 - goes_left
    for position in range(n_right):
        rows[n_left + position] = spare[position]
    return n_left
