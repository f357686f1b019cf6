import numpy as np

from pricing_assets.algorithms.geostat.tree import as_points


def simulate_values(points, variogram, seed):
    """An exact multivariate normal draw with mean 0, nugget included. For a few thousand points."""
    x, y = as_points(points).T
    covariance = variogram.partial_sill * variogram.correlation(
        np.hypot(x - x[:, None], y - y[:, None])
    )
    covariance += variogram.nugget * np.eye(len(x))
    return np.linalg.cholesky(covariance) @ np.random.default_rng(seed).standard_normal(len(x))
