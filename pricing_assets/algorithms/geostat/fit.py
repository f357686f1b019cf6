"""Fitting a variogram model to a sample variogram."""

import numpy as np
from scipy.optimize import minimize_scalar, nnls

from pricing_assets.algorithms.geostat.model import Variogram
from pricing_assets.algorithms.geostat.variogram import SampleVariogram

_LEAST_BINS = 3  # one for each parameter
_LEAST_NUGGET = 1e-9
_RANGES_SCANNED = 40


def fit_variogram(
    sample: SampleVariogram, model: str = "exponential", least_nugget_share: float = 0.01
) -> Variogram:
    """Least squares with each bin weighted by pairs / distance², as in R's gstat.

    For a given range the nugget and partial sill are a linear problem, so only the range is
    searched, and no starting point is needed. The nugget is at least `least_nugget_share` of the
    mean semivariance. Too few bins give a model of pure noise.
    """
    level = np.average(sample.semivariance, weights=sample.n_pairs) if len(sample.bin) else 0.0
    if len(sample.bin) < _LEAST_BINS or level == 0:
        return pure_noise(model, float(level))
    floor = max(least_nugget_share * float(level), _LEAST_NUGGET)
    # Listings that share a point would otherwise give the first bin all the weight.
    distance = np.maximum(sample.distance, sample.distance[1] / 4)
    roots = np.sqrt(sample.n_pairs) / distance
    roots /= roots.max()

    def best_for(log_range: float) -> tuple[float, Variogram]:
        range_m = float(np.exp(log_range))
        rise = Variogram(model, 0.0, 1.0, range_m).semivariance(sample.distance)
        design = np.column_stack([roots, roots * rise])
        (extra, partial_sill), misfit = nnls(design, roots * (sample.semivariance - floor))
        return misfit, Variogram(model, floor + float(extra), float(partial_sill), range_m)

    scanned = np.linspace(np.log(distance[0]), np.log(3 * distance[-1]), _RANGES_SCANNED)
    best = int(np.argmin([best_for(log_range)[0] for log_range in scanned]))
    bracket = scanned[max(best - 1, 0)], scanned[min(best + 1, _RANGES_SCANNED - 1)]
    refined = minimize_scalar(lambda r: best_for(r)[0], bounds=bracket, options={"xatol": 1e-7})
    return best_for(float(refined.x))[1]


def pure_noise(model: str, variance: float) -> Variogram:
    """A variogram under which location says nothing."""
    return Variogram(model, max(float(variance), _LEAST_NUGGET), 0.0, 1.0)
