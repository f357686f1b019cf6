"""What the listings maps share: their frame, a scale bar and place names."""

import textwrap

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patheffects import withStroke
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import Bbox
from numpy.typing import NDArray

from pricing_assets.algorithms.arrays import Floats
from pricing_assets.pipeline.charts import INK, new_figure

_LEAST_REGION_M = 50_000
_LEAST_SPAN_M = 1000
_WIDTH, _HEADER, _FOOTER, _MARGIN = 9.0, 0.8, 0.95, 0.15  # inches
_PAPER = "#e2e9ef"
_NAME_SIZE = 8.5
_MOST_NAMES = 32
_NAMES_TRIED = 300


def in_region(points: Floats) -> NDArray[np.bool_]:
    """Which points belong on the map: not those many times further out than nine in ten."""
    radii = np.hypot(*(points - np.quantile(points, 0.5, axis=0, method="lower")).T)
    limit = max(5 * np.quantile(radii, 0.9, method="lower"), _LEAST_REGION_M)
    is_inside: NDArray[np.bool_] = radii <= limit
    return is_inside


def new_map(title: str, subtitle: str, points: Floats) -> tuple[Figure, Axes]:
    """A true-to-scale frame around points in metres, north up, with room for a legend below."""
    low, high = points.min(axis=0), points.max(axis=0)
    span = np.maximum(high - low, _LEAST_SPAN_M) * 1.08
    width = _WIDTH - 2 * _MARGIN
    height = float(np.clip(width * span[1] / span[0], 4.5, 8.5))
    total = height + _HEADER + _FOOTER
    figure, (axes,) = new_figure(title, size=(_WIDTH, total))
    figure.text(_MARGIN / _WIDTH, 1 - 0.58 / total, subtitle, color="#57606a")
    axes.set_position((_MARGIN / _WIDTH, _FOOTER / total, width / _WIDTH, height / total))
    reach = max(span / (width, height)) * np.array([width, height]) / 2
    (west, south), (east, north) = (low + high) / 2 - reach, (low + high) / 2 + reach
    axes.set(xlim=(west, east), ylim=(south, north), xticks=[], yticks=[], facecolor=_PAPER)
    axes.spines[:].set_visible(False)
    _draw_scale(figure, _FOOTER / 2 / total, (east - west) * _WIDTH / width)
    return figure, axes


def legend_axes(figure: Figure) -> Axes:
    """A strip under the map, for a colour bar."""
    height = figure.get_figheight()
    return figure.add_axes((0.04, 0.55 / height, 0.62, 0.16 / height))


def place_names(listings: pd.DataFrame) -> pd.DataFrame:
    """The x and y of each neighbourhood's most central listing, largest neighbourhood first."""
    listings = listings.dropna(subset="neighbourhood")
    groups = listings.groupby("neighbourhood")
    largest = groups.size().sort_values(ascending=False, kind="stable").index[:_NAMES_TRIED]
    offsets = listings[["x", "y"]] - groups[["x", "y"]].transform("median")
    central = (offsets**2).sum(axis=1).groupby(listings["neighbourhood"]).idxmin()
    return listings.loc[central[largest], ["neighbourhood", "x", "y"]]


def draw_names(axes: Axes, places: pd.DataFrame) -> None:
    """Name places in order, each above a dot, passing over any that would crowd an earlier one."""
    pixels_per_point = axes.figure.dpi / 72
    halo = withStroke(linewidth=2.6, foreground="white", alpha=0.95)
    taken: list[Bbox] = []
    dots = []
    for name, x, y in places.itertuples(index=False):
        label = textwrap.fill(str(name), 17, max_lines=2, placeholder="…")
        lines = label.splitlines() or [""]
        # An estimate, with room to breathe; measuring each text is slow.
        size = np.array([0.62 * max(map(len, lines)) + 1.2, 1.1 * len(lines) + 1.4])
        half = size / 2 * _NAME_SIZE * pixels_per_point
        centre = axes.transData.transform((x, y)) + np.array([0, half[1] - 4 * pixels_per_point])
        centre = np.clip(centre, axes.bbox.min + half, axes.bbox.max - half)
        box = Bbox([centre - half, centre + half])
        if box.count_overlaps(taken):
            continue
        taken.append(box)
        dots.append((x, y))
        east, north = axes.transData.inverted().transform(centre)
        axes.text(
            east,
            north,
            label,
            size=_NAME_SIZE,
            ha="center",
            va="center",
            linespacing=1.0,
            path_effects=[halo],
        )
        if len(taken) == _MOST_NAMES:
            break
    axes.plot(*np.reshape(dots, (-1, 2)).T, "o", ms=3.5, color=INK, mec="white", mew=0.7)


def _draw_scale(figure: Figure, height: float, metres_across: float) -> None:
    metres = np.diff(MaxNLocator(1, steps=[1, 2, 5, 10]).tick_values(0, metres_across / 10.5))[0]
    right = 1 - 2 * _MARGIN / _WIDTH
    left = right - metres / metres_across
    figure.add_artist(Line2D([left, right], [height, height], color=INK, lw=1.5, marker="|", ms=7))
    length = f"{metres / 1000:g} km" if metres >= 1000 else f"{metres:g} m"
    figure.text((left + right) / 2, height * 1.2, length, ha="center")
