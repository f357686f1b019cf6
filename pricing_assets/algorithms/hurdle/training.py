"""Training one stage with XGBoost. Forecasting needs none of this."""

import hashlib
from dataclasses import dataclass, fields
from typing import Self

import numpy as np
import xgboost as xgb

from pricing_assets.algorithms.arrays import Floats, Integers
from pricing_assets.algorithms.hurdle.stages import PairDays, Stage, split_rate
from pricing_assets.algorithms.pooling.logit_normal import centre, expect
from pricing_assets.algorithms.pooling.shifts import measure_shifts, shifted

_SHOCK_SHARE = 2 / 3  # the rest stays, so that a pattern such as the weekday's can be learned
_BINS = 32
_BINNED_ROWS = 2000  # enough to place the bins; placing them by all rows takes as long as training


@dataclass(frozen=True)
class TrainingSet(PairDays):
    """Pair-days whose day has passed with at least one click, in order of day."""

    day: Integers
    clicks: Floats
    booked: Floats
    shock: Floats  # see `day_shocks`

    def between(self, first_day: int, end_day: int) -> Self:
        """The rows from one day up to, and without, another."""
        return self.take(slice(*np.searchsorted(self.day, [first_day, end_day])))

    def digests(self) -> dict[int, bytes]:
        """For each day, a hash of everything that its rows could teach."""
        found = {}
        for day in np.unique(self.day):
            rows = self.between(day, day + 1)
            parts = (getattr(rows, field.name).tobytes() for field in fields(rows))
            found[int(day)] = hashlib.sha256(b"".join(parts)).digest()
        return found

    def matrix(self, stage: Stage) -> xgb.DMatrix | None:
        """What a stage trains on, or None if there is nothing."""
        rows = self if stage == "classifier" else self.take(self.booked > 0)
        if not len(rows.day):
            return None
        expected = shifted(rows.rate, rows.shock)
        none = expect(lambda rate: (1 - rate) ** rows.clicks, centre(expected, rows.sd), rows.sd)
        start = split_rate(expected, 1 - none)[stage]
        some = rows.features[:: len(start) // _BINNED_ROWS + 1]
        bins = xgb.QuantileDMatrix(some, max_bin=_BINS, nthread=1)
        matrix = xgb.QuantileDMatrix(rows.features, ref=bins, max_bin=_BINS, nthread=1)
        if stage == "classifier":
            matrix.set_info(label=rows.booked > 0, base_margin=start)
        else:
            matrix.set_info(label=rows.booked / rows.clicks, weight=rows.clicks, base_margin=start)
        return matrix


def day_shocks(day: Integers, rate: Floats, clicks: Floats, booked: Floats) -> Floats:
    """For each row, the market shift by which to excuse the pooled rate on its day.

    When a whole market jumps, trees find some feature that dates the rows and chase a move that
    the pooled rate has followed already. So most of it is put in the training start.
    """
    _, number = np.unique(day, return_inverse=True)
    shock, _ = measure_shifts(number, booked, clicks, rate, 0)
    return _SHOCK_SHARE * shock[number]


@dataclass(frozen=True)
class Hyperparameters:
    """One point of the search."""

    n_trees: int
    learning_rate: float
    max_depth: int
    max_leaves: int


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
    for tree in range(
        shape.n_trees
    ):  # xgb.train's callbacks take longer than a small market's trees
        booster.update(matrix, tree)
    return bytes(booster.save_raw("json"))


def importance(model: bytes, n_features: int) -> list[float]:
    """Each feature's share of a stage's total gain."""
    gains = np.zeros(n_features)
    if model:
        booster = xgb.Booster({"nthread": 1}, model_file=bytearray(model))
        for name, gain in booster.get_score(importance_type="total_gain").items():
            gains[int(name.removeprefix("f"))] = gain
    return list(gains / (gains.sum() or 1))
