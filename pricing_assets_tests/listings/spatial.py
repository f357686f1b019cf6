"""Cities for the outlier and price map tests, and running those steps on them."""

import shutil

import numpy as np
import pandas as pd

from pricing_assets.algorithms.geostat.projection import Projection
from pricing_assets.listings.outliers.steps import STEPS as OUTLIER_STEPS
from pricing_assets.listings.raw.steps import STEPS as RAW_STEPS
from pricing_assets_tests.support import build, shared_data


def town(count, spread=1000.0, east=0.0, seed=0):
    """Listings scattered about a point, with prices near 100 and a host each."""
    random = np.random.default_rng(seed)
    points = random.normal((east, 0), spread, (count, 2))
    latitude, longitude = Projection(45, 9).to_degrees(points)
    ids = [f"{seed}-{number}" for number in range(count)]
    price = np.exp(random.normal(np.log(100), 0.3, count)).round()
    columns = {"id": ids, "host_id": ids, "latitude": latitude, "longitude": longitude}
    return pd.DataFrame({**columns, "room_type": "Entire home/apt", "price": price})


def build_city(root, listings, steps=(), **settings):
    """Load a frame, or a file of the shared data, and clean it; then run `steps`."""
    folder = root / "input"
    folder.mkdir(parents=True, exist_ok=True)
    if isinstance(listings, str):
        shutil.copy(shared_data(listings), folder)
    else:
        listings.to_csv(folder / "2024-01-01.csv", index=False)
    return build([*RAW_STEPS, *OUTLIER_STEPS, *steps], root / "home", folder=folder, **settings)
