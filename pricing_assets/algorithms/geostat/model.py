"""Variogram models: γ(h) = nugget + partial_sill · (1 − ρ(h / range_m))."""

from dataclasses import dataclass
from math import factorial
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from pricing_assets.algorithms.arrays import Floats
from pricing_assets.algorithms.geostat import simd
from pricing_assets.algorithms.kernels import kernel

MODELS = ("exponential", "spherical", "matern")

_UNCORRELATED = 40.0  # exp(−40) is lost in rounding beside 1
_TAYLOR = np.array([(-1 / 64) ** power / factorial(power) for power in range(8, -1, -1)])


class Shape(NamedTuple):
    """A model's correlation function, as kernels take it."""

    scale: float
    is_spherical: bool
    slope: float


@dataclass(frozen=True)
class Variogram:
    """With r = h / range_m, the correlation ρ is

    - exponential: exp(−r), which falls to 5% at r = 3;
    - spherical: 1 − 1.5 r + 0.5 r³, and 0 beyond r = 1;
    - matern, of smoothness 3/2: (1 + r) exp(−r), which falls to 5% at r = 4.74.

    The nugget is noise: two values at the very same place still differ by it.
    """

    model: str
    nugget: float
    partial_sill: float
    range_m: float

    def __post_init__(self) -> None:
        if self.model not in MODELS:
            raise ValueError(f"Unknown variogram model {self.model!r}.")

    @property
    def sill(self) -> float:
        return self.nugget + self.partial_sill

    def semivariance(self, distance: ArrayLike) -> Floats:
        return self.sill - self.partial_sill * self.correlation(distance)

    def correlation(self, distance: ArrayLike) -> Floats:
        """ρ at each distance."""
        given = np.asarray(distance, dtype=np.float64)
        values = np.zeros(given.size + simd.WIDTH)
        values[: given.size] = given.ravel()
        _to_correlations(values, self.shape)
        return values[: given.size].reshape(given.shape)

    @property
    def shape(self) -> Shape:
        return Shape(1 / self.range_m, self.model == "spherical", float(self.model == "matern"))


@kernel()
def _to_correlations(distances: Floats, shape: Shape) -> None:
    for i in range(len(distances) // simd.WIDTH):
        simd.store(distances, i, correlation(simd.load(distances, i), shape))


@kernel(inline="always")
def correlation(distance: simd.Vector, shape: Shape) -> simd.Vector:
    """Kriging needs millions of these, and the C library's exp would not be vectorised.

    exp(−r) is taken as the 64th power of a Taylor series for exp(−r / 64), which is right to 1e-13.
    """
    if shape.is_spherical:
        r = simd.minimum(distance * shape.scale, 1.0)
        return 1.0 - r * (1.5 - 0.5 * r * r)
    r = simd.minimum(distance * shape.scale, _UNCORRELATED)
    root = simd.repeat(_TAYLOR[0])
    for term in range(1, len(_TAYLOR)):
        root = root * r + _TAYLOR[term]
    for _ in range(6):
        root *= root
    return (1.0 + shape.slope * r) * root
