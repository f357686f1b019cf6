"""Kriging from each target's nearest neighbours.

The system [Γ 1; 1ᵀ 0][w; λ] = [γ₀; 1] is solved in its covariance form. With LLᵀ the neighbours'
covariance, u = L⁻¹1, v = L⁻¹c₀ and w = L⁻¹z:

    local mean  m = u·w / u·u
    prediction    = m + v·(w − m u)
    variance      = sill − v·v + (1 − u·v)² / u·u

One such system is too small for vector instructions, so several targets are factorised in step, one
to each lane of a vector.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from pricing_assets.algorithms.arrays import Floats, Integers
from pricing_assets.algorithms.geostat import simd
from pricing_assets.algorithms.geostat.model import Shape, Variogram, correlation
from pricing_assets.algorithms.geostat.neighbours import with_neighbours
from pricing_assets.algorithms.geostat.simd import WIDTH, load, store
from pricing_assets.algorithms.geostat.tree import as_points, build_tree
from pricing_assets.algorithms.kernels import kernel

_EXTRA_ROWS = 6  # for c₀, 1 and z, and so that rows can always be taken four at a time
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
    size = min(neighbours, len(known))
    # The kernels work in units of the sill. With no variance at all, neighbours count equally.
    share = variogram.partial_sill / variogram.sill if variogram.sill > 0 else 0.0
    share = min(share, 1 - _LEAST_NUGGET_SHARE)
    products = np.empty((5, len(places)))

    def solve(batch: Integers, found: Integers) -> None:
        system = simd.aligned((size + _EXTRA_ROWS) * (size + 1))
        products[:, batch] = _solve(
            tree.x, tree.y, known, places[batch], found, variogram.shape, share, system
        )

    with_neighbours(tree, places, size, target_groups, solve)
    uu, uv, uw, vv, vw = products
    if mean is not None:
        return Kriged(mean + vw, variogram.sill * (1 - vv))
    uu[uu == 0] = np.nan
    return Kriged(vw + (1 - uv) * uw / uu, variogram.sill * (1 - vv + (1 - uv) ** 2 / uu))


@kernel(error_model="numpy")
def _solve(
    x: Floats,
    y: Floats,
    values: Floats,
    targets: Floats,
    found: Integers,
    shape: Shape,
    share: float,
    system: Floats,
) -> Floats:
    """Each target's u·u, u·v, u·w, v·v and v·w.

    `system` has a row for each neighbour, then rows for c₀, 1 and z. A missing neighbour lies far
    from everything and has zeros for 1 and z, so it gets no weight.
    """
    n_targets, size = found.shape
    stride = size + 1  # a power of two would crowd the rows into a few cache sets
    v, u, w = size * stride, (size + 1) * stride, (size + 2) * stride
    east, north = np.zeros((size + 1, WIDTH)), np.zeros((size + 1, WIDTH))
    products, lanes = np.empty((5, n_targets)), np.empty((5, WIDTH))
    for first in range(0, n_targets, WIDTH):
        for lane in range(WIDTH):
            target = min(first + lane, n_targets - 1)
            east[size, lane], north[size, lane] = targets[target, 0], targets[target, 1]
            for i in range(size):
                is_real, point = found[target, i] >= 0, np.uint64(max(found[target, i], 0))
                east[i, lane], north[i, lane] = x[point] if is_real else _FAR * (i + 1), y[point]
                system[np.uint64(u + i), lane] = is_real
                system[np.uint64(w + i), lane] = is_real * values[point]
        for i in range(1, size + 1):
            own_east, own_north = load(east, i), load(north, i)
            for j in range(i):
                across, along = own_east - load(east, j), own_north - load(north, j)
                distance = simd.sqrt(across * across + along * along)
                store(system, i * stride + j, share * correlation(distance, shape))
        _factorise(system, size, stride)
        for product, (left, right) in enumerate(((u, u), (u, v), (u, w), (v, v), (v, w))):
            store(lanes, product, _dot(system, left, right, size))
            for lane in range(min(WIDTH, n_targets - first)):
                products[product, first + lane] = lanes[product, lane]
    return products


@kernel(inline="always")
def _factorise(system: Floats, size: int, stride: int) -> None:
    """Cholesky's method in place, column by column, for a diagonal of ones.

    Carried on through the last three rows, it leaves v, u and w there. Rows go four at a time,
    which gives the processor independent sums and loads the pivot's row once for all four.
    """
    for j in range(size):
        above = j * stride
        pivot = 1.0 / simd.sqrt(1.0 - _dot(system, above, above, j))
        for row in range(above + stride, (size + 3) * stride, 4 * stride):
            a, b = load(system, row + j), load(system, row + stride + j)
            c, d = load(system, row + 2 * stride + j), load(system, row + 3 * stride + j)
            for p in range(j):
                factor = load(system, above + p)
                a -= factor * load(system, row + p)
                b -= factor * load(system, row + stride + p)
                c -= factor * load(system, row + 2 * stride + p)
                d -= factor * load(system, row + 3 * stride + p)
            store(system, row + j, a * pivot)
            store(system, row + stride + j, b * pivot)
            store(system, row + 2 * stride + j, c * pivot)
            store(system, row + 3 * stride + j, d * pivot)


@kernel(inline="always")
def _dot(system: Floats, left: int, right: int, length: int) -> simd.Vector:
    total = simd.repeat(0.0)
    for p in range(length):
        total += load(system, left + p) * load(system, right + p)
    return total
