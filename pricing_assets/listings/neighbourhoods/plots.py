"""Prices, revenue and the trend by neighbourhood, from the neighbourhood tables."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from pricing_assets.listings.neighbourhoods.tables import FEWEST_FOR_A_MEDIAN
from pricing_assets.listings.plotting.labels import shortened
from pricing_assets.pipeline.charts import BLUE, GREEN, GREY, INK, ORANGE, RED, new_figure

_MOST_NEIGHBOURHOODS = 15
_LONGEST_NAME = 28
_MOST_SNAPSHOTS, _MOST_DATE_LABELS = 24, 4


def price_ranges(areas: pd.DataFrame, currency: str) -> Figure:
    """`areas` comes from `largest_areas`."""
    rows = areas[:_MOST_NEIGHBOURHOODS].sort_values("p50", kind="stable")
    is_compared = (rows["n_same_hosts"] >= FEWEST_FOR_A_MEDIAN).any()
    figure, panels = _ranking(
        "Prices in the largest neighbourhoods (listings in brackets)",
        rows,
        "n_listings",
        n_panels=2 if is_compared else 1,
    )
    axes, positions = panels[0], np.arange(len(rows))
    axes.hlines(positions, rows["p75"], rows["p90"], color=GREY, label="To the 90th percentile")
    axes.hlines(positions, rows["p25"], rows["p75"], color=BLUE, lw=7, label="Middle half")
    axes.plot(rows["p50"], positions, "o", color="white", mec=INK, label="Median")
    axes.set(xlabel=f"Price per night ({currency})", xlim=(0, None))
    figure.legend(loc="lower center", ncols=3)
    if is_compared:
        _changes(panels[1], rows)
    return figure


def neighbourhood_revenue(areas: pd.DataFrame, currency: str) -> Figure:
    """`areas` are those of `largest_areas` that have a median revenue."""
    rows = areas[:_MOST_NEIGHBOURHOODS].sort_values("median_revenue", kind="stable")
    title = "What an active listing earned last year (active listings in brackets)"
    figure, (revenue, nights) = _ranking(title, rows, "active_listings", n_panels=2)
    revenue.barh(np.arange(len(rows)), rows["median_revenue"], 0.6, color=GREEN)
    revenue.set_xlabel(f"Median revenue ({currency})")
    nights.barh(np.arange(len(rows)), rows["median_nights"], 0.6, color=BLUE)
    nights.set_xlabel("Median nights, estimated from reviews")
    return figure


def market_trend(markets: pd.DataFrame) -> Figure:
    """Supply and demand by snapshot, from the rows of neighbourhood_markets."""
    counted = ["n_listings", "active_listings", "nights", "entries", "exits"]
    rows = markets.astype(dict.fromkeys(counted, float))
    totals = rows.groupby("snapshot_date")[counted].sum(min_count=1).tail(_MOST_SNAPSHOTS)
    by_let = rows.groupby(["let_type", "snapshot_date"])[counted].sum(min_count=1)
    figure, (supply, turnover, demand, each) = new_figure("Market trend", 2, 2, size=(9, 5.8))
    positions = np.arange(len(totals))
    has_reviews = totals["active_listings"].notna().all()
    for let_type, colour, shift in (("nightly", BLUE, -0.19), ("monthly", ORANGE, 0.19)):
        if let_type not in by_let.index:
            continue
        own = by_let.xs(let_type).reindex(totals.index)
        heights = {
            supply: own["active_listings" if has_reviews else "n_listings"],
            demand: own["nights"],
            each: own["nights"] / own["active_listings"],
        }
        for axes, values in heights.items():
            label = f"{let_type.capitalize()} lets" if axes is supply else None
            axes.bar(positions + shift, values.fillna(0), 0.36, color=colour, label=label)
    turnover.bar(positions - 0.19, totals["entries"].fillna(0), 0.36, color=GREEN, label="New")
    turnover.bar(positions + 0.19, totals["exits"].fillna(0), 0.36, color=RED, label="Gone")
    titles = {
        supply: "Listings with a review in the last year" if has_reviews else "Listings",
        turnover: "Listings since the snapshot before",
        demand: "Nights in the last year, estimated from reviews",
        each: "Nights per active listing",
    }
    labelled = positions[:: -((len(totals) - 1) // _MOST_DATE_LABELS + 1)]
    for axes, title in titles.items():
        axes.set_title(title, loc="left")
        axes.set_xticks(labelled, [f"{day:%Y-%m-%d}" for day in totals.index[labelled]])
        axes.yaxis.set_major_formatter("{x:,.10g}")
        axes.xaxis.grid(False)
    figure.legend(loc="upper right", ncols=4)
    return figure


def _ranking(
    title: str, rows: pd.DataFrame, count: str, n_panels: int
) -> tuple[Figure, list[Axes]]:
    """Panels side by side with a line for each row, named on the left."""
    height = 2.1 + 0.24 * len(rows)
    figure, panels = new_figure(title, n_panels, size=(9, height))
    figure.subplots_adjust(left=0.29, bottom=0.9 / height, wspace=0.08)
    for axes in panels:
        axes.set(ylim=(-0.7, len(rows) - 0.3), yticks=[])
        axes.xaxis.set_major_formatter("{x:,.10g}")
        axes.locator_params(axis="x", nbins=4 if n_panels > 1 else 6)
    names = rows["neighbourhood"].fillna(rows["neighbourhood_group"]).fillna("No area named")
    labels = [
        f"{shortened(name, _LONGEST_NAME)} ({n:,})"
        for name, n in zip(names, rows[count], strict=True)
    ]
    panels[0].set_yticks(np.arange(len(rows)), labels)
    room_type, let_type = rows[["room_type", "let_type"]].iloc[0]
    panels[0].set_title(f"{shortened(room_type, 20)}, {let_type} lets", loc="left")
    return figure, panels


def _changes(axes: Axes, rows: pd.DataFrame) -> None:
    changes, since = rows["change_pct"], rows["previous_snapshot_date"].iloc[0]
    axes.set_title(f"The same listings since {since:%Y-%m-%d}", loc="left")
    if rows["price_basis_changed"].any():
        text = "Not comparable: in just one of the\ntwo snapshots, prices are\nquotes for a stay"
        axes.text(0.5, 0.5, text, transform=axes.transAxes, ha="center", va="center")
        axes.set_xticks([])
        return
    axes.barh(np.arange(len(rows)), changes, 0.6, color=np.where(changes >= 0, GREEN, RED))
    axes.axvline(0, color=INK, lw=0.8)
    low, high = axes.get_xlim()
    axes.set(xlabel="The median host's change in price (%)", xlim=(low, high + 0.5 * (high - low)))
    for row, (n, change) in enumerate(zip(rows["n_same_hosts"], changes, strict=True)):
        text = "too few hosts" if pd.isna(change) else f"{n:,} hosts"
        place = axes.get_yaxis_transform()
        axes.text(0.99, row, text, transform=place, ha="right", va="center", color="#57606a")
