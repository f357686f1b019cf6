"""What the listings maps share: their frame, outlines, place names and a painted surface."""

import textwrap

import numpy as np
import pandas as pd
import shapely
from matplotlib.cm import ScalarMappable
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colorbar import Colorbar
from matplotlib.colors import Colormap, Normalize
from matplotlib.lines import Line2D
from matplotlib.patheffects import withStroke
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import Bbox
from scipy.ndimage import gaussian_filter

from pricing_assets.algorithms.arrays import Floats
from pricing_assets.algorithms.geostat.projection import Projection
from pricing_assets.listings.plotting.labels import label_logarithms
from pricing_assets.pipeline.charts import INK, new_figure
from pricing_assets.warehouse.reader import Reader

_LEAST_SPAN_M = 1000
_WIDTH, _HEIGHT, _HEADER, _MARGIN, _LEGEND = 9.0, 6.0, 0.75, 0.15, 1.6  # inches
_PAPER, _LAND, _OUTLINE = "#e2e9ef", "#f8f8f5", "#4b5563"
_NAME_SIZE = 8
_MOST_NAMES = 26
_NAMES_TRIED, _MOST_LISTINGS = 300, 10_000
_CLIPPED_SHARE = 0.005  # of cells at each end, so that a few extremes do not flatten the rest
_BLUR_CELLS = 0.6  # enough that neither cells nor their edges show


