"""Bühlmann-Straub credibility: a group's mean, trusted as far as its evidence goes."""

import numpy as np

from pricing_assets.algorithms.arrays import Floats, Integers

_PRIOR_GROUPS = 2.0  # the guess of the variance between groups counts as this many groups
_PASSES = 30


def credible_factors(
    group: Integers, ratio: Floats, weight: Floats, guess: float
) -> tuple[Floats, Floats]:
    """Each row's group's factor, shrunk towards 1, and the variance that is left in it.

    `ratio` is a row's value over its prior, and `weight` the inverse of that ratio's variance; a
    row of no weight takes its group's factor and adds nothing. The variance between groups starts
    at `guess` and is estimated by MacKay's update.
    """
    total_weight = np.bincount(group, weight).astype(float)
    excess = np.bincount(group, weight * (ratio - 1)).astype(float)
    between = guess
    for _ in range(_PASSES):
        variance = 1 / (total_weight + 1 / between)
        squares, determined = np.square(excess * variance).sum(), total_weight @ variance
        between = (squares + _PRIOR_GROUPS * guess) / (determined + _PRIOR_GROUPS)
    return (1 + excess * variance)[group], variance[group]
