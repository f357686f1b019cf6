"""Variogram models: γ(h) = nugget + partial_sill · (1 − ρ(h / range_m))."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]

MODELS = ("exponential", "spherical", "matern")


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

    def correlation(self, distance: ArrayLike, out: Floats | None = None) -> Floats:
        """ρ at each distance. `out` may be `distance` itself, which spares kriging a copy."""
        minus_r: Floats = np.multiply(np.atleast_1d(distance), -1 / self.range_m, out=out)
        if self.model == "exponential":
            np.exp(minus_r, out=minus_r)
        elif self.model == "spherical":
            np.maximum(minus_r, -1, out=minus_r)
            minus_r *= 1.5 - 0.5 * minus_r**2
            minus_r += 1
        else:
            np.multiply(1 - minus_r, np.exp(minus_r), out=minus_r)
        return minus_r