class Map:
    """A true-to-scale frame around some places, north up, with room for a legend on its right.

    Wherever a method takes places, they are rows with a latitude and a longitude. `tables` must
    show neighbourhood_shapes, whose outlines are drawn if it has any.
    """

    def __init__(self, tables: Reader, title: str, subtitle: str, places: pd.DataFrame):
        self._projection = Projection.around(places["latitude"], places["longitude"])
        self.figure, (self.axes,) = new_figure(title, size=(_WIDTH, _HEIGHT))
        self.figure.text(_MARGIN / _WIDTH, 1 - 0.58 / _HEIGHT, subtitle, color="#57606a")
        size = np.array([_WIDTH - _MARGIN - _LEGEND, _HEIGHT - _HEADER - _MARGIN])
        width, height = size / (_WIDTH, _HEIGHT)
        self.axes.set_position((_MARGIN / _WIDTH, _MARGIN / _HEIGHT, width, height))
        points = self.points(places)
        low, high = points.min(axis=0), points.max(axis=0)
        metres_per_inch = max(np.maximum(high - low, _LEAST_SPAN_M) * 1.06 / size)
        reach = metres_per_inch * size / 2
        self._corners = np.array([(low + high) / 2 - reach, (low + high) / 2 + reach])
        self._pixel_m = metres_per_inch / self.figure.dpi
        xlim, ylim = self._corners.T
        self.axes.set(xlim=xlim, ylim=ylim, xticks=[], yticks=[], facecolor=_PAPER)
        self.axes.spines[:].set_visible(False)
        self._draw_scale(metres_per_inch)
        self._draw_outlines(
            [row[0] for row in tables.rows("SELECT geometry FROM neighbourhood_shapes")]
        )

    def points(self, places: pd.DataFrame) -> Floats:
        return self._projection.to_metres(places["latitude"], places["longitude"])

    def paint(
        self, cells: pd.DataFrame, values: Floats, colours: Colormap, least_span: float
    ) -> Colorbar:
        """Colour square cells of side `cell_size_m` by their values, as one smooth surface."""
        low, high = np.quantile(values, [_CLIPPED_SHARE, 1 - _CLIPPED_SHARE])
        widening = max(least_span - (high - low), 0) / 2
        scale = ScalarMappable(Normalize(low - widening, high + widening), colours)
        columns, rows = ((self.points(cells) - self._corners[0]) // self._pixel_m).astype(int).T
        width, height = np.ceil(np.ptp(self._corners, axis=0) / self._pixel_m).astype(int)
        pixels = rows.clip(0, height - 1) * width + columns.clip(0, width - 1)
        cell_pixels = cells["cell_size_m"].iloc[0] / self._pixel_m
        summed, density = (
            gaussian_filter(
                np.bincount(pixels, weights, width * height).reshape(height, width),
                max(_BLUR_CELLS * cell_pixels, 0.8),
                mode="constant",
                truncate=3,
            )
            for weights in (values, np.ones(len(values)))
        )
        image = scale.to_rgba(summed / np.maximum(density, 1e-12), bytes=True)
        # Cells cover half of the blur at the edge of the mapped area, and all of it inside.
        covered = density * cell_pixels**2
        image[..., 3] = 255 * np.clip((covered - 0.45) * max(cell_pixels, 3) + 0.5, 0, 1)
        extent = tuple(self._corners.T.ravel())
        self.axes.imshow(
            image, origin="lower", extent=extent, interpolation="nearest", aspect="auto", zorder=1
        )
        strip = self.figure.add_axes((1 - (_LEGEND - 0.25) / _WIDTH, 0.2, 0.022, 0.66))
        bar = self.figure.colorbar(scale, cax=strip)
        bar.ax.spines[:].set_visible(False)
        return bar

    def paint_money(
        self, cells: pd.DataFrame, amounts: Floats, colours: Colormap, label: str
    ) -> None:
        bar = self.paint(cells, np.log10(amounts), colours, least_span=0.1)
        label_logarithms(bar.ax.yaxis, *bar.ax.get_ylim(), most=9)
        bar.set_label(label)

    def name_places(self, listings: pd.DataFrame) -> None:
        """Name the listings' neighbourhoods, largest first, passing over any that would crowd."""
        axes, pixels_per_point = self.axes, self.figure.dpi / 72
        halo = withStroke(linewidth=2.4, foreground="white", alpha=0.9)
        taken: list[Bbox] = []
        dots = []
        places = _central_listings(listings)
        for name, point in zip(places["neighbourhood"], self.points(places), strict=True):
            if (point < self._corners[0]).any() or (point > self._corners[1]).any():
                continue
            label = textwrap.fill(str(name), 17, max_lines=2, placeholder="…")
            lines = label.splitlines() or [""]
            # An estimate, with room to breathe; measuring each text is slow.
            size = np.array([0.62 * max(map(len, lines)) + 2, 1.1 * len(lines) + 2])
            half = size / 2 * _NAME_SIZE * pixels_per_point
            centre = axes.transData.transform(point) + np.array([0, half[1] - 6 * pixels_per_point])
            centre = np.clip(centre, axes.bbox.min + half, axes.bbox.max - half)
            box = Bbox([centre - half, centre + half])
            if box.count_overlaps(taken):
                continue
            taken.append(box)
            dots.append(point)
            east, north = axes.transData.inverted().transform(centre)
            style = {"size": _NAME_SIZE, "ha": "center", "va": "center", "linespacing": 1.0}
            axes.text(east, north, label, style, path_effects=[halo], zorder=5)
            if len(taken) == _MOST_NAMES:
                break
        x, y = np.reshape(dots, (-1, 2)).T
        axes.plot(x, y, "o", ms=3.2, color=INK, mec="white", mew=0.7, zorder=4)

    def _draw_outlines(self, geometries: list[str]) -> None:
        if not geometries:
            return
        polygons = shapely.get_parts(shapely.from_geojson(geometries, on_invalid="ignore"))
        rings = shapely.transform(
            shapely.get_rings(polygons), lambda xy: self._projection.to_metres(xy[:, 1], xy[:, 0])
        )
        simple = shapely.simplify(rings, self._pixel_m / 2, preserve_topology=False)
        lines = [shapely.get_coordinates(ring) for ring in simple if not ring.is_empty]
        land = PolyCollection(lines, facecolors=_LAND, linewidths=0, zorder=0.5)
        outlines = LineCollection(lines, colors=_OUTLINE, linewidths=0.5, alpha=0.55, zorder=3)
        self.axes.add_collection(land, autolim=False)
        self.axes.add_collection(outlines, autolim=False)

    def _draw_scale(self, metres_per_inch: float) -> None:
        ticks = MaxNLocator(1, steps=[1, 2, 5, 10]).tick_values(0, 0.48 * metres_per_inch)
        metres = ticks[1] - ticks[0]
        left = 1 - (_LEGEND - 0.25) / _WIDTH
        right = left + metres / metres_per_inch / _WIDTH
        line = Line2D([left, right], [0.05, 0.05], color=INK, lw=1.5, marker="|", ms=7)
        self.figure.add_artist(line)
        length = f"{metres / 1000:g} km" if metres >= 1000 else f"{metres:g} m"
        self.figure.text((left + right) / 2, 0.065, length, ha="center")


def _central_listings(listings: pd.DataFrame) -> pd.DataFrame:
    """Each neighbourhood's most central listing, largest neighbourhood first."""
    listings = listings.dropna(subset="neighbourhood").iloc[:: len(listings) // _MOST_LISTINGS + 1]
    groups, angles = listings.groupby("neighbourhood"), ["latitude", "longitude"]
    largest = groups.size().sort_values(ascending=False, kind="stable").index[:_NAMES_TRIED]
    offsets = listings[angles] - groups[angles].transform("median")
    central = (offsets**2).sum(axis=1).groupby(listings["neighbourhood"]).idxmin()
    return listings.loc[central[largest]]
