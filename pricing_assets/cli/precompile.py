"""Compiling bytecode and kernels after an install: `python -m pricing_assets.cli.precompile`.

It is meant to go on beside the first run, so it starts with what that run does not: the numerical
libraries, while the run loads Dagster; then the kernels of a city's last steps; then the UI.
"""

import signal
from importlib import import_module

_STEPS_THAT_LOAD_MOST = (
    "pricing_assets.inputs.reading",
    "pricing_assets.algorithms.hurdle.boosting",
    "pricing_assets.listings.outliers.cleaning",
    "pricing_assets.listings.price_map.fitting",
)


def precompile() -> None:
    for name in _STEPS_THAT_LOAD_MOST:
        import_module(name)
    _call_kernels()
    import_module("dagster_webserver.cli")


def _call_kernels() -> None:
    import numpy as np
    from scipy import sparse

    from pricing_assets.algorithms import tree_walk
    from pricing_assets.algorithms.forest.growing import grow_forest
    from pricing_assets.algorithms.forest.predicting import probabilities
    from pricing_assets.algorithms.geostat.kriging import krige
    from pricing_assets.algorithms.geostat.model import Variogram
    from pricing_assets.algorithms.ridge import fit_ridges
    from pricing_assets.algorithms.tree_ensemble import TreeEnsemble

    points, rows = np.random.default_rng(0).random((500, 2)), np.arange(500)
    values, matrix, bounds = points[:, 0], sparse.csc_array(points), np.zeros(2)
    probabilities(grow_forest(points, rows % 2, 2, n_trees=10, max_depth=2), points)
    fit_ridges(matrix, values, points, rows, lower=bounds, penalty=1, group_scale=1, robust_scale=1)
    krige(points, values, points, Variogram("exponential", 1.0, 1.0, 1.0))
    first, singles = rows[:1], points.astype(np.float32)
    tree_walk.predict(
        TreeEnsemble(first, first, singles[0], first, singles[0], np.array(0)), singles
    )


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # a shell starts background jobs deaf to Ctrl-C
    precompile()
