"""How strongly one day's figures of a group speak for a break: log likelihood ratios."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import gammaln

from pricing_assets.algorithms.arrays import Floats

_DEAD_SHARE = 0.8  # of breaks, those that leave nothing at all
_TRICKLE = 0.2  # what the others leave, on average
_JUMP, _JUMP_VARIANCE = 2.5, 0.4  # the usual size of a jump in cost, and its variance in logs
_FEWEST_PAID_CLICKS = 10  # a day; a jump in the cost of fewer is not worth an alert


@dataclass(frozen=True)
class Totals:
    """One day's sums over each group's pairs."""

    expected: Floats
    actual: Floats
    spread: Floats
    """The variance of actual ÷ expected in a sound group, beyond Poisson noise."""
    detail: Floats
    """For clicks, the log chance that the group's main pairs all pause. For cost, its clicks."""


@dataclass(frozen=True)
class Symptom:
    """One way to break."""

    name: str
    evidence: Callable[[Totals], Floats]
    limit: float
    """Only an actual ÷ expected beyond this is a break, however certain a smaller change is."""
    least_spread: float
    least_expected: float
    """A group must have had this much before a break, and be due as much during it."""
    longest_days: int
    """After this long, a break is taken for the new normal."""

    @property
    def is_loss(self) -> bool:
        return self.limit < 1

    def is_beyond_limit(self, ratio: Floats) -> Floats:
        return np.asarray(ratio < self.limit if self.is_loss else ratio > self.limit)


def log_negative_binomial(count: Floats, mean: Floats, spread: Floats | float) -> Floats:
    """The log probability of a count, whole or not, whose variance is mean + spread × mean²."""
    count, shape, odds = np.broadcast_arrays(count, 1 / np.asarray(spread), mean * spread)
    ways, some = np.zeros(count.shape), (count > 0) & (shape != 1)  # else there is just one way
    ways[some] = (
        gammaln(count[some] + shape[some]) - gammaln(shape[some]) - gammaln(count[some] + 1)
    )
    return np.asarray(ways + count * np.log(odds) - (count + shape) * np.log1p(odds))


def _log_if_lost(totals: Totals) -> Floats:
    trickle = log_negative_binomial(totals.actual, _TRICKLE * totals.expected, 1.0)
    dead = np.where(totals.actual == 0, np.log(_DEAD_SHARE), -np.inf)
    return np.asarray(np.logaddexp(dead, np.log1p(-_DEAD_SHARE) + trickle))


def _lost_bookings(totals: Totals) -> Floats:
    sound = log_negative_binomial(totals.actual, totals.expected, totals.spread)
    return np.asarray(_log_if_lost(totals) - sound)


def _lost_clicks(totals: Totals) -> Floats:
    """A pair that often pauses for a day says little by pausing again."""
    lost = _log_if_lost(totals)
    sound = log_negative_binomial(totals.actual, totals.expected, totals.spread)
    return np.asarray(lost - np.logaddexp(sound, totals.detail + lost))


def _cost_jump(totals: Totals) -> Floats:
    change = np.log(np.maximum(totals.actual / totals.expected, 1e-9))
    variance = totals.spread + _JUMP_VARIANCE
    jumped = np.square(change - np.log(_JUMP)) / variance + np.log(variance)
    sound = np.square(change) / totals.spread + np.log(totals.spread)
    evidence = (sound - jumped) / 2
    is_worth_it = totals.detail >= _FEWEST_PAID_CLICKS
    return np.asarray(np.where(is_worth_it, evidence, np.minimum(evidence, 0)))


LOST_BOOKINGS = Symptom("lost_bookings", _lost_bookings, 0.4, 0.005, 5, 28)
# Bids that move by half move clicks and cost per click as far, which must not pass for a break.
LOST_CLICKS = Symptom("lost_clicks", _lost_clicks, 0.3, 0.02, 30, 7)
COST_JUMP = Symptom("cost_jump", _cost_jump, 1.8, 0.005, 1e-9, 7)
