"""Features as one-byte codes, so that a node finds its split by counting instead of sorting."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pricing_assets.algorithms import cores

MISSING = 255
"""The code of NaN. Values take the codes below it."""


@dataclass(frozen=True)
class Binned:
    codes: NDArray[np.uint8]
    """By feature, then row."""
    thresholds: NDArray[np.float64]
    """By feature, then code: a value has at most that code if it is at most this threshold."""


def bin_features(features: NDArray[np.float64]) -> Binned:
    """Code each column. One with at most 255 distinct values loses nothing."""
    codes = np.empty(features.shape[::-1], dtype=np.uint8)
    thresholds = np.full((features.shape[1], MISSING), np.inf)

    def code(feature: int) -> None:
        values = features[:, feature]
        missing = np.isnan(values)
        cuts = _cuts(np.sort(values[~missing]))
        thresholds[feature, : len(cuts)] = cuts
        codes[feature] = np.where(missing, MISSING, np.searchsorted(cuts, values))

    cores.in_parallel(code, range(len(codes)))
    return Binned(codes, thresholds)


def _cuts(ordered: NDArray[np.float64]) -> NDArray[np.float64]:
    """Midpoints between neighbouring values: all of them, or those next above the quantiles."""
    last_of_value = np.flatnonzero(np.diff(ordered))
    if len(last_of_value) >= MISSING:
        quantiles = np.arange(1, MISSING) * len(ordered) // MISSING
        chosen = np.searchsorted(last_of_value, quantiles).clip(max=len(last_of_value) - 1)
        last_of_value = last_of_value[np.unique(chosen)]
    return (ordered[last_of_value] + ordered[last_of_value + 1]) / 2
