"""How a move of the whole market changes one pair's rate.

A market shift multiplies rates, not odds: when bookings rise by a tenth, 2% becomes 2.2% and 60%
becomes 66%. Near 100% the scale bends, so that no rate passes it. A shift adds to

    log(rate) − BEND · log(1 − rate)
"""

import numpy as np

from pricing_assets.algorithms.arrays import Floats, Integers
from pricing_assets.algorithms.blocks import blockwise
from pricing_assets.algorithms.pooling.logit_normal import (
    LARGEST_LOG_ODDS,
    MARGIN,
    logit,
    mean_rate,
)

_BEND = 0.05
_MOST_STEPS = 6
_WIDEST = 2 * LARGEST_LOG_ODDS
_LAST_STEP = 1e-3  # in log-odds; what is left after it is about its square


def _sensitivity(rate: Floats) -> Floats:
    """The change in log-odds per unit of shift."""
    return 1 / (1 - (1 - _BEND) * rate)


@blockwise
def shifted(rate: Floats, shift: float | Floats) -> Floats:
    """The rate after a shift. The scale is concave in the log-odds, so Newton's steps are safe."""
    rates, shifts = (np.ravel(values) for values in np.broadcast_arrays(rate, shift))
    rates = rates.clip(MARGIN, 1 - MARGIN)
    change = shifts * _sensitivity(rates)  # in log-odds
    moving: slice | Integers = slice(None)
    for _ in range(_MOST_STEPS):
        before, now = rates[moving], change[moving].clip(-_WIDEST, _WIDEST)
        gained = before * np.exp(now)
        total = 1 - before + gained
        gap = shifts[moving] - now + (1 - _BEND) * np.log(total)
        step = gap * _sensitivity(gained / total)
        change[moving] = now + step
        moving = np.arange(len(rates))[moving][np.abs(step) > _LAST_STEP]
        if not len(moving):
            break
    gained = rates * np.exp(change.clip(-_WIDEST, _WIDEST))
    moved = (gained / (1 - rates + gained)).clip(MARGIN, 1 - MARGIN)
    return np.reshape(moved, np.broadcast_shapes(rate.shape, np.shape(shift)))


def measure_shifts(
    day: Integers, booked: Floats, clicks: Floats, rate: Floats, variance: Floats | float
) -> tuple[Floats, Floats]:
    """Each day's common shift of outcomes from their expected rates, and its sampling variance.

    `day` numbers the rows' days from 0. Rows count for less the larger the `variance` of their own
    log-odds, so that one large pair is not taken for the market.
    """
    weight = _sensitivity(rate) / (1 + clicks * rate * (1 - rate) * variance)

    def total(values: Floats) -> Floats:
        return np.asarray(np.bincount(day, weight * values), float)

    def information(rate: Floats) -> Floats:
        # The 1 is a unit normal prior: a day without bookings has a finite shift.
        return total(clicks * rate * (1 - rate) * _sensitivity(rate)) + 1

    at_first = information(rate)
    shift = np.clip(total(booked - clicks * rate) / at_first, -1, 1)
    for _ in range(3):
        moved = shifted(rate, shift[day])
        shift += np.clip((total(booked - clicks * moved) - shift) / information(moved), -1, 1)
    return shift, 1 / at_first


def measure_shift(
    booked: Floats, clicks: Floats, rate: Floats, variance: Floats
) -> tuple[float, float]:
    """`measure_shifts` for a single day."""
    [shift], [error] = measure_shifts(np.zeros(len(rate), np.intp), booked, clicks, rate, variance)
    return float(shift), float(error)


def summarise(
    mean: Floats, variance: Floats, market_sd: float, noise_sd: float
) -> tuple[Floats, Floats]:
    """A day's mean rate and the standard deviation of its log-odds, from normal beliefs.

    A pair's daily noise widens the range but leaves the mean alone: the counts that the beliefs
    come from already average over it.
    """
    rate = mean_rate(mean, np.sqrt(variance))
    low, high = shifted(rate, np.array([[-market_sd], [market_sd]]))
    market_variance = np.square((logit(high) - logit(low)) / 2)
    return (low + high) / 2, np.sqrt(variance + market_variance + noise_sd**2)
