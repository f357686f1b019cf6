import numpy as np
import pytest
from scipy.stats import entropy
from sklearn.tree import DecisionTreeClassifier

from pricing_assets.algorithms.forest.growing import grow_forest
from pricing_assets.algorithms.forest.predicting import probabilities
from pricing_assets.algorithms.forest.trees import LEAF, importance


def problem(seed, n_rows=160, missing=0.0):
    """Four classes that depend on the first two of four features; two features have ties."""
    random = np.random.default_rng(seed)
    features = random.normal(size=(n_rows, 4))
    features[:, 1::2] = np.round(2 * features[:, 1::2])
    signal = features[:, 0] + features[:, 1] / 3 + random.normal(0, 0.5, n_rows)
    features[random.random(features.shape) < missing] = np.nan
    return features, np.digitize(signal, [-1, 0, 1])


def gain(labels, goes_left):
    sides = (labels[goes_left], labels[~goes_left])
    after = sum(len(side) * entropy(np.bincount(side)) for side in sides)
    return entropy(np.bincount(labels)) - after / len(labels)


def best_gain(features, labels, min_leaf):
    """Try every value of every feature, with the missing values on either side."""
    candidates = {
        ((column <= value) | (np.isnan(column) & missing_left)).tobytes()
        for column in features.T
        for value in column[~np.isnan(column)]
        for missing_left in (False, True)
    }
    splits = (np.frombuffer(candidate, dtype=bool) for candidate in candidates)
    allowed = (split for split in splits if min(split.sum(), (~split).sum()) >= min_leaf)
    return max((gain(labels, split) for split in allowed), default=0)


@pytest.mark.parametrize(("seed", "missing", "min_leaf"), [(0, 0, 1), (1, 0.2, 1), (2, 0.4, 7)])
def test_every_split_equals_a_brute_force_entropy_search(seed, missing, min_leaf):
    features, labels = problem(seed, 100, missing)
    tree = grow_forest(
        features, labels, 4, n_trees=1, max_depth=4, min_leaf=min_leaf, randomised=False
    )
    pending = [(0, features, labels, 0)]
    for node, x, y, depth in pending:
        assert tree.weight[node] == len(y)
        assert tree.shares[node] == pytest.approx(np.bincount(y, minlength=4) / len(y))
        if tree.feature[node] == LEAF:
            assert depth == 4 or best_gain(x, y, min_leaf) < 1e-9
            continue
        column = x[:, tree.feature[node]]
        left = np.where(np.isnan(column), tree.missing_left[node], column <= tree.threshold[node])
        assert gain(y, left) == pytest.approx(best_gain(x, y, min_leaf), abs=1e-12)
        pending.append((tree.left[node], x[left], y[left], depth + 1))
        pending.append((tree.left[node] + 1, x[~left], y[~left], depth + 1))
    assert len(pending) == len(tree.feature) > 7


def test_a_plain_tree_equals_scikit_learns():
    features, labels = problem(3, 250)
    ours = grow_forest(features, labels, 4, n_trees=1, max_depth=3, randomised=False)
    theirs = DecisionTreeClassifier(criterion="entropy", max_depth=3).fit(features, labels)
    assert probabilities(ours, features) == pytest.approx(theirs.predict_proba(features))
    assert importance(ours, 4) == pytest.approx(theirs.feature_importances_, abs=1e-6)


def test_being_missing_can_be_the_whole_signal():
    values = np.array([[1.0], [2.0], [3.0], [np.nan], [np.nan]])
    labels = np.array([0, 0, 0, 1, 1])
    tree = grow_forest(values, labels, 2, n_trees=1, max_depth=1, randomised=False)
    assert probabilities(tree, np.array([[1e9], [np.nan]])).tolist() == [[1, 0], [0, 1]]


def test_a_missing_value_never_seen_in_training_follows_the_majority():
    values = np.arange(10.0)[:, None]
    for labels in (values[:, 0] > 2, values[:, 0] < 7):
        tree = grow_forest(values, labels.astype(int), 2, n_trees=1, max_depth=1, randomised=False)
        assert probabilities(tree, np.array([[np.nan]])).tolist() == [[0, 1]]


def test_features_are_drawn_at_every_split_and_rows_for_every_tree():
    features, labels = problem(4, 600)
    forest = grow_forest(features, labels, 4, n_trees=40, max_depth=6)
    roots = forest.starts[:-1]
    used = [set(forest.feature[forest.tree == tree]) - {LEAF} for tree in range(40)]
    assert min(map(len, used)) > 2  # one split sees only two
    assert len(set(forest.feature[roots])) > 2
    assert len(np.unique(forest.shares[roots], axis=0)) == 40
    assert set(forest.weight[roots]) == {600}


def test_the_bootstrap_sample_can_be_capped():
    forest = grow_forest(*problem(4, 600), 4, n_trees=3, max_depth=2, max_draws=50)
    assert set(forest.weight[forest.starts[:-1]]) == {50}


def test_a_forest_beats_one_tree_on_new_rows():
    (features, labels), (new, truth) = problem(5, 600, 0.1), problem(6, 3000, 0.1)
    forest = grow_forest(features, labels, 4, n_trees=60, max_depth=10)
    tree = grow_forest(features, labels, 4, n_trees=1, max_depth=10, randomised=False)
    of_forest, of_tree = (np.mean(probabilities(m, new).argmax(1) == truth) for m in (forest, tree))
    assert of_forest > of_tree + 0.03


def test_the_thread_count_changes_nothing(monkeypatch):
    features, labels = problem(7, 700, 0.1)
    answers = []
    for threads in "13":
        monkeypatch.setenv("PRICING_THREADS", threads)
        forest = grow_forest(features, labels, 4, n_trees=12, max_depth=6)
        answers.append(probabilities(forest, features))
    assert np.array_equal(*answers)


@pytest.mark.parametrize("value", [1.0, np.nan])
@pytest.mark.parametrize("n_rows", [1, 30])
def test_with_nothing_to_split_on_a_tree_is_one_leaf(value, n_rows):
    features = np.full((n_rows, 3), value)
    forest = grow_forest(features, np.arange(n_rows) % 2, 2, n_trees=2, max_depth=5, min_leaf=2)
    assert forest.feature.tolist() == [LEAF, LEAF]
    assert importance(forest, 3).tolist() == [0, 0, 0]
    assert probabilities(forest, features).sum(axis=1) == pytest.approx(1)


def test_a_favoured_feature_is_open_to_every_split():
    features, _ = problem(8, 200)
    features[:, 0] = labels = np.arange(200) % 2
    forest = grow_forest(features, labels, 2, n_trees=30, max_depth=3, n_favoured=1)
    assert forest.feature.tolist() == [0, LEAF, LEAF] * 30


def test_rows_are_drawn_in_proportion_to_their_weights():
    labels = np.arange(900) % 3
    weights = np.array([1.0, 0.0, 3.0])[labels]
    forest = grow_forest(np.ones((900, 1)), labels, 3, n_trees=20, max_depth=1, row_weights=weights)
    assert forest.shares.mean(axis=0) == pytest.approx([0.25, 0, 0.75], abs=0.01)
