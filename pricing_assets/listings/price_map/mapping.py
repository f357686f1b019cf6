"""The price map's cells."""

import numpy as np
import pandas as pd

from pricing_assets.algorithms.geostat.grid import grid_around, natural_reach
from pricing_assets.algorithms.geostat.model import Variogram
from pricing_assets.algorithms.normal import Z_80
from pricing_assets.errors import UserError
from pricing_assets.listings.located import points_of
from pricing_assets.listings.maps import place_names
from pricing_assets.listings.price_map.map_plots import price_map, uncertainty_map
from pricing_assets.listings.price_map.settings import MapSettings
from pricing_assets.listings.price_map.surface import Surface, mapped_listings
from pricing_assets.listings.price_map.tables import KRIGING_GRID
from pricing_assets.pipeline.step import Run

_LEAST_LISTINGS = 3


def write_kriging_grid(run: Run, settings: MapSettings) -> None:
    listings, projection = mapped_listings(run.tables, settings)
    counts = listings.groupby("room_type").size()
    room_type = settings.map_room_type or str(counts.idxmax())
    if room_type not in counts:
        known = ", ".join(counts.index)
        raise UserError(f"map_room_type is {room_type!r}, but the room types here are: {known}.")
    if counts.max() < _LEAST_LISTINGS:
        run.tables.clear(KRIGING_GRID)
        run.report(KRIGING_GRID, note=f"A map needs {_LEAST_LISTINGS} listings of one room type.")
        return

    selected = "SELECT model, nugget, partial_sill, range_m FROM variogram_fit WHERE is_selected"
    variogram = Variogram(*run.tables.rows(selected)[0])
    points, surface = points_of(listings), Surface(listings, settings)
    reach = settings.map_reach_m or natural_reach(points)
    grid = grid_around(points, reach, settings.map_max_cells)
    local, variance = surface.at(grid.centres, variogram)
    price = np.exp(surface.levels.by_type[room_type] + local)
    latitude, longitude = projection.to_degrees(grid.centres)
    cells = pd.DataFrame(
        {
            "latitude": latitude,
            "longitude": longitude,
            "cell_size_m": grid.cell_size,
            "room_type": room_type,
            "price": price,
            "price_low": price * np.exp(-Z_80 * np.sqrt(variance)),
            "price_high": price * np.exp(Z_80 * np.sqrt(variance)),
            "kriging_variance": variance,
            "price_error_pct": 100
            * np.expm1(Z_80 * np.sqrt((variance - variogram.nugget).clip(0))),
        }
    )
    run.tables.write(KRIGING_GRID, cells)

    places = place_names(listings)
    run.report(
        KRIGING_GRID,
        figures={"cell_size_m": round(grid.cell_size), "median_map_price": np.median(price)},
        plots=[
            price_map(grid, cells, places, run.partition, settings.currency),
            uncertainty_map(grid, cells, places, run.partition),
        ],
    )
    if beyond := run.tables.value("SELECT count(*) FROM cleaned_listings") - len(listings):
        run.report(KRIGING_GRID, note=f"{beyond:,} listings lie too far out to be mapped.")
