"""Kriging from all of New York to 40,000 places, against GPBoost's Vecchia prediction.

Both sides find 32 neighbours and return variances. GPBoost takes the mean as known, so ours does
too; the work is the same as for ordinary kriging. Building its model is left out of its time.
"""

from gpboost import GPModel

from benchmarks.nyc_prices import (
    NEIGHBOURS,
    VARIOGRAM,
    kriging_agreement,
    nyc_prices,
    targets_among,
)
from benchmarks.timing import Comparison, timed
from pricing_assets.algorithms import cores
from pricing_assets.algorithms.arrays import Floats
from pricing_assets.algorithms.geostat.kriging import Kriged, krige


def measure() -> Comparison:
    points, values = nyc_prices()
    targets = targets_among(points)

    def our_prediction() -> Kriged:
        return krige(points, values, targets, VARIOGRAM, NEIGHBOURS, mean=0.0)

    our_prediction()
    _predict(_model(points[:500]), values[:500], targets[:500])
    model = _model(points)
    our_seconds, ours = timed(our_prediction)
    peer_seconds, theirs = timed(lambda: _predict(model, values, targets))

    agreement = kriging_agreement(points, targets, ours, theirs)
    return Comparison("GPBoost (Vecchia)", our_seconds, peer_seconds, agreement)


def _model(points: Floats) -> GPModel:
    model = GPModel(
        gp_coords=points,
        cov_function="exponential",
        gp_approx="vecchia",
        num_neighbors=NEIGHBOURS,
        num_parallel_threads=cores.available(),
    )
    model.set_prediction_data(
        vecchia_pred_type="order_obs_first_cond_obs_only", num_neighbors_pred=NEIGHBOURS
    )
    return model


def _predict(model: GPModel, values: Floats, targets: Floats) -> Kriged:
    parameters = [VARIOGRAM.nugget, VARIOGRAM.partial_sill, VARIOGRAM.range_m]
    result = model.predict(y=values, gp_coords_pred=targets, cov_pars=parameters, predict_var=True)
    return Kriged(result["mu"], result["var"])
