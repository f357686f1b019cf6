"""Training the trees, with XGBoost."""

from typing import Any

import numpy as np
import xgboost as xgb

from pricing_assets.algorithms import cores
from pricing_assets.algorithms.arrays import Floats, Singles
from pricing_assets.algorithms.tree_ensemble import TreeEnsemble
from pricing_assets.listings.recommender.settings import RecommenderSettings

_BINS = 64
_PARAMETERS = {"max_bin": _BINS, "subsample": 0.8, "colsample_bynode": 0.3, "reg_lambda": 8}
_LISTINGS_FOR_ALL_TREES, _LEAST_TREE_SHARE = 25_000, 0.3
_SPREAD_ROUNDS = 30
_ERROR_BOUNDS = (0.01, 1.5)  # so that neither a lucky hit nor a wild price sets the expected error


def fit_price_trees(
    matrix: Singles,
    n_monotone: int,
    target: Floats,
    weights: Floats,
    settings: RecommenderSettings,
    seed: int,
) -> TreeEnsemble:
    """Their sum never falls as any of the first `n_monotone` columns rises."""
    labels, scaled = target.astype(np.float32), weights.astype(np.float32)

    def pseudo_huber(prediction: Singles, _: xgb.DMatrix) -> tuple[Singles, Singles]:
        # Reweighted least squares. XGBoost's own version uses the true curvature, which vanishes
        # for large errors and so takes wild steps.
        error = prediction - labels
        curvature = scaled / np.sqrt(1 + (error / settings.recommender_robust_scale) ** 2)
        return error * curvature, curvature

    parameters = {
        "eta": settings.recommender_learning_rate,
        "max_depth": settings.recommender_tree_depth,
        "min_child_weight": 3,
        "monotone_constraints": tuple(int(c < n_monotone) for c in range(matrix.shape[1])),
        "base_score": 0,
        "seed": seed,
    }
    share = np.clip(np.sqrt(len(target) / _LISTINGS_FOR_ALL_TREES), _LEAST_TREE_SHARE, 1)
    rounds = int(np.ceil(share * settings.recommender_trees))
    return _train(parameters, matrix, target, weights, rounds, pseudo_huber)


def fit_spread_trees(matrix: Singles, errors: Floats, weights: Floats) -> TreeEnsemble:
    """Their sum is the log of the error's expected size, against the mean size."""
    sizes = np.abs(errors).clip(*_ERROR_BOUNDS)
    parameters = {
        "objective": "reg:gamma",
        "eta": 0.15,
        "max_depth": 4,
        "min_child_weight": 40,
        "base_score": 1,
    }
    relative = sizes / np.average(sizes, weights=weights)
    return _train(parameters, matrix, relative, weights, _SPREAD_ROUNDS)


def _train(
    parameters: dict[str, Any],
    matrix: Singles,
    target: Floats,
    weights: Floats,
    rounds: int,
    objective: Any = None,
) -> TreeEnsemble:
    threads = cores.available()
    data = xgb.QuantileDMatrix(matrix, target, max_bin=_BINS, nthread=threads)
    data.set_weight(weights)  # after the bins are cut, which takes longer with weights
    booster = xgb.train(
        _PARAMETERS | parameters | {"nthread": threads}, data, rounds, obj=objective
    )
    return TreeEnsemble.of(booster.save_raw("json"))
