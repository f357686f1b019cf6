"""New York's log prices as points in metres, for the variogram and kriging benchmarks."""

import numpy as np
import pandas as pd

from benchmarks.data import shared_data
from pricing_assets.algorithms.arrays import Floats
from pricing_assets.algorithms.geostat.kriging import Kriged
from pricing_assets.algorithms.geostat.model import Variogram
from pricing_assets.algorithms.geostat.neighbours import nearest
from pricing_assets.algorithms.geostat.projection import to_metres
from pricing_assets.algorithms.geostat.tree import build_tree

VARIOGRAM = Variogram("exponential", nugget=0.3, partial_sill=0.12, range_m=2000.0)
EDGES = np.linspace(0, 5000, 21)
NEIGHBOURS = 32
TOLERANCE = 1e-8


def nyc_prices(count: int | None = None) -> tuple[Floats, Floats]:
    """Points and centred log prices of `count` random priced listings, or of all."""
    listings = pd.read_csv(shared_data("listings/nyc/AB_NYC_2019.csv.gz")).query("price > 0")
    listings = listings.sample(frac=1, random_state=0).iloc[:count]
    log_price = np.log(listings["price"].to_numpy())
    return to_metres(listings["latitude"], listings["longitude"]), log_price - log_price.mean()


def targets_among(points: Floats, count: int = 40_000) -> Floats:
    """Random places near listings, as a map's cells are."""
    random = np.random.default_rng(1)
    return random.choice(points, count) + random.normal(0, 200, (count, 2))


def kriging_agreement(points: Floats, targets: Floats, ours: Kriged, theirs: Kriged) -> str:
    """Assert equal answers, except where two listings tie for the last neighbour's place."""
    distances, _ = nearest(build_tree(points), targets, NEIGHBOURS + 1)
    is_clear = distances[:, -2] < distances[:, -1]
    difference = np.abs(np.array(ours) - np.array(theirs))[:, is_clear].max()
    assert is_clear.mean() > 0.99, "too many targets have tied neighbours"
    assert difference < TOLERANCE, f"kriging differs by {difference}"
    return f"predictions and variances within {difference:.0e} ({np.sum(~is_clear)} ties aside)"
