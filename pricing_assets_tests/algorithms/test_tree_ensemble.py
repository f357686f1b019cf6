import numpy as np
import pytest
import xgboost as xgb

from pricing_assets.algorithms import tree_walk
from pricing_assets.algorithms.tree_ensemble import TreeEnsemble


@pytest.mark.parametrize("parameters", [{"max_depth": 1}, {"max_depth": 9}, {"gamma": 1e9}])
def test_it_predicts_what_xgboost_does(parameters):
    random = np.random.default_rng(0)
    # Whole numbers, so that many values lie exactly on a threshold.
    matrix = random.integers(-5, 5, (2000, 4)).astype(np.float32)
    target = matrix[:, 0] * matrix[:, 1] + random.normal(size=2000)
    data = xgb.DMatrix(matrix[:500], target[:500])
    booster = xgb.train(parameters | {"base_score": 0, "nthread": 1}, data, 20)
    expected = booster.inplace_predict(matrix)
    ours = TreeEnsemble.of(booster.save_raw("json"))
    assert ours.predict(matrix) == pytest.approx(expected, abs=1e-4)
    assert np.array_equal(tree_walk.predict(ours, matrix[:1999]), ours.predict(matrix[:1999]))
    expected = booster.inplace_predict(matrix, iteration_range=(0, 7))
    assert ours.first(7).predict(matrix) == pytest.approx(expected, abs=1e-4)
