"""The median, and the median absolute deviation on each side of it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike


class Spread(NamedTuple):
    median: float
    mad_low: float
    mad_high: float

    def limits(self, mads: float) -> tuple[float, float]:
        return self.median - mads * self.mad_low, self.median + mads * self.mad_high


def double_mad(values: ArrayLike) -> Spread:
    """Each MAD is the median of |x − m| over the values on its side of the median m, m included.

    One MAD for both sides would be too wide below and too narrow above, as prices are skewed.
    A MAD is 0 when most values on its side tie with the median.
    """
    x = np.asarray(values, dtype=np.float64)
    median = float(np.median(x))
    low, high = np.median(median - x[x <= median]), np.median(x[x >= median] - median)
    return Spread(median, float(low), float(high))
