"""The all-pairs variogram of 20,000 New York listings, in 20 bins to 5 km, against R's gstat."""

import numpy as np
import pandas as pd

from benchmarks.gstat import timed_in_r
from benchmarks.nyc_prices import EDGES, nyc_prices
from benchmarks.timing import Comparison, timed
from pricing_assets.algorithms.geostat.variogram import sample_variogram


def measure() -> Comparison:
    points, values = nyc_prices(20_000)
    known = pd.DataFrame(points, columns=["x", "y"]).assign(z=values)
    call = f"variogram(z ~ 1, known, cutoff = {EDGES[-1]}, width = {EDGES[1]})"
    peer_seconds, theirs = timed_in_r(call, known=known)
    sample_variogram(points[:500], values[:500], EDGES)
    our_seconds, ours = timed(lambda: sample_variogram(points, values, EDGES))

    np.testing.assert_array_equal(ours.n_pairs, theirs["np"])
    np.testing.assert_allclose(ours.semivariance, theirs["gamma"], rtol=1e-9)
    np.testing.assert_allclose(ours.distance, theirs["dist"], rtol=1e-9)
    agreement = "identical pair counts; distances and semivariances within 1e-9"
    return Comparison("gstat", our_seconds, peer_seconds, agreement, peer_is_threaded=False)
