"""The price map and its uncertainty, from kriging_grid, cleaned_listings and the shapes."""

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from pricing_assets.listings.maps import Map
from pricing_assets.listings.price_map.tables import KRIGING_GRID
from pricing_assets.warehouse.reader import Reader

# Lightness falls all the way, so the order survives grey print and colour blindness.
_PRICE_COLOURS = LinearSegmentedColormap.from_list(
    "price", ["#fff1b8", "#fbd27c", "#f69f52", "#e8644f", "#bf3763", "#7e2272", "#3b1660"]
)
_ERROR_COLOURS = LinearSegmentedColormap.from_list("error", colormaps["GnBu"](np.linspace(0.15, 1)))


def price_map(tables: Reader, currency: str) -> Figure | None:
    """None for a city that is too small to have a map."""
    cells = tables.read(KRIGING_GRID)
    if cells.empty:
        return None
    room_type, let_type = cells[["room_type", "let_type"]].iloc[0]
    subtitle = f"Typical asking price of {let_type} lets, “{room_type}”"
    if np.allclose(cells["price"], cells["price"].iloc[0]):
        subtitle += "; the listings show no pattern by location"
    chart = Map(tables, "Price map: what a night costs", subtitle, cells)
    label = f"Price per night ({currency})"
    chart.paint_money(cells, cells["price"].to_numpy(), _PRICE_COLOURS, label)
    chart.name_places(_named_listings(tables))
    return chart.figure


def uncertainty_map(tables: Reader) -> Figure | None:
    cells = tables.read(KRIGING_GRID)
    if cells.empty:
        return None
    subtitle = "Darker is less sure. Single listings spread more widely than this."
    chart = Map(tables, "How sure the price map is", subtitle, cells)
    bar = chart.paint(cells, cells["price_error_pct"].to_numpy(), _ERROR_COLOURS, least_span=1)
    bar.set_label("Error of the typical price at 80% confidence (± %)")
    chart.name_places(_named_listings(tables))
    return chart.figure


def _named_listings(tables: Reader) -> pd.DataFrame:
    return tables.frame(
        "SELECT neighbourhood, latitude, longitude FROM cleaned_listings ORDER BY listing_id"
    )
