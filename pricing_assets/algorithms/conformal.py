"""Conformal limits: how far held-out errors reach, with a guarantee for small samples."""

import math

import numpy as np
from numpy.typing import ArrayLike


def conformal_limits(errors: ArrayLike, coverage: float) -> tuple[float, float]:
    """Limits about zero that hold a new error with at least this probability, in equal tails.

    With too few errors for the guarantee they are the least and the greatest.
    """
    ordered = np.sort(np.asarray(errors, dtype=np.float64))
    count = len(ordered)
    rank = min(math.ceil(round((count + 1) * (1 + coverage) / 2, 9)), count)
    return min(float(ordered[count - rank]), 0.0), max(float(ordered[rank - 1]), 0.0)
