"""Filling the kernels' cache after an install: `python -m pricing_assets.algorithms.precompile`.

It needs only one core, so a first run can begin beside it. The order is that of a city's steps.
"""

import numpy as np
from scipy import sparse

from pricing_assets.algorithms.forest.growing import grow_forest
from pricing_assets.algorithms.forest.predicting import probabilities
from pricing_assets.algorithms.geostat.kriging import krige
from pricing_assets.algorithms.geostat.model import Variogram
from pricing_assets.algorithms.geostat.neighbours import nearest
from pricing_assets.algorithms.geostat.tree import build_tree
from pricing_assets.algorithms.geostat.variogram import sample_variogram
from pricing_assets.algorithms.ridge import fit_ridges


def precompile() -> None:
    points, rows = np.random.default_rng(0).random((500, 2)), np.arange(500)
    values, variogram = points[:, 0], Variogram("exponential", 1.0, 1.0, 1.0)
    nearest(build_tree(points), points, 2)
    sample_variogram(points, values, [0, 1])
    variogram.correlation(values)
    krige(points, values, points, variogram)
    matrix, bounds = sparse.csc_array(points), np.zeros(2)
    fit_ridges(matrix, values, points, rows, lower=bounds, penalty=1, group_scale=1, robust_scale=1)
    probabilities(grow_forest(points, rows % 2, 2, n_trees=10, max_depth=2), points)


if __name__ == "__main__":
    precompile()
