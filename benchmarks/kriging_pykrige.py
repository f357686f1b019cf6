"""Ordinary kriging from 10,000 listings to 40,000 places, against PyKrige's C back end.

Both sides find 32 neighbours and return variances. PyKrige's constructor, which computes a sample
variogram that is not needed here, is left out of its time. Its back end runs on one thread.
"""

from pykrige import OrdinaryKriging

from benchmarks.nyc_prices import (
    NEIGHBOURS,
    VARIOGRAM,
    kriging_agreement,
    nyc_prices,
    targets_among,
)
from benchmarks.timing import Comparison, timed
from pricing_assets.algorithms.arrays import Floats
from pricing_assets.algorithms.geostat.kriging import Kriged, krige


def measure() -> Comparison:
    points, values = nyc_prices(10_000)
    targets = targets_among(points)

    krige(points, values, targets[:500], VARIOGRAM, NEIGHBOURS)
    _predict(_model(points[:500], values[:500]), targets[:500])
    model = _model(points, values)
    our_seconds, ours = timed(lambda: krige(points, values, targets, VARIOGRAM, NEIGHBOURS))
    peer_seconds, theirs = timed(lambda: _predict(model, targets))

    agreement = kriging_agreement(points, targets, ours, theirs)
    return Comparison(
        "PyKrige (C back end)", our_seconds, peer_seconds, agreement, peer_is_threaded=False
    )


def _model(points: Floats, values: Floats) -> OrdinaryKriging:
    parameters = {
        "nugget": VARIOGRAM.nugget,
        "psill": VARIOGRAM.partial_sill,
        "range": 3 * VARIOGRAM.range_m,  # PyKrige's is where 95% of the sill is reached
    }
    # Without exact_values the nugget is noise also between listings that share a point.
    return OrdinaryKriging(*points.T, values, "exponential", parameters, exact_values=False)


def _predict(model: OrdinaryKriging, targets: Floats) -> Kriged:
    return Kriged(*model.execute("points", *targets.T, backend="C", n_closest_points=NEIGHBOURS))
