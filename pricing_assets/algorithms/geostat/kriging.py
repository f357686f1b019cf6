"""Kriging from each target's nearest neighbours.

The system [Γ 1; 1ᵀ 0][w; λ] = [γ₀; 1] is solved in its covariance form. With LLᵀ the neighbours'
covariance, u = L⁻¹1, v = L⁻¹c₀ and w = L⁻¹z:

    local mean  m = u·w / u·u
    prediction    = m + v·(w − m u)
    variance      = sill − v·v + (1 − u·v)² / u·u

One such system is too small for vector instructions, so a batch of targets is factorised in step,
with the target as the last axis of every array.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from pricing_assets.algorithms import cores
from pricing_assets.algorithms.arrays import Floats, Integers
from pricing_assets.algorithms.geostat.model import Variogram
from pricing_assets.algorithms.geostat.neighbours import excluded_groups, search
from pricing_assets.algorithms.geostat.tree import as_points, build_tree
from pricing_assets.algorithms.kernels import kernel

_BATCH = 128  # with 32 neighbours, a batch's matrices fit the second-level cache
_LEAST_NUGGET_SHARE = 1e-10  # keeps the system solvable where points coincide
_FAR = 1e15


class Kriged(NamedTuple):
    prediction: Floats
    variance: Floats
    """Of a new value at the target. Less the nugget, it is that of the underlying level."""


def krige(
    points: ArrayLike,
    values: ArrayLike,
    targets: ArrayLike,
    variogram: Variogram,
    neighbours: int = 32,
    *,
    mean: float | None = None,
    groups: ArrayLike | None = None,
    target_groups: ArrayLike | None = None,
) -> Kriged:
    """Ordinary kriging; or simple kriging, which far from data returns to `mean`, if that is given.

    `points` and `targets` are (n, 2) in metres. With `groups` and `target_groups` (whole numbers,
    such as host codes) no target sees its own group, so that kriging the points themselves gives
    held-out values. A negative target group matches none. Ordinary kriging gives NaN for a target
    that is left with no neighbour.
    """
    tree, places = build_tree(points, groups), as_points(targets)
    known = np.asarray(values, dtype=np.float64)[tree.rows] - (mean or 0.0)
    excluded = excluded_groups(target_groups, len(places))
    size = min(neighbours, len(known))
    # The kernels work in units of the sill. With no variance at all, neighbours count equally.
    share = variogram.partial_sill / variogram.sill if variogram.sill > 0 else 0.0
    share = min(share, 1 - _LEAST_NUGGET_SHARE)
    order, products = _in_strips(places), np.empty((5, len(places)))

    def solve(start: int, stop: int) -> None:
        squares, found = np.empty((_BATCH, size)), np.full((_BATCH, size), -1)
        system = _aligned_rows(size * (size + 1) // 2 + 3 * size)
        distances = system[: -2 * size]
        for first in range(start * _BATCH, stop * _BATCH, _BATCH):
            batch = order[first : first + _BATCH]
            search(tree, places[batch], excluded[batch], squares, found)
            _assemble(tree.x, tree.y, known, squares, found, system)
            variogram.to_correlations(distances)
            products[:, batch] = _factorise(system, size, share)[:, : len(batch)]

    cores.in_chunks(solve, -(-len(places) // _BATCH))
    uu, uv, uw, vv, vw = products
    if mean is not None:
        return Kriged(mean + vw, variogram.sill * (1 - vv))
    uu[uu == 0] = np.nan
    return Kriged(vw + (1 - uv) * uw / uu, variogram.sill * (1 - vv + (1 - uv) ** 2 / uu))


def _in_strips(places: Floats) -> Integers:
    """An order in which each place is near the last, so that searches retrace the same path."""
    strips = np.array_split(places[:, 1].argsort(), int(np.sqrt(len(places)) / 4) + 1)
    return np.concatenate([strip[places[strip, 0].argsort()] for strip in strips])


def _aligned_rows(count: int) -> Floats:
    """Rows that start on a 64-byte cache line, so that no vector load straddles two."""
    spare = np.empty(count * _BATCH + 8)
    skipped = -spare.ctypes.data % 64 // 8
    return spare[skipped : skipped + count * _BATCH].reshape(count, _BATCH)


@kernel()
def _assemble(
    x: Floats, y: Floats, values: Floats, squares: Floats, found: Integers, system: Floats
) -> None:
    """Lay out a lower triangle of distances row by row, then rows for c₀ (as distances), 1 and z.

    A missing neighbour lies far from everything and has zeros for 1 and z, so it gets no weight.
    """
    size = found.shape[1]
    triangle = size * (size + 1) // 2
    east, north = np.empty((size, _BATCH), np.float64), np.empty((size, _BATCH), np.float64)
    for i in range(size):
        for lane in range(_BATCH):
            point = found[lane, i]
            is_real = point >= 0
            east[i, lane], north[i, lane] = x[point] if is_real else _FAR * (i + 1), y[point]
            system[triangle + i, lane] = np.sqrt(squares[lane, i]) if is_real else _FAR
            system[triangle + size + i, lane] = is_real
            system[triangle + 2 * size + i, lane] = values[point] if is_real else 0.0
    for i in range(size):
        for j in range(i + 1):
            entry = i * (i + 1) // 2 + j
            for lane in range(_BATCH):
                across, along = east[i, lane] - east[j, lane], north[i, lane] - north[j, lane]
                system[entry, lane] = np.sqrt(across * across + along * along)


@kernel(error_model="numpy", fastmath={"contract"})
def _factorise(system: Floats, size: int, share: float) -> Floats:
    """Cholesky's method in place. Carried on through the last three rows, it leaves v, u and w.

    Returns u·u, u·v, u·w, v·v and v·w. The diagonal is stored as its reciprocal.
    """
    triangle = size * (size + 1) // 2
    sums = np.zeros(_BATCH, np.float64)
    for i in range(size + 3):
        row = i * (i + 1) // 2 if i < size else triangle + (i - size) * size
        for j in range(min(i + 1, size)):
            above = j * (j + 1) // 2
            for p in range(0, j - 3, 4):  # four terms a pass, to load and store `sums` less often
                a, b = system[row + p :], system[above + p :]
                for lane in range(_BATCH):
                    sums[lane] += (
                        a[0, lane] * b[0, lane]
                        + a[1, lane] * b[1, lane]
                        + a[2, lane] * b[2, lane]
                        + a[3, lane] * b[3, lane]
                    )
            for p in range(j - j % 4, j):
                own, other = system[row + p], system[above + p]
                for lane in range(_BATCH):
                    sums[lane] += own[lane] * other[lane]
            entry, pivot = system[row + j], system[above + j]
            if i == j:
                for lane in range(_BATCH):
                    entry[lane], sums[lane] = 1 / np.sqrt(1 - sums[lane]), 0.0
            else:
                scale = share if i <= size else 1.0
                for lane in range(_BATCH):
                    entry[lane], sums[lane] = (scale * entry[lane] - sums[lane]) * pivot[lane], 0.0
    products = np.empty((5, _BATCH), np.float64)
    for product, (left, right) in enumerate(((1, 1), (1, 0), (1, 2), (0, 0), (0, 2))):
        for lane in range(_BATCH):
            products[product, lane] = 0.0
        for j in range(size):
            own, other = system[triangle + left * size + j], system[triangle + right * size + j]
            for lane in range(_BATCH):
                products[product, lane] += own[lane] * other[lane]
    return products
