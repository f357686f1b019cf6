"""80% ranges: conformal limits, in units of each listing's expected error.

The expected error depends on no monotone number, so both ends move in step with the price.
"""

from dataclasses import dataclass

import numpy as np

from pricing_assets.algorithms.arrays import Floats, Integers
from pricing_assets.algorithms.normal import Z_80
from pricing_assets.algorithms.tree_ensemble import TreeEnsemble
from pricing_assets.listings.recommender.blend import Inputs, by_fold
from pricing_assets.listings.recommender.encoder import Encoder

COVERAGE = 0.8


@dataclass(frozen=True)
class Ranges:
    spreads: list[TreeEnsemble]
    """For each fold, the log of the expected error. Empty in a small city."""
    limits: tuple[float, float]

    def expected_errors(self, encoder: Encoder, inputs: Inputs, rows: Integers) -> Floats:
        if not self.spreads:
            return np.ones(len(rows))
        logs = by_fold(self.spreads, encoder, inputs, rows, free_only=True)
        return np.asarray(np.exp(logs.mean(axis=1)))

    def widths(self, expected_errors: Floats, added_variance: Floats) -> tuple[Floats, Floats]:
        """Below and above the log price. `added_variance` is that of what is not known."""
        below, above = (
            np.sqrt((limit * expected_errors) ** 2 + Z_80**2 * added_variance)
            for limit in self.limits
        )
        return below, above
