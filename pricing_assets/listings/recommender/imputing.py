"""Sizes that a listing does not state, from those that it does.

A missing size is the room type's mean, moved by how far the stated sizes are from theirs. No slope
is negative, so one more bedroom never makes the place smaller in another way.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from pricing_assets.algorithms.arrays import Floats, Integers

_SHRINKAGE = 2  # in squared log sizes; sizes that are seldom stated together then say little


@dataclass(frozen=True)
class SizeImputer:
    """Plain data, so that it can be stored as JSON. It works on log(1 + size)."""

    names: list[str]
    means: list[list[float]]
    """By room type. The last row is the city's."""
    slopes: list[list[float]]
    weights: list[list[float]]
    """For each stated size, its slope and squared correlation for each other size."""

    @classmethod
    def fit(cls, sizes: pd.DataFrame, room_types: Integers, n_room_types: int) -> Self:
        logs = pd.DataFrame(np.log1p(sizes.dropna(axis=1, how="all").clip(lower=0)))
        by_type = logs.groupby(room_types).mean().reindex(range(n_room_types + 1))
        means = by_type.fillna(logs.mean()).to_numpy()
        is_stated = logs.notna().to_numpy(float)
        deviations = np.nan_to_num(logs.to_numpy() - means[room_types])
        products = np.maximum(deviations.T @ deviations, 0)
        slopes = products / ((deviations**2).T @ is_stated + _SHRINKAGE)
        return cls(
            logs.columns.tolist(), means.tolist(), slopes.tolist(), (slopes * slopes.T).tolist()
        )

    def usual(self, room_types: Integers) -> Floats:
        return np.asarray(np.expm1(self.means)[room_types])

    def completed(self, sizes: Floats, anchors: Floats) -> Floats:
        """Fill the gaps in `sizes` with the `anchors`, moved by the stated sizes."""
        base = np.log1p(anchors)
        deviations = np.log1p(sizes.clip(min=0)) - base
        slopes, weights = (
            np.reshape(a, (len(self.names),) * 2) for a in (self.slopes, self.weights)
        )
        total = ~np.isnan(sizes) @ weights
        moves = np.nan_to_num(deviations) @ (slopes * weights) / np.where(total > 0, total, 1)
        # Rounded, so that the order of a sum cannot carry a value across a tree's threshold.
        return np.where(np.isnan(sizes), np.expm1(base + moves).clip(min=0).round(4), sizes)
