"""Robust ridge regression on a sparse matrix, for many sets of row weights at once.

Each fit minimises Σ wᵢ·huber(yᵢ − b − xᵢβ − u[groupᵢ]) + penalty·(|β|² + |u / group_scale|²).
The group effects u soak up what one group's rows share, and are then thrown away: β is for groups
that have not been seen. A column's scale is its prior: a larger column is shrunk less.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from pricing_assets.algorithms import cores
from pricing_assets.algorithms.arrays import Singles

_FITS_AT_ONCE = 8  # they share each pass over the matrix; fixed, so threads change no result
_REWEIGHTINGS = 3
_ITERATIONS = 14  # per reweighting, each of which starts from the last solution
_TINY = 1e-20


class Ridges(NamedTuple):
    intercepts: Singles
    coefficients: Singles
    """One column per fit."""


def fit_ridges(
    matrix: sparse.csr_array,
    target: Singles,
    weights: Singles,
    groups: NDArray[np.int64],
    *,
    penalty: float,
    group_scale: float,
    robust_scale: float,
) -> Ridges:
    """One fit per column of `weights`. A row of weight zero has no effect at all on that fit.

    `groups` are whole numbers from 0. Errors beyond `robust_scale` count linearly.
    """
    count = len(target)
    starts = np.arange(count + 1, dtype=np.int32)  # 64-bit indices would spread to the whole matrix
    members = (np.full(count, group_scale, np.float32), groups.astype(np.int32), starts)
    full = sparse.csr_array(sparse.hstack([matrix, sparse.csr_array(members)], format="csr"))
    squared = full.power(2)

    def fit(first: int) -> Ridges:
        given = np.ascontiguousarray(weights[:, first : first + _FITS_AT_ONCE])
        intercepts = np.average(
            np.broadcast_to(target[:, None].astype(float), given.shape), axis=0, weights=given
        ).astype(np.float32)
        errors = target[:, None] - intercepts
        solution = np.zeros((full.shape[1], given.shape[1]), np.float32)
        # Scaling by the whole diagonal would rush the rare columns, which matter least.
        scaling = (squared.T @ given + penalty) ** -0.5
        robust = given
        for _ in range(_REWEIGHTINGS):
            _improve(full, robust, penalty, scaling, solution, errors)
            robust = given * robust_scale / np.maximum(np.abs(errors), robust_scale)
        return Ridges(intercepts, solution[: matrix.shape[1]])

    fits = cores.in_parallel(fit, range(0, weights.shape[1], _FITS_AT_ONCE))
    return Ridges(*(np.concatenate(part, axis=-1) for part in zip(*fits, strict=True)))


def _improve(
    matrix: sparse.csr_array,
    weights: Singles,
    penalty: float,
    scaling: Singles,
    solution: Singles,
    errors: Singles,
) -> None:
    """Preconditioned conjugate gradients. Updates `solution` and its `errors` in place."""
    gradient = matrix.T @ (weights * errors) - penalty * solution
    direction = gradient * scaling
    size = (gradient * direction).sum(axis=0)
    for _ in range(_ITERATIONS):
        moved = matrix @ direction
        curved = matrix.T @ (weights * moved) + penalty * direction
        step = size / ((direction * curved).sum(axis=0) + _TINY)
        solution += step * direction
        errors -= step * moved
        gradient -= step * curved
        scaled = gradient * scaling
        size, earlier = (gradient * scaled).sum(axis=0), size
        direction = scaled + size / (earlier + _TINY) * direction
