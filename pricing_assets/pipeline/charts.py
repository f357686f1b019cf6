"""The look that all plots share. Matplotlib loads only once a figure is made."""

from __future__ import annotations

import io
import math
import warnings
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, TypeAlias

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Plot: TypeAlias = "Figure | Callable[[], Figure]"
"""A figure, or a `partial` that makes one. The latter costs nothing unless it is drawn."""

BLUE, ORANGE, GREEN, RED, PURPLE, GREY = (
    "#2563a8",
    "#e08a1e",
    "#2e8b62",
    "#c8423b",
    "#7b5aa6",
    "#8a919b",
)
INK, MUTED = "#24292f", "#57606a"

_FOOTER, _FOOTER_INCHES = "footer", 0.24


@cache
def _use_style() -> None:
    import matplotlib as mpl
    from matplotlib.rcsetup import cycler

    mpl.rcParams.update(
        {
            "axes.axisbelow": True,
            "axes.edgecolor": GREY,
            "axes.grid": True,
            "axes.prop_cycle": cycler(color=[BLUE, ORANGE, GREEN, RED, PURPLE, GREY]),
            "axes.spines.right": False,
            "axes.spines.top": False,
            "axes.titlesize": 10.5,
            "axes.titley": 1.0,  # a fixed place spares measuring every tick label
            "figure.dpi": 100,
            "font.size": 9.5,
            "grid.color": "#e8eaed",
            "legend.frameon": False,
            "text.color": INK,
            "text.hinting": "no_hinting",  # hinting takes a sixth of the time to draw
            "text.parse_math": False,  # users' text, with its dollar signs, stays text
        }
    )


def figure_of(plot: Plot) -> Figure:
    return plot() if callable(plot) else plot


def new_figure(
    title: str, columns: int = 1, rows: int = 1, size: tuple[float, float] | None = None
) -> tuple[Figure, list[Axes]]:
    """A titled figure and its panels, row by row. `size` is in inches.

    Margins are fixed, as automatic layout doubles the drawing time; change them with
    `figure.subplots_adjust`. Mathtext is off, so give log axes a plain formatter.
    """
    from matplotlib.figure import Figure

    _use_style()
    width, height = size or (9.0, 0.9 + 3.2 * rows)
    figure = Figure(figsize=(width, height))
    figure.suptitle(title, x=0.15 / width, y=1 - 0.12 / height, ha="left", size=12.5, weight="bold")
    figure.subplots_adjust(
        left=0.85 / width,
        right=1 - 0.25 / width,
        top=1 - 0.75 / height,
        bottom=0.6 / height,
        wspace=0.3,
        hspace=0.45,
    )
    return figure, list(figure.subplots(rows, columns, squeeze=False).flat)


def footer(partition: str, day: object, currency: str | None, *, is_trial: bool = False) -> str:
    """What a figure is of, so that it can be read out of context."""
    parts = [partition[:60]]
    parts += [f"data to {day}"] if day else []
    parts += [f"amounts in {currency}"] if currency else []
    parts += ["a trial of other settings"] if is_trial else []
    return "  ·  ".join(parts)


def stamp(figure: Figure, text: str) -> None:
    """Add a footer. It gets a strip of its own below the figure, so it covers nothing."""
    _use_style()
    for legend in figure.legends:
        if legend.get_bbox_to_anchor() is figure.bbox:  # it would follow the edge into the strip
            legend.set_bbox_to_anchor((0, 0, 1, 1), figure.transFigure)
    width, height = figure.get_size_inches()
    place = (0.15 / width, -_FOOTER_INCHES / 2 / height)
    figure.text(*place, text, size=8.5, color=MUTED, va="center", gid=_FOOTER)


def png(figure: Figure, max_height: float = math.inf) -> bytes:
    """A figure that would be more than `max_height` pixels high is scaled down."""
    from matplotlib.transforms import Bbox

    _use_style()
    strip = _FOOTER_INCHES * any(text.get_gid() == _FOOTER for text in figure.texts)
    bounds = Bbox.from_extents(0, -strip, *figure.get_size_inches())
    dpi = min(figure.dpi, max_height / (figure.get_figheight() + _FOOTER_INCHES))
    buffer = io.BytesIO()
    with warnings.catch_warnings():
        # A name in a script that the font lacks is drawn as boxes; the tables have it in full.
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        figure.savefig(
            buffer,
            format="png",
            dpi=dpi,
            bbox_inches=bounds,
            pil_kwargs={"compress_level": 3},
        )
    return buffer.getvalue()
