"""The variogram, kriging's held-out predictions, and the price map with its uncertainty."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from pricing_assets.algorithms.arrays import Floats
from pricing_assets.listings.plotting.labels import label_logarithms, shortened
from pricing_assets.listings.plotting.maps import Map
from pricing_assets.listings.price_map.tables import KRIGING_GRID
from pricing_assets.pipeline.charts import INK, new_figure
from pricing_assets.warehouse.reader import Reader

if TYPE_CHECKING:  # a report draws the map, and need not wait for numba
    from pricing_assets.algorithms.geostat.model import Variogram
    from pricing_assets.algorithms.geostat.variogram import SampleVariogram

_LEAST_DISTANCE_M = 10
_MOST_DOTS = 4000
_MOST_ROOM_TYPES = 6
# Lightness falls all the way, so the order survives grey print and colour blindness.
_PRICE_COLOURS = LinearSegmentedColormap.from_list(
    "price", ["#fff1b8", "#fbd27c", "#f69f52", "#e8644f", "#bf3763", "#7e2272", "#3b1660"]
)
_ERROR_COLOURS = LinearSegmentedColormap.from_list("error", colormaps["GnBu"](np.linspace(0.15, 1)))


def variogram_plot(
    sample: SampleVariogram, fits: Sequence[Variogram] = (), selected: Variogram | None = None
) -> Figure:
    figure, (axes,) = new_figure("How prices differ with distance")
    axes.set_title("Pairs of different hosts' listings; log price, net of room type", loc="left")
    # A logarithmic axis, as prices may stop being alike within a hundredth of a wide region.
    log_km = np.log10(np.maximum(sample.distance, _LEAST_DISTANCE_M) / 1000)
    axes.plot(
        log_km,
        sample.semivariance,
        "o",
        color=INK,
        ms=4.5,
        zorder=3,
        label="Sample",
    )
    along = np.linspace(log_km[0] - 0.3, log_km[-1] + 0.05, 200)
    for fit in fits:
        reach = f"range {fit.range_m:,.0f} m" if fit.partial_sill else "no pattern"
        label = f"{fit.model.capitalize()}, {reach}"
        label, width = (f"{label} (selected)", 2.4) if fit == selected else (label, 1.0)
        axes.plot(along, fit.semivariance(1000 * 10**along), lw=width, label=label)
    top = max(1.15 * sample.semivariance.max(), 0.01)
    axes.set(xlabel="Distance (km, logarithmic)", xlim=along[[0, -1]])
    axes.set(ylabel="Semivariance", ylim=(0, top))
    label_logarithms(axes.xaxis, along[0], along[-1], most=10, whole=False)
    axes.legend(loc="lower right")
    return figure


def predicted_against_actual(
    held_out: pd.DataFrame, log_predicted: Floats, currency: str
) -> Figure:
    figure, (axes,) = new_figure("Kriged against actual prices", size=(9, 5))
    axes.set_title("Held-out hosts, priced from location and room type alone", loc="left")
    dots = held_out.assign(actual=np.log10(held_out["price"]), kriged=log_predicted / np.log(10))
    dots = dots.iloc[:: len(dots) // _MOST_DOTS + 1]
    for room_type in dots["room_type"].value_counts().index[:_MOST_ROOM_TYPES]:
        own = dots[dots["room_type"] == room_type]
        label = shortened(room_type, 24)
        axes.plot(own["kriged"], own["actual"], "o", ms=3.5, mew=0, alpha=0.5, label=label)
    ends = [dots["kriged"].min() - 0.05, dots["kriged"].max() + 0.05]
    axes.plot(ends, ends, color=INK, lw=1, label="Kriged = actual")
    axes.set(xlabel=f"Kriged price ({currency})", ylabel=f"Actual price ({currency})")
    label_logarithms(axes.xaxis, *axes.get_xlim(), most=9)
    label_logarithms(axes.yaxis, *axes.get_ylim(), most=9)
    axes.legend(loc="upper left", markerscale=2)
    return figure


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
