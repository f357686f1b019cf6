"""80% ranges: conformal limits, in units of each listing's expected error."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import xgboost as xgb

from pricing_assets.algorithms import cores
from pricing_assets.algorithms.arrays import Floats, Integers, Singles
from pricing_assets.algorithms.conformal import conformal_limits
from pricing_assets.algorithms.normal import Z_80
from pricing_assets.listings.recommender.fold import TREE_PARAMETERS

COVERAGE = 0.8

_ROUNDS = 40
_ERROR_BOUNDS = (0.01, 1.5)  # so that neither a lucky hit nor a placeholder sets the expected error


@dataclass(frozen=True)
class Ranges:
    spreads: list[xgb.Booster]
    """For each fold, the expected error as learned from the others. Empty in a small city."""
    limits: tuple[float, float]

    @classmethod
    def fit(
        cls, errors: Singles, clues: Singles, weights: Singles, folds: Integers, n_spreads: int
    ) -> Self:
        """From the held-out errors of every priced listing, outliers included."""
        sizes = np.abs(errors).clip(*_ERROR_BOUNDS)

        def fit_spread(fold: int) -> xgb.Booster:
            others, threads = folds != fold, cores.available()
            data = xgb.QuantileDMatrix(
                clues[others],
                sizes[others],
                weight=weights[others],
                max_bin=TREE_PARAMETERS["max_bin"],
                nthread=threads,
            )
            parameters = {"objective": "reg:gamma", "eta": 0.12, "max_depth": 4, "nthread": threads}
            return xgb.train(TREE_PARAMETERS | parameters | {"min_child_weight": 40}, data, _ROUNDS)

        spreads = cores.in_parallel(fit_spread, range(n_spreads))
        unscaled = cls(spreads, (0, 0))
        scaled = errors.astype(float)
        for fold in np.unique(folds):
            scaled[folds == fold] /= unscaled.expected_error(fold, clues[folds == fold])
        return cls(spreads, conformal_limits(scaled, COVERAGE))

    def expected_error(self, fold: int, clues: Singles) -> Singles:
        if not self.spreads:
            return np.ones(len(clues), np.float32)
        self.spreads[fold].set_param({"nthread": cores.available()})
        return np.asarray(self.spreads[fold].inplace_predict(clues))

    def widths(self, expected_error: Floats, doubt: Floats) -> tuple[Floats, Floats]:
        """Below and above the log price. `doubt` is a further variance, of what is not known."""
        below, above = (
            np.sqrt((limit * expected_error) ** 2 + Z_80**2 * doubt) for limit in self.limits
        )
        return below, above
