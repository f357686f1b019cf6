"""The price map and its uncertainty."""

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colorbar import Colorbar
from matplotlib.colors import Colormap, LinearSegmentedColormap, Normalize
from matplotlib.figure import Figure
from scipy.ndimage import map_coordinates

from pricing_assets.algorithms.arrays import Floats
from pricing_assets.algorithms.geostat.grid import Grid
from pricing_assets.listings.labels import label_logarithms
from pricing_assets.listings.maps import draw_names, legend_axes, new_map

# Lightness falls all the way, so the order survives grey print and colour blindness.
_PRICE_COLOURS = LinearSegmentedColormap.from_list(
    "price", ["#fff1b8", "#fbd27c", "#f69f52", "#e8644f", "#bf3763", "#7e2272", "#3b1660"]
)
_CLIPPED_SHARE = 0.005  # of cells at each end, so that a few extremes do not flatten the rest
_MOST_RASTER_CELLS = 1500


def price_map(
    grid: Grid, cells: pd.DataFrame, places: pd.DataFrame, city: str, currency: str
) -> Figure:
    title = f"{city}: what a night costs"
    subtitle = (
        f"Typical asking price for “{cells['room_type'].iloc[0]}”, wherever there are listings"
    )
    figure, axes = new_map(title, subtitle, grid.centres)
    bar = _paint(figure, axes, grid, np.log10(cells["price"].to_numpy()), _PRICE_COLOURS, 0.1)
    label_logarithms(bar.ax.xaxis, *bar.ax.get_xlim(), most=9)
    bar.set_label(f"Price per night ({currency})")
    draw_names(axes, places)
    return figure


def uncertainty_map(grid: Grid, cells: pd.DataFrame, places: pd.DataFrame, city: str) -> Figure:
    title = f"{city}: how sure the price map is"
    subtitle = "Darker is less sure. Single listings spread more widely than this."
    figure, axes = new_map(title, subtitle, grid.centres)
    colours = LinearSegmentedColormap.from_list("error", colormaps["GnBu"](np.linspace(0.15, 1)))
    bar = _paint(figure, axes, grid, cells["price_error_pct"].to_numpy(), colours, 1)
    bar.set_label("Error of the typical price at 80% confidence (± %)")
    draw_names(axes, places)
    return figure


def _paint(
    figure: Figure, axes: Axes, grid: Grid, values: Floats, colours: Colormap, least_span: float
) -> Colorbar:
    low, high = np.quantile(values, [_CLIPPED_SHARE, 1 - _CLIPPED_SHARE])
    scale = ScalarMappable(Normalize(low, max(high, low + least_span)), colours)
    pixels, opacity = _pixels(axes, grid, values)
    image = scale.to_rgba(pixels, bytes=True)
    image[..., 3] = 255 * opacity
    extent = (*axes.get_xlim(), *axes.get_ylim())
    axes.imshow(image, origin="lower", extent=extent, interpolation="nearest", aspect="auto")
    bar = figure.colorbar(scale, cax=legend_axes(figure), orientation="horizontal")
    bar.ax.spines[:].set_visible(False)
    return bar


def _pixels(axes: Axes, grid: Grid, values: Floats) -> tuple[Floats, Floats]:
    """Each pixel's value and opacity, interpolated so that neither cells nor their edges show."""
    extent = np.ptp(grid.centres, axis=0).max()
    size = grid.cell_size * (extent // (grid.cell_size * _MOST_RASTER_CELLS) + 1)
    origin = grid.centres.min(axis=0) - size
    columns, rows = np.round((grid.centres - origin) / size).astype(int).T
    rasters = np.zeros((3, rows.max() + 2, columns.max() + 2))
    # How deep inside the mapped area a cell lies: a half at the very edge.
    depth = 0.5 + (grid.reach - grid.gaps) / (2 * grid.cell_size)
    rasters[:, rows, columns] = values, np.ones(len(values)), depth
    x = (np.linspace(*axes.get_xlim(), round(axes.bbox.width)) - origin[0]) / size
    y = (np.linspace(*axes.get_ylim(), round(axes.bbox.height)) - origin[1]) / size
    places = np.meshgrid(y, x, indexing="ij")
    summed, weights, depths = (map_coordinates(raster, places, order=1) for raster in rasters)
    cell_pixels = 1 / (x[1] - x[0])
    return summed / np.maximum(weights, 1e-9), np.clip(
        (depths - 0.5) * 1.5 * cell_pixels + 0.5, 0, 1
    ) * (weights > 0)
