"""The price map's cells."""

import numpy as np

from pricing_assets.algorithms.geostat.model import Variogram
from pricing_assets.algorithms.normal import Z_80
from pricing_assets.errors import UserError
from pricing_assets.listings.attributes.lets import LET_TYPE_SQL
from pricing_assets.listings.geography.regions import cells_near
from pricing_assets.listings.price_map.plots import price_map, uncertainty_map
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
    cells = cells_near(listings, settings.map_max_cells, settings.map_reach_m)
    surface, let_type = Surface(listings, settings), listings["let_type"].iloc[0]
    centres = projection.to_metres(cells["latitude"], cells["longitude"])
    local, variance = surface.at(centres, variogram)
    price = np.exp(surface.levels.by_type[room_type] + local)
    # A smooth model takes differences over short distances for noise. They may be location's, so
    # only what every model calls noise is left out of the typical price's error.
    noise = run.tables.value("SELECT min(nugget) FROM variogram_fit")
    cells = cells.assign(
        room_type=room_type,
        let_type=let_type,
        price=price,
        price_low=price * np.exp(-Z_80 * np.sqrt(variance)),
        price_high=price * np.exp(Z_80 * np.sqrt(variance)),
        kriging_variance=variance,
        price_error_pct=100 * np.expm1(Z_80 * np.sqrt((variance - noise).clip(0))),
    )
    run.tables.write(KRIGING_GRID, cells)

    figures = {"cell_size_m": round(cells["cell_size_m"][0]), "median_map_price": np.median(price)}
    maps = [price_map(run.tables, settings.currency), uncertainty_map(run.tables)]
    run.report(KRIGING_GRID, figures, [figure for figure in maps if figure])
    alike = f"SELECT count(*) FROM cleaned_listings WHERE {LET_TYPE_SQL} = $let_type"
    if beyond := run.tables.value(alike, let_type=let_type) - len(listings):
        note = (
            f"{beyond:,} listings lie too far out to be mapped. "
            "If they are another city's, give that city a folder of its own."
        )
        run.report(KRIGING_GRID, note=note)
