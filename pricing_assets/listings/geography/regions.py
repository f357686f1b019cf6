"""Which listings belong on a map, and the square cells that cover them."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pyproj import Proj
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from pricing_assets.algorithms.arrays import Floats
from pricing_assets.algorithms.geostat.grid import grid_around, natural_reach
from pricing_assets.algorithms.geostat.projection import Projection
from pricing_assets.listings.geography import earth

_LEAST_REGION_M = 50_000
_WIDEST_GAP_M = 150_000  # an island may lie this far out; another city lies further
_SQUARE_M = 20_000
_LEAST_NIGHTLY = 30


def shown_let_type(n_nightly: int, n_monthly: int) -> str:
    """Nightly lets, unless they are very few and monthly lets outnumber them."""
    return "nightly" if n_nightly >= min(_LEAST_NIGHTLY, n_monthly) else "monthly"


def in_region(points: Floats) -> NDArray[np.bool_]:
    """The largest group that no wide gap divides, less any many times further out than the rest."""
    squares, square_of = np.unique(np.round(points / _SQUARE_M) @ (1, 1j), return_inverse=True)
    tree = KDTree(_SQUARE_M * np.column_stack([squares.real, squares.imag]))
    links = tree.sparse_distance_matrix(tree, _WIDEST_GAP_M, output_type="coo_matrix")
    groups = connected_components(links, directed=False)[1][square_of]
    is_main = groups == np.bincount(groups).argmax()
    radii = np.hypot(*(points - np.quantile(points[is_main], 0.5, axis=0, method="lower")).T)
    limit = max(5 * np.quantile(radii[is_main], 0.9, method="lower"), _LEAST_REGION_M)
    is_inside: NDArray[np.bool_] = is_main & (radii <= limit)
    return is_inside


def cells_near(
    listings: pd.DataFrame, max_cells: int, reach_m: float | None = None
) -> pd.DataFrame:
    """The latitude, longitude and cell_size_m of the cells within reach of a listing.

    They are laid out in the sinusoidal projection, so each is bounded by parallels and meridians,
    and those three columns are enough to draw cells that neither overlap nor leave gaps.
    """
    centre = Projection.around(listings["latitude"], listings["longitude"])
    sinusoidal = Proj(proj="sinu", lon_0=centre.longitude, R=earth.RADIUS_M)
    points = np.column_stack(sinusoidal(*listings[["longitude", "latitude"]].to_numpy().T))
    grid = grid_around(points, reach_m or natural_reach(points), max_cells)
    x, y = grid.centres.T
    longitude, latitude = sinusoidal(x, y, inverse=True)
    cells = {"latitude": latitude, "longitude": longitude, "cell_size_m": grid.cell_size}
    return pd.DataFrame(cells)
