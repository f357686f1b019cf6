"""Where the bins begin and end, and which bin a price is in."""

import math

import numpy as np
from numpy.typing import ArrayLike

from pricing_assets.algorithms.arrays import Floats, Integers

OUTSIDE = -1
_DEFAULT_BINS = 8
_LEEWAY = 0.3  # how far from its share of the listings a bin may be, to end on a round number
_END_LEEWAY = 1.3  # how far the first and last edge may lie beyond the prices


def bin_of(prices: ArrayLike, edges: ArrayLike) -> Integers:
    """Bins are closed on the right, and the lowest edge belongs to bin 0. Else OUTSIDE."""
    values, limits = np.asarray(prices, dtype=np.float64), np.asarray(edges, dtype=np.float64)
    inside = (values >= limits[0]) & (values <= limits[-1])
    return np.where(inside, np.searchsorted(limits[1:-1], values), OUTSIDE)


def round_edges(prices: Floats) -> list[float]:
    """Round numbers that cover all prices with eight bins of about equal count, none empty.

    Too few distinct prices give fewer bins.
    """
    left = np.sort(prices)
    cheapest, dearest = left[0], left[-1]
    edges = [_roundest(cheapest / _END_LEEWAY, cheapest, cheapest)]
    # Each bin takes its share of what is left, which evens out what rounding and ties have done.
    for n_bins in range(min(_DEFAULT_BINS, len(np.unique(left))), 1, -1):
        highest = np.unique(left)[-n_bins]  # leaves a price for every later bin
        shares = np.array([1 - _LEEWAY, 1 + _LEEWAY, 1]) / n_bins
        edges.append(_roundest(*np.quantile(left, shares).clip(max=highest)))
        left = left[left > edges[-1]]
    return [*edges, _roundest(dearest, dearest * _END_LEEWAY, dearest)]


def _roundest(low: float, high: float, near: float) -> float:
    """The multiple of the largest step (..., 100, 50, 25, 10, 5, ...) from `low` to `high`."""
    top = math.floor(math.log10(high))
    for power in range(top, top - 12, -1):
        for factor in (1, 0.5, 0.25):
            step = factor * 10.0**power
            around = (math.floor(near / step), math.ceil(near / step))
            multiples = [round(count * step, 2 - power) for count in around]
            if fitting := [value for value in multiples if low <= value <= high]:
                return min(fitting, key=lambda value: abs(value - near))
    return float(near)
