"""The two stages: rate = P(any booking) × E[rate | any booking].

Each starts (`base_margin`) from what the pooled rate implies, so that with no trees their product
is the pooled rate. In training the start allows for the clicks that the row really had, so trees
learn about conversion and not about traffic; a forecast allows for the clicks that are expected.
"""

import hashlib
from dataclasses import dataclass, fields
from typing import Literal, Self

import numpy as np
import xgboost as xgb
from numpy.typing import NDArray

from pricing_assets.algorithms.arrays import Floats, Integers, Singles
from pricing_assets.algorithms.pooling.logit_normal import MARGIN, centre, expect, logistic, logit
from pricing_assets.algorithms.pooling.shifts import measure_shifts, shifted

Stage = Literal["classifier", "regressor"]
STAGES: tuple[Stage, ...] = ("classifier", "regressor")
_SHOCK_SHARE = 2 / 3  # the rest stays, so that a pattern such as the weekday's can be learned


@dataclass(frozen=True)
class PairDays:
    """Pair-days to forecast, each described from the days before it."""

    features: Singles
    rate: Floats
    sd: Floats  # of the rate's log-odds
    clicks_if_any: Floats
    click_dispersion: Floats

    def take(self, chosen: NDArray[np.bool_]) -> Self:
        return type(self)(*(getattr(self, field.name)[chosen] for field in fields(self)))

    def starts(self) -> dict[Stage, Floats]:
        """Each stage's log-odds before any tree, when clicks are 1 + a negative binomial."""
        spread = self.click_dispersion * (self.clicks_if_any - 1)
        none = expect(
            lambda rate: (1 - rate) * (1 + spread * rate) ** (-1 / self.click_dispersion),
            centre(self.rate, self.sd),
            self.sd,
        )
        return _split(self.rate, 1 - none)


@dataclass(frozen=True)
class TrainingSet(PairDays):
    """Pair-days whose day has passed with at least one click."""

    day: Integers
    clicks: Floats
    booked: Floats
    shock: Floats  # see `day_shocks`

    def between(self, first_day: int, end_day: int) -> Self:
        """The rows from one day up to, and without, another."""
        return self.take((self.day >= first_day) & (self.day < end_day))

    def digests(self) -> dict[int, bytes]:
        """For each day, a hash of everything that its rows could teach."""
        found = {}
        for day in np.unique(self.day):
            rows = self.take(self.day == day)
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
        start = _split(expected, 1 - none)[stage]
        if stage == "classifier":
            return xgb.DMatrix(rows.features, rows.booked > 0, base_margin=start, nthread=1)
        rate = rows.booked / rows.clicks
        return xgb.DMatrix(rows.features, rate, weight=rows.clicks, base_margin=start, nthread=1)


def day_shocks(day: Integers, rate: Floats, clicks: Floats, booked: Floats) -> Floats:
    """For each row, the market shift by which to excuse the pooled rate on its day.

    When a whole market jumps, trees find some feature that dates the rows and chase a move that
    the pooled rate has followed already. So most of it is put in the training start.
    """
    _, number = np.unique(day, return_inverse=True)
    shock, _ = measure_shifts(number, booked, clicks, rate, 0)
    return _SHOCK_SHARE * shock[number]


def _split(rate: Floats, any_booking: Floats) -> dict[Stage, Floats]:
    any_booking = np.clip(any_booking, rate, 1 - MARGIN)
    return {"classifier": logit(any_booking), "regressor": logit(rate / any_booking)}


@dataclass(frozen=True)
class Hyperparameters:
    """One point of the search."""

    n_trees: int
    learning_rate: float
    max_depth: int
    max_leaves: int


def train(matrix: xgb.DMatrix | None, shape: Hyperparameters, penalty: float) -> xgb.Booster | None:
    """Fit one stage. One thread, so the trees are the same on any machine."""
    if matrix is None:
        return None
    parameters = {
        "objective": "reg:logistic",
        "base_score": 0.5,  # unused beside base_margin, but estimating it fails on a single class
        "learning_rate": shape.learning_rate,
        "max_depth": shape.max_depth,
        "max_leaves": shape.max_leaves,
        "grow_policy": "lossguide",
        "reg_lambda": penalty,
        "min_child_weight": 20,
        "colsample_bynode": 0.5,
        "max_bin": 32,
        "nthread": 1,
        "seed": 0,
    }
    return xgb.train(parameters, matrix, shape.n_trees)


def load_booster(model: bytes | None) -> xgb.Booster | None:
    return xgb.Booster({"nthread": 1}, model_file=bytearray(model)) if model else None


def predict(
    booster: xgb.Booster | None, features: Singles, start: Floats, n_trees: int = 0
) -> Floats:
    """A stage's output from its first `n_trees` trees (0: all). Without a model, its start."""
    if booster is None or not len(start):
        return logistic(start)
    correction = booster.inplace_predict(
        features,
        base_margin=np.zeros(len(start)),
        predict_type="margin",
        iteration_range=(0, n_trees),
    )
    return logistic(start + correction)
