"""The two stages: rate = P(any booking) × E[rate | any booking].

Each starts (`base_margin`) from what the pooled rate implies, so that with no trees their product
is the pooled rate. In training the start allows for the clicks that the row really had, so trees
learn about conversion and not about traffic; a forecast allows for the clicks that are expected.
"""

import json
from dataclasses import dataclass, fields
from typing import Literal, Self

import numpy as np
from numpy.typing import NDArray

from pricing_assets.algorithms.arrays import Floats, Singles
from pricing_assets.algorithms.pooling.logit_normal import MARGIN, centre, expect, logistic, logit
from pricing_assets.algorithms.tree_ensemble import TreeEnsemble

Stage = Literal["classifier", "regressor"]
STAGES: tuple[Stage, ...] = ("classifier", "regressor")


@dataclass(frozen=True)
class PairDays:
    """Pair-days to forecast, each described from the days before it."""

    features: Singles
    rate: Floats
    sd: Floats  # of the rate's log-odds
    clicks_if_any: Floats
    click_dispersion: Floats

    def take(self, chosen: NDArray[np.bool_] | slice) -> Self:
        return type(self)(*(getattr(self, field.name)[chosen] for field in fields(self)))

    def starts(self) -> dict[Stage, Floats]:
        """Each stage's log-odds before any tree, when clicks are 1 + a negative binomial."""
        spread = self.click_dispersion * (self.clicks_if_any - 1)
        none = expect(
            lambda rate: (1 - rate) * (1 + spread * rate) ** (-1 / self.click_dispersion),
            centre(self.rate, self.sd),
            self.sd,
        )
        return split_rate(self.rate, 1 - none)


def split_rate(rate: Floats, any_booking: Floats) -> dict[Stage, Floats]:
    """The stages' log-odds, whose product is the rate."""
    any_booking = np.clip(any_booking, rate, 1 - MARGIN)
    return {"classifier": logit(any_booking), "regressor": logit(rate / any_booking)}


def load_trees(model: bytes | None) -> TreeEnsemble | None:
    return TreeEnsemble.of(model) if model else None


def first_trees(model: bytes, n_trees: int) -> bytes:
    """XGBoost's JSON of a model's first trees."""
    if not model:
        return model
    saved = json.loads(model)
    forest = saved["learner"]["gradient_booster"]["model"]
    forest["gbtree_model_param"]["num_trees"] = str(n_trees)
    del forest["trees"][n_trees:], forest["tree_info"][n_trees:]
    del forest["iteration_indptr"][n_trees + 1 :]
    return json.dumps(saved, separators=(",", ":")).encode()


def importance(model: bytes, n_features: int) -> list[float]:
    """Each feature's share of a stage's total gain."""
    gains = np.zeros(n_features)
    for tree in json.loads(model)["learner"]["gradient_booster"]["model"]["trees"] if model else ():
        is_split = np.array(tree["left_children"]) >= 0
        np.add.at(gains, tree["split_indices"], is_split * tree["loss_changes"])
    return list(gains / (gains.sum() or 1))


def predict(trees: TreeEnsemble | None, features: Singles, start: Floats) -> Floats:
    """A stage's output. Without a model, its start."""
    return logistic(start if trees is None else start + trees.predict(features))
