"""Random fields with a known variogram."""

import numpy as np
from numpy.typing import ArrayLike

from pricing_assets.algorithms.arrays import Floats
from pricing_assets.algorithms.geostat.tree import as_points

_WAVES = 400
_POINTS_AT_ONCE = 4096


def exponential_field(points: ArrayLike, variance: float, range_m: float, seed: int) -> Floats:
    """A surface with covariance variance · exp(−h / range_m), in time linear in the points.

    It is a sum of waves drawn from that covariance's spectrum, a bivariate Cauchy distribution.
    The seed fixes the whole surface, so it can be read again at any other points.
    """
    random = np.random.default_rng(seed)
    frequencies = random.standard_normal((2, _WAVES)) / np.abs(random.standard_normal(_WAVES))
    phases = random.uniform(0, 2 * np.pi, _WAVES)
    places = as_points(points) / range_m
    sums = [
        np.cos(part @ frequencies + phases, dtype=np.float32).sum(axis=1, dtype=np.float64)
        for part in np.array_split(places, len(places) // _POINTS_AT_ONCE + 1)
    ]
    field: Floats = np.sqrt(2 * variance / _WAVES) * np.concatenate(sums)
    return field
