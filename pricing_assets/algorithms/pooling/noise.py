"""How far a pair's rate strays from its usual value on a single day."""

import math
from itertools import product

import numpy as np

from pricing_assets.algorithms.arrays import Floats
from pricing_assets.algorithms.pooling.logit_normal import centre
from pricing_assets.algorithms.pooling.posterior import posterior_moments
from pricing_assets.algorithms.pooling.weights import ModelWeights

# Each candidate is a standard deviation in log-odds, and a clumping. Bookings that come in clumps
# scatter small rows but average out in large ones, and must not pass for noise in the rate.
_SDS, _CLUMPINGS = np.array(
    list(product((0.0, 0.05, 0.1, 0.17, 0.26, 0.4, 0.6, 0.9), (0.0, 1.0, 4.0)))
).T
_CLUMPING_LOG_PRIOR = -4.0
_ROWS = 2000  # of a day


class DailyNoise:
    """Candidates weighted by the likelihood of recent days."""

    def __init__(self) -> None:
        self._candidates = ModelWeights(_CLUMPING_LOG_PRIOR * (_CLUMPINGS > 0))

    @property
    def sd(self) -> float:
        """In log-odds."""
        return float(np.sqrt(self._candidates.weights @ _SDS**2))

    def observe(self, booked: Floats, clicks: Floats, rate: Floats, variance: Floats) -> None:
        """Count a day's rows, given their expected rates and the variance of their log-odds."""
        some = slice(None, None, math.ceil(len(booked) / _ROWS))
        booked, clicks, rate, variance = (
            np.tile(values[some], (len(_SDS), 1)) for values in (booked, clicks, rate, variance)
        )
        variance += _SDS[:, None] ** 2 + _CLUMPINGS[:, None] / (1 + clicks * rate * (1 - rate))
        mean = centre(rate.ravel(), np.sqrt(variance.ravel()))
        _, _, likelihood = posterior_moments(booked.ravel(), clicks.ravel(), mean, variance.ravel())
        self._candidates.add(likelihood.reshape(len(_SDS), -1).sum(axis=1))
