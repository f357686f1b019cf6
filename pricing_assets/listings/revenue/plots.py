"""The revenue map, from revenue_estimates, current_listings and the shapes."""

import numpy as np
import pandas as pd
import shapely
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from pricing_assets.algorithms.geostat.projection import Projection
from pricing_assets.listings.attributes.lets import LET_TYPE_SQL
from pricing_assets.listings.geography.nearby import neighbour_search
from pricing_assets.listings.geography.regions import cells_near, in_region, shown_let_type
from pricing_assets.listings.plotting.maps import Map
from pricing_assets.warehouse.reader import Reader, sql_beside

_COLOURS = LinearSegmentedColormap.from_list(
    "revenue", ["#f7f9c4", "#c9e8a3", "#7fc98f", "#35a38b", "#1c7583", "#1d4570", "#181f4d"]
)
_LEAST_SITES, _MOST_NEIGHBOURS, _MOST_CELLS = 10, 50, 15_000
_LEAST_OUTLINED = 0.95  # shapes that hold fewer of the listings are not those of the whole city


def revenue_map(tables: Reader, currency: str) -> Figure | None:
    """None for a city with too few reviewed listings."""
    sites = tables.frame(sql_beside(__file__, "earning_sites").format(let_type=LET_TYPE_SQL))
    let_type = shown_let_type(
        *((sites["let_type"] == name).sum() for name in ("nightly", "monthly"))
    )
    sites = sites[sites["let_type"] == let_type]
    by_type = sites.groupby("room_type")["n_listings"]
    n_listings = by_type.sum()[by_type.size() >= _LEAST_SITES]
    if n_listings.empty:
        return None
    room_type = n_listings.idxmax()
    sites = sites[sites["room_type"] == room_type]
    projection = Projection.around(sites["latitude"], sites["longitude"])
    points = projection.to_metres(sites["latitude"], sites["longitude"])
    is_mapped = in_region(points)
    sites, points = sites[is_mapped], points[is_mapped]
    cells = _on_land(tables, cells_near(sites, _MOST_CELLS), sites)
    # One listing's revenue is mostly its own story, so a cell needs many to show its area's.
    count = min(int(1.5 * np.sqrt(len(sites))), _MOST_NEIGHBOURS, len(sites))
    centres = projection.to_metres(cells["latitude"], cells["longitude"])
    nearest = neighbour_search(points, len(cells))(centres, count)
    revenue = np.median(sites["revenue_l365d"].to_numpy()[nearest], axis=1)

    subtitle = (
        f"Median of the {count} nearest active {let_type} lets, “{room_type}”; "
        "nights are estimated from reviews"
    )
    chart = Map(tables, "Revenue map: what a place earns in a year", subtitle, cells)
    chart.paint_money(cells, revenue, _COLOURS, f"Revenue in the last year ({currency})")
    chart.name_places(sites)
    return chart.figure


def _on_land(tables: Reader, cells: pd.DataFrame, sites: pd.DataFrame) -> pd.DataFrame:
    """The cells within the city's shapes. Few listings reach far, and would paint the sea."""
    geometries = tables.frame("SELECT geometry FROM neighbourhood_shapes")["geometry"].to_numpy()
    shapes = shapely.from_geojson(geometries, on_invalid="ignore")

    def inside(places: pd.DataFrame) -> pd.DataFrame:
        points = np.asarray(shapely.points(places[["longitude", "latitude"]].to_numpy()))
        _, rows = shapely.STRtree(points).query(shapes, predicate="intersects")
        return places.iloc[np.unique(rows)]

    kept = inside(cells)
    return kept if len(kept) and len(inside(sites)) >= _LEAST_OUTLINED * len(sites) else cells
