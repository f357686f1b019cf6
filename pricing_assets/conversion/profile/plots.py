"""What the UI shows of a market's profile."""

from __future__ import annotations

import calendar
from functools import partial
from typing import TYPE_CHECKING

import pandas as pd

from pricing_assets.conversion.axes import label_days, say_instead, short_id
from pricing_assets.conversion.labels import Labels
from pricing_assets.conversion.labels.joining import joined, split
from pricing_assets.conversion.profile.tables import CONVERSION_PROFILE
from pricing_assets.pipeline.charts import BLUE, GREEN, ORANGE, new_figure
from pricing_assets.pipeline.step import Run

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_BARS = 12
_DAILY = {
    "n_clickouts": "Clickouts per row",
    "n_bookings": "Bookings per row",
    "c2b_pct": "Conversion per row (%)",
}


def report_profile(run: Run) -> None:
    profile = run.tables.read(CONVERSION_PROFILE)
    by = {name: rows.set_index("level") for name, rows in profile.groupby("dimension")}
    labels = Labels.read(run.tables)
    whole = by["all"].iloc[0]
    rates = run.tables.frame("""
        SELECT least(floor(50 * n_bookings / n_clickouts), 49) * 2 AS rate, count(*) AS n_rows
        FROM conversion_history WHERE n_bookings > 0 GROUP BY rate
    """)
    run.report(
        CONVERSION_PROFILE,
        {
            f"{labels.hotel}s".replace(" ", "_"): whole["n_hotels"],
            "c2b_pct": whole["c2b_pct"],
            "zero_share": whole["zero_share"],
        },
        [
            partial(_over_time, by["date"], by["weekday"]),
            partial(_groups, by["stars"], by["advertiser"], labels),
            partial(_distribution, rates, whole["zero_share"]),
        ],
    )


def _over_time(dates: pd.DataFrame, weekdays: pd.DataFrame) -> Figure:
    figure, panels = new_figure("By date and by weekday", columns=4, rows=2, size=(9, 5.6))
    figure.subplots_adjust(left=0.06, top=0.85, right=0.96, wspace=0.35)
    days = pd.Series(pd.to_datetime(dates.index))
    weekdays = weekdays.reindex(list(calendar.day_name))
    for row, table, x in ((panels[:4], dates, days), (panels[4:], weekdays, pd.Series(range(7)))):
        for panel, (name, title) in zip(row, _DAILY.items(), strict=False):
            panel.plot(x, table[f"{name}_mean"], color=BLUE, marker=".", label="Mean")
            panel.plot(x, table[f"{name}_sd"], color=ORANGE, marker=".", label="Standard deviation")
            panel.set(title=title, ylim=(0, 1.08 * panel.get_ylim()[1]))
        row[3].plot(x, 100 * table["zero_share"], color=GREEN, marker=".")
        row[3].set(title="Rows with no booking (%)", ylim=(0, 103))
    for panel in panels[:4]:
        label_days(panel, days, most=3)
        panel.tick_params(axis="x", labelsize=8)
    for panel in panels[4:]:
        panel.set_xticks(range(7), [name[0] for name in calendar.day_name])
    figure.legend(*panels[0].get_legend_handles_labels(), loc="upper right", ncols=2)
    return figure


def _groups(stars: pd.DataFrame, advertisers: pd.DataFrame, labels: Labels) -> Figure:
    busiest, hotels = f"the busiest {labels.advertiser}s", f"{labels.hotel}s".capitalize()
    if list(stars.index) == ["unknown"] and stars["rating_mean"].isna().all():
        figure, panels = new_figure(f"By {busiest}", 3, 1, (9, 3.6))
    else:
        figure, panels = new_figure(f"By star level, and by {busiest}", 3, 2, (9, 5.9))
        titles = {"rating_mean": "Mean rating", "n_reviews_mean": "Mean reviews"}
        _bars(panels[:3], stars.head(_MOST_BARS), {"n_hotels": hotels} | titles, "Stars")
    figure.subplots_adjust(left=0.2, wspace=0.25)
    titles = {"n_hotels": hotels, "n_clickouts": "Clickouts", "c2b_pct": "Conversion (%)"}
    top = advertisers.nlargest(_MOST_BARS, "n_clickouts")
    # A label has no room for the ad group beside a keyword and its match type.
    top = top.rename(lambda id_: joined(split(id_, len(labels.advertiser_headers))[-2:]) or id_)
    _bars(panels[-3:], top, titles, labels.advertiser.capitalize())
    return figure


def _bars(panels: list[Axes], table: pd.DataFrame, titles: dict[str, str], dimension: str) -> None:
    from matplotlib.ticker import EngFormatter

    places = range(0, -len(table), -1)
    for panel, (name, title) in zip(panels, titles.items(), strict=True):
        panel.barh(places, table[name].astype(float).fillna(0), color=BLUE)
        panel.set(title=title, yticks=[], xlim=(0, None))
        panel.locator_params(axis="x", nbins=4)
        panel.xaxis.set_major_formatter(EngFormatter(sep="") if name == "n_clickouts" else "{x:g}")
        if table[name].isna().all():
            say_instead(panel, "Not given")
    panels[0].set_yticks(places, [short_id(level) for level in table.index])
    panels[0].set_ylabel(dimension)
    panels[0].grid(axis="y", visible=False)


def _distribution(rates: pd.DataFrame, zero_share: float) -> Figure:
    figure, (panel,) = new_figure("Conversion per pair and day")
    panel.hist(rates["rate"], range(0, 101, 2), weights=rates["n_rows"], histtype="stepfilled")
    panel.set(
        title=f"Rows with a booking; the other {zero_share:.0%} are at zero",
        xlabel="Conversion (%)",
        ylabel="Rows",
        xlim=(0, 100),
    )
    return figure
