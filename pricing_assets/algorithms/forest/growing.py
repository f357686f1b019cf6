"""Growing trees, and a forest of them."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pricing_assets.algorithms import cores
from pricing_assets.algorithms.forest.binning import MISSING, bin_features
from pricing_assets.algorithms.forest.sampling import Samples, bootstrap, uniform, unpack
from pricing_assets.algorithms.forest.splitting import (
    COST_UNIT,
    Workspace,
    best_split,
    new_workspace,
    x_log_x_table,
)
from pricing_assets.algorithms.forest.trees import LEAF, Forest
from pricing_assets.algorithms.kernels import kernel

# The columns of a node while its tree grows. Its rows are samples[_START:_STOP].
_FEATURE, _CODE, _MISSING_LEFT, _LEFT, _START, _STOP, _DEPTH = range(7)
_LEAST_GAIN = COST_UNIT // 10**7  # less than this is rounding error


class _Training(NamedTuple):
    codes: NDArray[np.uint8]
    highest_codes: NDArray[np.uint8]
    labels: NDArray[np.uint8]
    n_classes: int
    chances: NDArray[np.float64]


class _Rules(NamedTuple):
    n_draws: int
    n_favoured: int
    n_drawn: int
    """The features that each split draws, beside the favoured ones."""
    max_depth: int
    min_leaf: int
    most_nodes: int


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
    n_draws = min(n_rows, max_draws or n_rows) if randomised else n_rows
    rules = _Rules(
        n_draws=n_draws * randomised,
        n_favoured=n_favoured if randomised else n_features,
        n_drawn=math.isqrt(n_features - n_favoured) * randomised,
        max_depth=max_depth,
        min_leaf=min_leaf,
        most_nodes=2 * min(2**max_depth, max(1, n_draws // min_leaf)) - 1,
    )
    chances = np.empty(0) if row_weights is None else row_weights / row_weights.max()
    training = _Training(
        binned.codes, binned.codes.max(axis=1), labels.astype(np.uint8), n_classes, chances
    )
    states = np.random.SeedSequence(seed).generate_state(n_trees, np.uint64).view(np.uint64)
    x_log_x = x_log_x_table(n_draws)
    chunks = cores.in_chunks(
        lambda start, stop: _grow_trees(training, rules, x_log_x, states[start:stop]), n_trees
    )
    node_parts, count_parts = zip(*(tree for chunk in chunks for tree in chunk), strict=True)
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
def _grow_trees(
    training: _Training, rules: _Rules, x_log_x: NDArray[np.int64], states: NDArray[np.uint64]
) -> list[tuple[NDArray[np.int32], NDArray[np.uint32]]]:
    """The nodes and their class counts, for a tree from each random state."""
    work, trees = new_workspace(x_log_x, training.n_classes), []
    for state in states:
        samples, state = bootstrap(training.labels, rules.n_draws, training.chances, state)
        nodes = np.zeros((rules.most_nodes, _DEPTH + 1), np.int32)
        counts = np.zeros((rules.most_nodes, training.n_classes), np.uint32)
        spare, order = np.empty_like(samples), np.arange(len(training.codes))
        n_nodes = _grow_tree(training, rules, samples, spare, order, state, work, nodes, counts)
        trees.append((nodes[:n_nodes, :_START].copy(), counts[:n_nodes].copy()))
    return trees


@kernel(_nrt=False)  # it allocates nothing, and need not count references to its arrays
def _grow_tree(
    training: _Training,
    rules: _Rules,
    samples: Samples,
    spare: Samples,
    feature_order: NDArray[np.int64],
    state: np.uint64,
    work: Workspace,
    nodes: NDArray[np.int32],
    counts: NDArray[np.uint32],
) -> int:
    """Fill `nodes` and their class `counts` breadth first, and return how many there are."""
    codes, highest_codes = training.codes, training.highest_codes
    _, n_favoured, n_drawn, max_depth, min_leaf, _ = rules
    n_features, n_tried = len(feature_order), n_favoured + n_drawn
    nodes[0, _STOP] = len(samples)
    _count(samples, counts[0])
    node, n_nodes = -1, 1
    while node + 1 < n_nodes:
        node += 1
        nodes[node, _FEATURE] = nodes[node, _LEFT] = LEAF
        start, stop, depth = nodes[node, _START], nodes[node, _STOP], nodes[node, _DEPTH]
        own_samples, own_counts = samples[start:stop], counts[node]
        total = cost = 0
        for count in own_counts:
            total += count
            cost -= work.x_log_x[count]
        best_cost = cost + work.x_log_x[total] - _LEAST_GAIN
        if depth == max_depth or total < 2 * min_leaf or best_cost < 0:
            continue

        best_feature, best_code, missing_left = LEAF, 0, False
        for turn in range(n_features):
            if n_favoured <= turn < n_tried:  # one more step of a shuffle
                place, state = uniform(state)
                other = turn + int(place * (n_features - turn))
                feature_order[turn], feature_order[other] = (
                    feature_order[other],
                    feature_order[turn],
                )
            if turn >= n_tried and best_feature != LEAF:
                break  # further features only stand in for ones that cannot split
            feature = feature_order[turn]
            cost, code, goes_left = best_split(
                codes[feature],
                highest_codes[feature],
                own_samples,
                own_counts,
                total,
                min_leaf,
                work,
            )
            if cost < best_cost:
                best_cost, best_feature, best_code, missing_left = cost, feature, code, goes_left
        if best_feature == LEAF:
            continue

        middle = start + _partition(
            own_samples, spare, codes[best_feature], best_code, missing_left
        )
        nodes[node, _FEATURE], nodes[node, _CODE] = best_feature, best_code
        nodes[node, _MISSING_LEFT], nodes[node, _LEFT] = missing_left, n_nodes
        nodes[n_nodes, _START], nodes[n_nodes, _STOP] = start, middle
        nodes[n_nodes + 1, _START], nodes[n_nodes + 1, _STOP] = middle, stop
        nodes[n_nodes, _DEPTH] = nodes[n_nodes + 1, _DEPTH] = depth + 1
        # Counting the smaller child gives both.
        smaller = n_nodes + (middle - start > stop - middle)
        _count(samples[nodes[smaller, _START] : nodes[smaller, _STOP]], counts[smaller])
        for label in range(len(own_counts)):
            counts[2 * n_nodes + 1 - smaller, label] = own_counts[label] - counts[smaller, label]
        n_nodes += 2
    return n_nodes


@kernel(inline="always")
def _count(samples: Samples, counts: NDArray[np.uint32]) -> None:
    for sample in samples:
        _, label, weight = unpack(sample)
        counts[label] += weight


@kernel(inline="always")
def _partition(
    samples: Samples,
    spare: Samples,
    codes: NDArray[np.uint8],
    highest_left: int,
    missing_left: bool,
) -> int:
    """Move the rows that go left to the front, keeping their order, and return their number."""
    n_left = n_right = 0
    for sample in samples:
        code = codes[unpack(sample)[0]]
        goes_left = (code <= highest_left) | ((code == MISSING) & missing_left)
        # Writing to both sides is cheaper than a branch that cannot be predicted.
        samples[np.uint64(n_left)] = spare[np.uint64(n_right)] = sample
        n_left += goes_left
        n_right += 1 - goes_left
    for position in range(n_right):
        samples[np.uint64(n_left + position)] = spare[position]
    return n_left
