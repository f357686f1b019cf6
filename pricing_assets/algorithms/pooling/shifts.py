"""How a move of the whole market changes one pair's rate.

A market shift multiplies rates, not odds: when bookings rise by a tenth, 2% becomes 2.2% and 60%
becomes 66%. Near 100% the scale bends, so that no rate passes it. A shift adds to

    log(rate) − BEND · log(1 − rate)
"""

import numpy as np

from pricing_assets.algorithms.arrays import Floats
from pricing_assets.algorithms.pooling.logit_normal import logistic, logit, mean_rate

_BEND = 0.05


def _scale(rate: Floats) -> Floats:
    return np.log(rate) - _BEND * np.log1p(-rate)


def _sensitivity(rate: Floats) -> Floats:
    """The change in log-odds per unit of shift."""
    return 1 / (1 - (1 - _BEND) * rate)


def shifted(rate: Floats, shift: float | Floats) -> Floats:
    """The rate after a shift. The scale is concave in the log-odds, so Newton's steps are safe."""
    target = _scale(rate) + shift
    rate = logistic(logit(rate) + shift)
    for _ in range(4):
        rate = logistic(logit(rate) + (target - _scale(rate)) * _sensitivity(rate))
    return rate


def measure_shift(
    booked: Floats, clicks: Floats, rate: Floats, variance: Floats
) -> tuple[float, float]:
    """The common shift of one day's outcomes from their expected rates, and its sampling variance.

    Rows count for less the larger the `variance` of their own log-odds, so that one large pair is
    not taken for the market.
    """
    sensitivity = _sensitivity(rate)
    weight = sensitivity / (1 + clicks * rate * (1 - rate) * variance)
    shift = 0.0
    for _ in range(4):
        moved = shifted(rate, shift)
        # The 1s are a unit normal prior: a day without bookings has a finite shift.
        slope = weight @ (booked - clicks * moved) - shift
        curvature = weight @ (clicks * moved * (1 - moved) * _sensitivity(moved)) + 1
        shift += float(np.clip(slope / curvature, -1, 1))
    return shift, float(1 / (weight @ (clicks * rate * (1 - rate) * sensitivity) + 1))


def summarise(
    mean: Floats, variance: Floats, market_sd: float, noise_sd: float
) -> tuple[Floats, Floats]:
    """A day's mean rate and the standard deviation of its log-odds, from normal beliefs.

    A pair's daily noise widens the range but leaves the mean alone: the counts that the beliefs
    come from already average over it.
    """
    rate = mean_rate(mean, np.sqrt(variance))
    low, high = shifted(rate, -market_sd), shifted(rate, market_sd)
    market_variance = np.square((logit(high) - logit(low)) / 2)
    return (low + high) / 2, np.sqrt(variance + market_variance + noise_sd**2)
