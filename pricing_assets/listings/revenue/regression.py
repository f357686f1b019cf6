"""Robust ridge regression whose coefficients can be kept from going negative.

algorithms/ridge.py is for wide, sparse matrices, and has no quantile loss. On these narrow, dense
ones it gave the same error in six downloads for 2.7 times the CPU time, and ranges with a 6% worse
interval score.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import Bounds, minimize

from pricing_assets.algorithms.arrays import Floats


class Term(NamedTuple):
    """Columns that share a prior. The fields after `columns` may also hold one value a column."""

    columns: Floats
    penalty: Floats | float
    is_rising: NDArray[np.bool_] | bool = True
    """Whether a higher value must never lower the prediction."""
    prior: float = 0


def fit_linear(
    terms: list[Term], target: Floats, weights: Floats, smoothing: float, quantile: float = 0.5
) -> Floats:
    """An intercept, then each column's coefficient, by a smoothed quantile (pseudo-Huber) loss.

    Errors well under `smoothing` count as their squares, and larger ones as their size.
    """
    columns = np.column_stack([term.columns for term in terms])
    means = columns.mean(axis=0)
    design = np.column_stack([np.ones(len(target)), columns - means])
    penalty, is_rising, prior = (
        np.concatenate([[0], *(np.broadcast_to(t[field], t.columns.shape[1]) for t in terms)])
        for field in (1, 2, 3)
    )
    # Steps of a like effect on the loss let the optimiser converge in a few dozen of them.
    scale = 1 / np.sqrt(weights @ design**2 + penalty)
    tilt = 2 * quantile - 1

    def objective(scaled: Floats) -> tuple[float, Floats]:
        coefficients = scaled * scale
        errors, shift = target - design @ coefficients, coefficients - prior
        size = np.hypot(errors, smoothing)
        loss = smoothing * weights @ (size + tilt * errors) + penalty @ shift**2 / 2
        slopes = penalty * shift - smoothing * (weights * (errors / size + tilt)) @ design
        return float(loss), slopes * scale

    start = np.concatenate([[np.quantile(target, quantile)], prior[1:]]) / scale
    bounds = Bounds(np.where(is_rising, 0, -np.inf), np.inf)
    found = minimize(objective, start, jac=True, bounds=bounds, options={"ftol": 1e-7})
    intercept, *slopes = found.x * scale
    return np.array([intercept - means @ slopes, *slopes])
