"""What the outlier rules saw and removed."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from numpy.typing import NDArray

from pricing_assets.algorithms.arrays import Floats
from pricing_assets.listings.geography.located import points_of
from pricing_assets.listings.geography.regions import in_region
from pricing_assets.listings.outliers.distance_rule import DistanceRule
from pricing_assets.listings.outliers.price_rule import PriceRule
from pricing_assets.listings.plotting.labels import label_logarithms, shortened
from pricing_assets.listings.plotting.maps import Map
from pricing_assets.pipeline.charts import BLUE, INK, ORANGE, RED, new_figure
from pricing_assets.warehouse.reader import Reader

_MOST_ROOM_TYPES = 4
_MOST_DOTS = 20_000


def distance_histograms(rule: DistanceRule) -> Figure:
    figure, (axes,) = new_figure("Distance to neighbours, before and after removal")
    _before_and_after(axes, np.maximum(rule.distances, 1), rule.is_removed, [rule.limit])
    axes.set_title(f"Flagged from {rule.limit:,.0f} m; removed only if also alone", loc="left")
    axes.set_xlabel(f"Median distance to the {rule.neighbours} nearest listings (m)")
    _add_legend(figure)
    return figure


def price_histograms(listings: pd.DataFrame, rule: PriceRule, currency: str) -> Figure:
    shown = rule.limits.nlargest(_MOST_ROOM_TYPES, "n_listings").to_dict("records")
    columns, rows = min(2, len(shown)), (len(shown) + 1) // 2
    title = "Prices by room type, before and after removal"
    figure, panels = new_figure(title, columns, rows, size=(9, 0.9 + 2.5 * rows))
    for axes, limits in zip(panels, shown, strict=False):
        own = (listings["room_type"] == limits["segment"]).to_numpy()
        bounds = [limit for limit in (limits["lower_limit"], limits["upper_limit"]) if limit > 0]
        _before_and_after(axes, listings["price"].to_numpy()[own], rule.is_removed[own], bounds)
        removed = f"{limits['n_removed']:,} of {limits['n_listings']:,} removed"
        axes.set_title(f"{shortened(limits['segment'], 20)}: {removed}", loc="left")
        axes.set_xlabel(f"Price per night ({currency})")
    for unused in panels[len(shown) :]:
        unused.remove()
    _add_legend(figure)
    return figure


def outlier_map(
    tables: Reader, listings: pd.DataFrame, by_distance: DistanceRule, by_price: PriceRule
) -> Figure:
    is_shown = in_region(points_of(listings))
    beyond = np.count_nonzero(~is_shown)
    subtitle = f"{len(listings):,} priced listings" + f", {beyond:,} beyond this map" * bool(beyond)
    chart = Map(tables, "Kept and removed listings", subtitle, listings[is_shown])
    points = chart.points(listings)
    is_kept = ~by_distance.is_removed & ~by_price.is_removed
    is_flagged = by_distance.is_flagged | (by_price.reasons != "")
    layers = [
        ("Kept", is_kept & ~is_flagged, "#98a2ae", ".", 3),
        ("Kept: sparse\nor dear area", is_kept & is_flagged, BLUE, ".", 4),
        ("Removed\nfor price", by_price.is_removed, ORANGE, ".", 5),
        ("Removed\nfor distance", by_distance.is_removed, RED, "X", 6),
    ]
    zoom = np.clip((_MOST_DOTS / len(points)) ** 0.25, 1, 2)
    for name, rows, colour, marker, size in layers:
        x, y = points[rows][:: len(points[rows]) // _MOST_DOTS + 1].T
        label = f"{name}\n({rows.sum():,})"
        chart.axes.plot(x, y, marker, ms=size * zoom, mew=0, color=colour, label=label)
    chart.axes.legend(
        loc="upper left", bbox_to_anchor=(1, 1), markerscale=2 / zoom, labelspacing=1.2
    )
    return chart.figure


def _before_and_after(
    axes: Axes, values: Floats, is_removed: NDArray[np.bool_], limits: list[float]
) -> None:
    """Both axes are logarithmic. They hold logarithms, as matplotlib's log scales draw slowly."""
    logs = np.log10(values)
    ends = np.concatenate([logs, np.log10(limits)])
    edges = np.linspace(ends.min() - 0.1, ends.max() + 0.1, 60)
    floor = np.log10(0.5)
    before, after = (
        np.log10(np.maximum(np.histogram(part, edges)[0], 0.5))
        for part in (logs, logs[~is_removed])
    )
    axes.stairs(before, edges, baseline=floor, fill=True, color=RED)
    axes.stairs(after, edges, baseline=floor, fill=True, color=BLUE)
    for limit in limits:
        axes.axvline(np.log10(limit), color=INK, ls="--", lw=1)
    axes.set(xlim=edges[[0, -1]], ylim=(floor, before.max() + 0.3), ylabel="Listings")
    label_logarithms(axes.xaxis, *axes.get_xlim())
    label_logarithms(axes.yaxis, 0, before.max() + 0.3)


def _add_legend(figure: Figure) -> None:
    handles = [Patch(color=BLUE), Patch(color=RED), Line2D([], [], color=INK, ls="--", lw=1)]
    figure.legend(handles, ["Kept", "Removed", "City-wide limit"], loc="upper right", ncols=3)
