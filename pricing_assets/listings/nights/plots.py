"""The plots of the market's year."""

import calendar
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from pricing_assets.listings.nights.tables import MARKET_CALENDAR, MARKET_EVENTS
from pricing_assets.pipeline.charts import BLUE, GREY, INK, ORANGE, Plot, new_figure
from pricing_assets.warehouse.reader import Reader

_LISTED_EVENTS = 9
_LEAST_COLOUR_PCT = 10  # so that a flat market does not look dramatic


def calendar_heat_map(tables: Reader) -> Plot:
    """A row for each month, with events outlined and the largest listed. Needs a calendar."""
    return partial(_heat_map, tables.read(MARKET_CALENDAR), tables.read(MARKET_EVENTS))


def _heat_map(nights: pd.DataFrame, events: pd.DataFrame) -> Figure:
    figure, [axes] = new_figure("The market's prices over the year", size=(9.0, 5.6))
    figure.subplots_adjust(left=0.095, right=0.945, bottom=0.23)
    dates = pd.DatetimeIndex(nights["date"])
    months = pd.period_range(dates[0], dates[-1], freq="M")
    rows = months.get_indexer(dates.to_period("M"))
    columns = (dates.day - 1 + months.start_time.day_of_week[rows]).to_numpy()
    # With lead time in it, the coming weeks would look like the low season.
    factor = nights["price_factor"] / nights["lead_time_factor"]
    change = 100 * (factor / factor.median() - 1)
    cells = np.full((len(months), 37), np.nan)
    cells[rows, columns] = change
    # One New Year's Eve must not bleach the rest of the year.
    reach = max(float(change.abs().quantile(0.98)), _LEAST_COLOUR_PCT)
    mesh = axes.pcolormesh(cells, cmap="RdBu_r", norm=Normalize(-reach, reach), ec="white", lw=0.5)
    figure.colorbar(
        mesh,
        label="Against the year's median night",
        format=PercentFormatter(decimals=0),
        ticks=MaxNLocator(7, integer=True),
        extend="both",
        pad=0.015,
        fraction=0.06,
    )
    # Each text is slow to draw, so only Mondays and events' first nights are numbered.
    is_numbered = (dates.day_of_week == 0) | dates.isin(events["first_date"])
    for row, column, day, value in zip(
        rows[is_numbered],
        columns[is_numbered],
        dates.day[is_numbered],
        change[is_numbered],
        strict=True,
    ):
        colour = "white" if abs(value) > 0.6 * reach else INK
        axes.text(column + 0.5, row + 0.55, str(day), size=7, ha="center", va="center", c=colour)
    _outline(axes, rows[nights["is_event"]], columns[nights["is_event"]])
    axes.set_xticks(np.arange(37) + 0.5, [calendar.day_abbr[k % 7][0] for k in range(37)])
    axes.set_yticks(np.arange(len(months)) + 0.5, months.strftime("%b %Y"))
    axes.set(xlim=(-0.1, 37.1), ylim=(len(months) + 0.1, -0.1), frame_on=False)
    axes.tick_params(length=0)
    axes.grid(False)
    basis = nights["basis"].iloc[0]
    axes.set_title(f"Season, weekday and events (outlined), from {basis}", loc="left")
    _list_events(figure, events)
    return figure


def factors_by_night(tables: Reader) -> Plot:
    """The price factor beside its slow parts, over the demand behind it. Needs a calendar."""
    return partial(_factors, tables.read(MARKET_CALENDAR))


def _factors(nights: pd.DataFrame) -> Figure:
    figure, (price, demand) = new_figure("Price factor and demand by night", rows=2, size=(9, 5.6))
    figure.subplots_adjust(hspace=0.3)
    dates = nights["date"]
    months = dates[dates.dt.day == 1]
    price.plot(dates, nights["price_factor"], color=BLUE, lw=0.9, label="All factors")
    price.plot(dates, nights["season_factor"], color=INK, label="Season alone")
    if nights["season_low"].notna().any():
        ends = nights["season_low"], nights["season_high"]
        price.fill_between(dates, *ends, color=INK, alpha=0.12, lw=0, label="Its 80% range")
    price.plot(dates, nights["lead_time_factor"], color=GREY, ls="--", label="Lead time alone")
    price.set_ylabel("× base price")
    demand.plot(dates, nights["demand"], color=BLUE, lw=0.9)
    demand.set(ylabel="× a typical night", ylim=(0, None))
    demand.set_title("Demand, allowing for how far ahead each night is", loc="left")
    for axes in (price, demand):
        axes.fill_between(
            dates,
            nights["is_event"],
            step="mid",
            color=ORANGE,
            alpha=0.25,
            lw=0,
            transform=axes.get_xaxis_transform(),
            label="Events",
        )
        axes.margins(x=0)
        axes.set_xticks(months, [f"{day:%Y}" if day.month == 1 else f"{day:%b}" for day in months])
    price.legend(ncols=5, loc="lower left", bbox_to_anchor=(0, 0.98))
    return figure


def _outline(axes: Axes, rows: np.ndarray, columns: np.ndarray) -> None:
    marked = set(zip(rows.tolist(), columns.tolist(), strict=True))
    lines = [[(x, y + side), (x + 1, y + side)] for y, x in marked for side in (0.04, 0.96)]
    for beside, side in ((-1, 0), (1, 1)):
        ends = [(y, x + side) for y, x in marked if (y, x + beside) not in marked]
        lines += [[(x, y + 0.04), (x, y + 0.96)] for y, x in ends]
    axes.add_collection(LineCollection(lines, colors=INK, linewidths=1.3, capstyle="projecting"))


def _list_events(figure: Figure, events: pd.DataFrame) -> None:
    largest = events.nlargest(_LISTED_EVENTS, "peak_premium_pct").sort_values("first_date")
    heading = "Events" if len(largest) == len(events) else f"The largest of {len(events)} events"
    heading = f"{heading}, with their peak premium" if len(events) else "No event stands out."
    figure.text(0.095, 0.15, heading, weight="bold")
    for place, (first, last, premium) in enumerate(
        largest[["first_date", "last_date", "peak_premium_pct"]].itertuples(index=False)
    ):
        days = [f"{day.day} {day:%b}" for day in dict.fromkeys((first, last))]
        label = f"{' to '.join(days)} {last.year}: {premium:+.0f}%"
        figure.text(0.095 + 0.295 * (place // 3), 0.115 - 0.032 * (place % 3), label)
