"""Prices by neighbourhood."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from pricing_assets.listings.labels import shortened
from pricing_assets.pipeline.charts import BLUE, GREEN, GREY, INK, RED, new_figure

_MOST_NEIGHBOURHOODS = 15
_FEWEST_SAME_LISTINGS = 5
_LONGEST_NAME = 28


def price_ranges(newest: pd.DataFrame, currency: str) -> Figure:
    """The largest neighbourhoods of one snapshot, for its most common room type."""
    room_type = newest.groupby("room_type")["n_listings"].sum().idxmax()
    rows = newest[newest["room_type"] == room_type].nlargest(_MOST_NEIGHBOURHOODS, "n_listings")
    rows = rows.sort_values("p50", kind="stable")
    is_compared = rows["n_same_listings"] >= _FEWEST_SAME_LISTINGS
    height = 1.9 + 0.24 * len(rows)
    figure, panels = new_figure(
        "Prices in the largest neighbourhoods (listings in brackets)",
        2 if is_compared.any() else 1,
        size=(9, height),
    )
    figure.subplots_adjust(left=0.29, bottom=0.9 / height, wspace=0.08)
    axes, positions = panels[0], np.arange(len(rows))
    axes.hlines(positions, rows["p75"], rows["p90"], color=GREY, label="To the 90th percentile")
    axes.hlines(positions, rows["p25"], rows["p75"], color=BLUE, lw=7, label="Middle half")
    axes.plot(rows["p50"], positions, "o", color="white", mec=INK, label="Median")
    names = rows["neighbourhood"].fillna(rows["neighbourhood_group"]).fillna("No area named")
    labels = [
        f"{shortened(n, _LONGEST_NAME)} ({count:,})"
        for n, count in zip(names, rows["n_listings"], strict=True)
    ]
    axes.set_yticks(positions, labels)
    axes.set(xlabel=f"Price per night ({currency})", xlim=(0, None), ylim=(-0.7, len(rows) - 0.3))
    axes.xaxis.set_major_formatter("{x:,.10g}")
    axes.locator_params(axis="x", nbins=6)
    day = rows["snapshot_date"].iloc[0]
    axes.set_title(f"{shortened(str(room_type), _LONGEST_NAME)}, {day:%Y-%m-%d}", loc="left")
    figure.legend(loc="lower center", ncols=3)
    if is_compared.any():
        _changes(panels[1], rows, rows["same_listing_change_pct"].where(is_compared))
        panels[1].set_ylim(axes.get_ylim())
    return figure


def _changes(axes: Axes, rows: pd.DataFrame, changes: pd.Series) -> None:
    axes.barh(np.arange(len(rows)), changes, 0.6, color=np.where(changes >= 0, GREEN, RED))
    axes.axvline(0, color=INK, lw=0.8)
    for row in np.flatnonzero(changes.isna()).tolist():  # no bar would pass for no change
        place = axes.get_yaxis_transform()
        axes.text(0.98, row, "too few", transform=place, ha="right", va="center", color=GREY)
    axes.set(xlabel="Median change in price (%)", yticks=[])
    since = rows["previous_snapshot_date"].iloc[0]
    axes.set_title(f"The same listings since {since:%Y-%m-%d}", loc="left")
