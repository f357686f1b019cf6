import numpy as np
import pytest

from pricing_assets.algorithms.forest.growing import grow_forest
from pricing_assets.algorithms.forest.predicting import probabilities, staged_probabilities
from pricing_assets.algorithms.forest.trees import LEAF
from pricing_assets_tests.algorithms.forest.test_growing import problem


def walk(forest, root, values):
    node = root
    while forest.feature[node] != LEAF:
        value = values[forest.feature[node]]
        left = forest.missing_left[node] if np.isnan(value) else value <= forest.threshold[node]
        node = root + forest.left[node] + (not left)
    return forest.shares[node]


def test_the_vote_equals_walking_each_tree():
    forest = grow_forest(*problem(0, 400, 0.2), 4, n_trees=4, max_depth=7)
    new, _ = problem(1, 2300, 0.2)
    expected = [np.mean([walk(forest, root, row) for root in forest.starts[:-1]], 0) for row in new]
    np.testing.assert_allclose(probabilities(forest, new), expected, atol=1e-6)


def test_a_big_forest_answers_for_every_smaller_one():
    features, labels = problem(2, 500, 0.1)
    sizes, depths = [2, 9], [1, 4, 20]
    big = grow_forest(features, labels, 4, n_trees=9, max_depth=20)
    staged = staged_probabilities(big, features, sizes, depths)
    for size, depth in np.ndindex(2, 3):
        small = grow_forest(features, labels, 4, n_trees=sizes[size], max_depth=depths[depth])
        assert staged[size, depth] == pytest.approx(probabilities(small, features))


def test_no_rows_give_no_answers():
    forest = grow_forest(*problem(3), 4, n_trees=2, max_depth=2)
    assert probabilities(forest, np.empty((0, 4))).shape == (0, 4)


def test_a_few_rows_get_the_same_votes_as_among_many():
    features, labels = problem(1, 400, 0.2)
    forest = grow_forest(features, labels, 4, n_trees=30, max_depth=6)
    assert np.array_equal(probabilities(forest, features[:3]), probabilities(forest, features)[:3])
