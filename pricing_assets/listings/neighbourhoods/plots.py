"""Prices, revenue and the trend by neighbourhood, from the two neighbourhood tables."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from pricing_assets.listings.labels import shortened
from pricing_assets.listings.neighbourhoods.tables import (
    NEIGHBOURHOOD_MARKETS,
    NEIGHBOURHOOD_PRICES,
)
from pricing_assets.listings.regions import shown_let_type
from pricing_assets.pipeline.charts import BLUE, GREEN, GREY, INK, ORANGE, RED, new_figure
from pricing_assets.warehouse.reader import Reader

_MOST_NEIGHBOURHOODS = 15
_FEWEST_LISTINGS = 5
_LONGEST_NAME = 28
_MOST_SNAPSHOTS, _MOST_DATE_LABELS = 24, 4
_MONTHLY_COLUMNS = {
    "n_listings": "n_monthly_listings",
    **{name: f"monthly_{name}" for name in ("p25", "p50", "p75", "p90")},
    "n_same_listings": "n_same_monthly_listings",
    "same_listing_change_pct": "monthly_change_pct",
}


def price_ranges(tables: Reader, currency: str) -> Figure:
    """The largest neighbourhoods of the newest priced snapshot, for its commonest room type."""
    rows = _newest(tables.read(NEIGHBOURHOOD_PRICES))
    let_type = shown_let_type(rows["n_listings"].sum(), rows["n_monthly_listings"].sum())
    if let_type == "monthly":
        rows = rows.assign(**{name: rows[monthly] for name, monthly in _MONTHLY_COLUMNS.items()})
    rows = _largest(rows, "n_listings").sort_values("p50", kind="stable")
    is_compared = rows["n_same_listings"] >= _FEWEST_LISTINGS
    figure, panels = _ranking(
        "Prices in the largest neighbourhoods (listings in brackets)",
        rows.assign(let_type=let_type),
        "n_listings",
        n_panels=2 if is_compared.any() else 1,
    )
    axes, positions = panels[0], np.arange(len(rows))
    axes.hlines(positions, rows["p75"], rows["p90"], color=GREY, label="To the 90th percentile")
    axes.hlines(positions, rows["p25"], rows["p75"], color=BLUE, lw=7, label="Middle half")
    axes.plot(rows["p50"], positions, "o", color="white", mec=INK, label="Median")
    axes.set(xlabel=f"Price per night ({currency})", xlim=(0, None))
    figure.legend(loc="lower center", ncols=3)
    if is_compared.any():
        _changes(panels[1], rows, rows["same_listing_change_pct"].where(is_compared))
    return figure


def neighbourhood_revenue(tables: Reader, currency: str) -> Figure | None:
    """None for a city whose files show no reviews."""
    rows = _newest(tables.read(NEIGHBOURHOOD_MARKETS).dropna(subset="median_revenue"))
    counts = rows.groupby("let_type")["active_listings"].sum()
    rows = rows[
        rows["let_type"] == shown_let_type(counts.get("nightly", 0), counts.get("monthly", 0))
    ]
    if rows.empty:
        return None
    rows = _largest(rows, "active_listings").sort_values("median_revenue", kind="stable")
    title = "What an active listing earned last year (active listings in brackets)"
    figure, (revenue, nights) = _ranking(title, rows, "active_listings", n_panels=2)
    revenue.barh(np.arange(len(rows)), rows["median_revenue"], 0.6, color=GREEN)
    revenue.set_xlabel(f"Median revenue ({currency})")
    nights.barh(np.arange(len(rows)), rows["median_nights"], 0.6, color=BLUE)
    nights.set_xlabel("Median nights, estimated from reviews")
    return figure


def market_trend(tables: Reader) -> Figure | None:
    """Supply and demand by snapshot. None for a city that has only one."""
    rows = tables.read(NEIGHBOURHOOD_MARKETS)
    counted = ["n_listings", "active_listings", "nights", "entries", "exits"]
    rows[counted] = rows[counted].astype(float)
    totals = rows.groupby("snapshot_date")[counted].sum(min_count=1).tail(_MOST_SNAPSHOTS)
    if len(totals) < 2:
        return None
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


def _newest(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.query("snapshot_date == snapshot_date.max()")


def _largest(rows: pd.DataFrame, count: str) -> pd.DataFrame:
    """The commonest room type's largest neighbourhoods, without tiny ones if there are others."""
    rows = rows[rows["room_type"] == rows.groupby("room_type")[count].sum().idxmax()]
    least = _FEWEST_LISTINGS if rows[count].max() >= _FEWEST_LISTINGS else 1
    return rows[rows[count] >= least].nlargest(_MOST_NEIGHBOURHOODS, count)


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


def _changes(axes: Axes, rows: pd.DataFrame, changes: pd.Series) -> None:
    since = rows["previous_snapshot_date"].iloc[0]
    axes.set_title(f"The same listings since {since:%Y-%m-%d}", loc="left")
    if rows["price_basis_changed"].any():
        text = "Not comparable: in just one of the\ntwo snapshots, prices are\nquotes for a stay"
        axes.text(0.5, 0.5, text, transform=axes.transAxes, ha="center", va="center")
        axes.set_xticks([])
        return
    axes.barh(np.arange(len(rows)), changes, 0.6, color=np.where(changes >= 0, GREEN, RED))
    axes.axvline(0, color=INK, lw=0.8)
    low, high = axes.get_xlim()
    axes.set(xlabel="Median change in price (%)", xlim=(low, high + 0.5 * (high - low)))
    # Far fewer listings are in both snapshots than in the brackets on the left.
    for row, (n, change) in enumerate(zip(rows["n_same_listings"], changes, strict=True)):
        text = f"only {n}" if pd.isna(change) else f"{n:,} listings"
        place = axes.get_yaxis_transform()
        axes.text(0.99, row, text, transform=place, ha="right", va="center", color="#57606a")
