"""Ordinary kriging from 20,000 listings to 40,000 places, against R's gstat.

Both sides find 32 neighbours and return variances. Listings that share a point make gstat's system
singular, so only the first on each point is used.
"""

import numpy as np
import pandas as pd

from benchmarks.gstat import timed_in_r
from benchmarks.nyc_prices import (
    NEIGHBOURS,
    VARIOGRAM,
    kriging_agreement,
    nyc_prices,
    targets_among,
)
from benchmarks.timing import Comparison, timed
from pricing_assets.algorithms.geostat.kriging import Kriged, krige


def measure() -> Comparison:
    points, values = nyc_prices()
    chosen = np.sort(np.unique(points, axis=0, return_index=True)[1])[:20_000]
    points, values = points[chosen], values[chosen]
    targets = targets_among(points)
    model = f'vgm({VARIOGRAM.partial_sill}, "Exp", {VARIOGRAM.range_m}, {VARIOGRAM.nugget})'
    peer_seconds, result = timed_in_r(
        f"krige(z ~ 1, known, targets, {model}, nmax = {NEIGHBOURS}, debug.level = 0)",
        known=pd.DataFrame(points, columns=["x", "y"]).assign(z=values),
        targets=pd.DataFrame(targets, columns=["x", "y"]),
    )
    krige(points, values, targets[:500], VARIOGRAM, NEIGHBOURS)
    our_seconds, ours = timed(lambda: krige(points, values, targets, VARIOGRAM, NEIGHBOURS))

    theirs = Kriged(result["var1.pred"].to_numpy(), result["var1.var"].to_numpy())
    agreement = kriging_agreement(points, targets, ours, theirs)
    return Comparison("gstat", our_seconds, peer_seconds, agreement, peer_is_threaded=False)
