"""Training one stage with XGBoost. Forecasting needs none of this."""

import xgboost as xgb

from pricing_assets.algorithms.hurdle.stages import Stage, split_rate
from pricing_assets.algorithms.hurdle.training import Hyperparameters, TrainingSet
from pricing_assets.algorithms.pooling.logit_normal import centre, expect
from pricing_assets.algorithms.pooling.shifts import shifted

_BINS = 32
_BINNED_ROWS = 2000  # enough to place the bins; placing them by all rows takes as long as training


def matrix(rows: TrainingSet, stage: Stage) -> xgb.DMatrix | None:
    """What a stage trains on, or None if there is nothing."""
    rows = rows if stage == "classifier" else rows.take(rows.booked > 0)
    if not len(rows.day):
        return None
    expected = shifted(rows.rate, rows.shock)
    none = expect(lambda rate: (1 - rate) ** rows.clicks, centre(expected, rows.sd), rows.sd)
    start = split_rate(expected, 1 - none)[stage]
    some = rows.features[:: len(start) // _BINNED_ROWS + 1]
    bins = xgb.QuantileDMatrix(some, max_bin=_BINS, nthread=1)
    whole = xgb.QuantileDMatrix(rows.features, ref=bins, max_bin=_BINS, nthread=1)
    if stage == "classifier":
        whole.set_info(label=rows.booked > 0, base_margin=start)
    else:
        whole.set_info(label=rows.booked / rows.clicks, weight=rows.clicks, base_margin=start)
    return whole


def train(matrix: xgb.DMatrix | None, shape: Hyperparameters, penalty: float) -> bytes:
    """One stage as XGBoost's JSON, or empty. One thread, so the trees are the same anywhere."""
    if matrix is None:
        return b""
    parameters = {
        "objective": "reg:logistic",
        "base_score": 0.5,  # unused beside base_margin, but estimating it fails on a single class
        "learning_rate": shape.learning_rate,
        "max_depth": shape.max_depth,
        "max_leaves": shape.max_leaves,
        # The same trees either way if the leaves do not bind, but a level at a time is quicker.
        "grow_policy": "lossguide" if shape.max_leaves < 2**shape.max_depth else "depthwise",
        "reg_lambda": penalty,
        "min_child_weight": 20,
        "colsample_bynode": 0.5,
        "max_bin": _BINS,
        "nthread": 1,
        "seed": 0,
    }
    booster = xgb.Booster(parameters, [matrix])
    # xgb.train's callbacks take longer than a small market's trees.
    for tree in range(shape.n_trees):
        booster.update(matrix, tree)
    return bytes(booster.save_raw("json"))
