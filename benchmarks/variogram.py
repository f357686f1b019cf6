"""The all-pairs variogram of 20,000 New York listings, in 20 bins to 5 km, against GSTools."""

import gstools
import numpy as np

from benchmarks.nyc_prices import EDGES, nyc_prices
from benchmarks.timing import Comparison, timed
from pricing_assets.algorithms import cores
from pricing_assets.algorithms.geostat.variogram import sample_variogram


def measure() -> Comparison:
    points, values = nyc_prices(20_000)
    gstools.config.NUM_THREADS = cores.available()

    def peer(count: int | None = None) -> tuple[np.ndarray, ...]:
        return gstools.vario_estimate(points[:count].T, values[:count], EDGES, return_counts=True)

    sample_variogram(points[:500], values[:500], EDGES)
    peer(500)
    our_seconds, ours = timed(lambda: sample_variogram(points, values, EDGES))
    peer_seconds, (_, semivariance, n_pairs) = timed(peer)

    np.testing.assert_array_equal(ours.n_pairs, n_pairs)
    np.testing.assert_allclose(ours.semivariance, semivariance, rtol=1e-9)
    agreement = "identical pair counts; semivariances within 1e-9"
    return Comparison("GSTools", our_seconds, peer_seconds, agreement, peer_is_threaded=False)
