"""Robust ridge regression with lower bounds, on a sparse matrix, for many sets of row weights.

Each fit minimises Σ wᵢ·huber(yᵢ − b − xᵢβ − u[groupᵢ]) + penalty·(|β|² + |u / group_scale|²) with
β ≥ lower, where huber(e) is e² up to `robust_scale` and linear beyond. The group effects u soak up
what one group's rows share, and are then thrown away: β is for groups that have not been seen.
A column's scale is its prior: a larger column is shrunk less.

The solver is coordinate descent, inside iteratively reweighted least squares. Several fits share
each pass over the matrix, one in each lane of a vector instruction.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from pricing_assets.algorithms import cores
from pricing_assets.algorithms.arrays import Floats, Integers, Singles
from pricing_assets.algorithms.kernels import kernel

_FITS_AT_ONCE = 8
_SWEEPS_PER_REWEIGHTING = 8


class RidgeFits(NamedTuple):
    intercepts: Floats
    coefficients: Singles
    """One row per fit."""


def fit_ridges(
    matrix: sparse.csc_array,
    target: Floats,
    weights: Floats,
    groups: Integers,
    *,
    lower: Floats,
    penalty: float,
    group_scale: float,
    robust_scale: float,
    reweightings: int = 3,
) -> RidgeFits:
    """One fit per column of `weights`. A row of weight zero has no effect at all on that fit.

    `groups` are whole numbers from 0. The bounds hold exactly, however few the `reweightings`.
    """
    count, n_fits = weights.shape
    places = np.arange(count, dtype=np.int32), groups.astype(np.int32)  # or all indices would widen
    members = sparse.csc_array((np.full(count, group_scale, np.float32), places))
    full = sparse.csc_array(sparse.hstack([matrix, members], format="csc", dtype=np.float32))
    bounds = np.append(lower, np.full(members.shape[1], -np.inf)).astype(np.float32)

    def fit(first: int) -> RidgeFits:
        given = weights[:, np.arange(first, first + _FITS_AT_ONCE).clip(max=n_fits - 1)]
        solution = np.zeros((full.shape[1], _FITS_AT_ONCE), np.float32)
        random = np.random.default_rng(0)
        robust, rest = given, np.broadcast_to(target[:, None], given.shape)
        for _ in range(reweightings):
            used = np.ascontiguousarray(robust, np.float32)
            errors = rest - np.average(rest, axis=0, weights=robust)
            weighted_errors = np.ascontiguousarray(robust * errors.round(9), np.float32)
            sums, squares = np.zeros((2, *solution.shape))
            _add_up_columns(full.indptr, full.indices, full.data, used, sums, squares)
            means = sums / used.sum(axis=0, dtype=np.float64)
            curvatures = np.maximum(squares - sums * means, 0) + penalty
            shifts = np.zeros(_FITS_AT_ONCE)
            for _ in range(_SWEEPS_PER_REWEIGHTING):
                # In a fixed order, neighbouring columns that are alike undo each other's steps.
                order = random.permutation(full.shape[1])
                _sweep(
                    *(full.indptr, full.indices, full.data, order, used, sums, means, curvatures),
                    *(bounds, np.float32(penalty), solution, weighted_errors, shifts),
                )
            rest = target[:, None] - full @ solution
            intercepts = np.average(rest, axis=0, weights=robust)
            robust = given * robust_scale / np.maximum(np.abs(rest - intercepts), robust_scale)
        return RidgeFits(intercepts, solution[: matrix.shape[1]].T)

    fits = cores.in_parallel(fit, range(0, n_fits, _FITS_AT_ONCE))
    return RidgeFits(*(np.concatenate(part)[:n_fits] for part in zip(*fits, strict=True)))


@kernel()
def _add_up_columns(
    starts: NDArray[np.integer],
    rows: NDArray[np.integer],
    values: Singles,
    weights: Singles,
    sums: Floats,
    squares: Floats,
) -> None:
    """Each column's weighted sum and sum of squares, in double precision.

    In single, a large city's would lose the little variance of a nearly constant column, and its
    steps would overshoot without bound.
    """
    for column in range(len(starts) - 1):
        for entry in range(np.uint64(starts[column]), np.uint64(starts[column + 1])):
            row, value = np.uint64(rows[entry]), np.float64(values[entry])
            for fit in range(_FITS_AT_ONCE):
                sums[column, fit] += value * weights[row, fit]
                squares[column, fit] += value * value * weights[row, fit]


@kernel(error_model="numpy")
def _sweep(
    starts: NDArray[np.integer],
    rows: NDArray[np.integer],
    values: Singles,
    order: Integers,
    weights: Singles,
    sums: Floats,
    means: Floats,
    curvatures: Floats,
    lower: Singles,
    penalty: np.float32,
    solution: Singles,
    weighted_errors: Singles,
    shifts: Floats,
) -> None:
    """Move each coefficient in turn to its best allowed value, and the intercept with it.

    The intercept's moves add up in `shifts`, so a step touches only the column's own rows.
    """
    totals, steps = np.empty(_FITS_AT_ONCE), np.empty(_FITS_AT_ONCE, np.float32)
    for column in order:
        # Unsigned indices spare numba's test for negative ones.
        entries = range(np.uint64(starts[column]), np.uint64(starts[column + 1]))
        totals[:] = 0
        for entry in entries:
            row, value = np.uint64(rows[entry]), values[entry]
            for fit in range(_FITS_AT_ONCE):
                totals[fit] += value * weighted_errors[row, fit]
        for fit in range(_FITS_AT_ONCE):
            before = solution[column, fit]
            slope = totals[fit] - shifts[fit] * sums[column, fit] - penalty * before
            solution[column, fit] = max(before + slope / curvatures[column, fit], lower[column])
            steps[fit] = solution[column, fit] - before
            shifts[fit] -= steps[fit] * means[column, fit]
        for entry in entries:
            row, value = np.uint64(rows[entry]), values[entry]
            for fit in range(_FITS_AT_ONCE):
                weighted_errors[row, fit] -= value * steps[fit] * weights[row, fit]
