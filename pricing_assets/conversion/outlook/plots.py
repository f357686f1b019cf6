"""What the UI and the report show of the week ahead."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

import pandas as pd

from pricing_assets.conversion.axes import label_days
from pricing_assets.conversion.outlook.tables import CONVERSION_OUTLOOK, OUTLOOK_SCORES
from pricing_assets.pipeline.charts import BLUE, GREY, ORANGE, Plot, new_figure
from pricing_assets.pipeline.step import Run
from pricing_assets.warehouse.reader import Reader

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_PAST_DAYS = 21


def report_outlook(run: Run) -> None:
    names = "clickouts", "bookings", "cost", "revenue"
    [totals] = run.tables.rows(
        f"SELECT {', '.join(f'sum(expected_{name})' for name in names)} FROM conversion_outlook"
    )
    figures = {
        f"week_{n}": total for n, total in zip(names, totals, strict=True) if total is not None
    }
    run.report(CONVERSION_OUTLOOK, figures, [the_week(run.tables)])
    scores = run.tables.read(OUTLOOK_SCORES)
    if scores.empty:
        run.report(OUTLOOK_SCORES, note="A backtest needs at least two days with clicks.")
    else:
        errors = scores.filter(like="error_pct").astype(float).mean().dropna()
        run.report(OUTLOOK_SCORES, {f"mean_{name}": error for name, error in errors.items()})


def the_week(tables: Reader) -> Plot:
    """The market's recent days and its next seven, with the backtest's error at each horizon."""
    past = tables.frame(
        """
        SELECT date, n_clickouts AS clickouts, n_bookings AS bookings, known_share
        FROM conversion_days WHERE NOT is_partial ORDER BY date DESC LIMIT $n_days
        """,
        n_days=_PAST_DAYS,
    )
    week = tables.frame("""
        FROM (
            SELECT
                forecast_date AS date,
                horizon_days,
                sum(expected_clickouts) AS clickouts,
                sum(expected_bookings) AS bookings
            FROM conversion_outlook GROUP BY forecast_date, horizon_days
        ) LEFT JOIN outlook_scores USING (horizon_days) ORDER BY date
    """)
    return partial(_past_and_week, past, week)


def _past_and_week(past: pd.DataFrame, week: pd.DataFrame) -> Figure:
    figure, panels = new_figure("The week ahead", columns=2, size=(9, 4.3))
    for panel, name in zip(panels, ("clickouts", "bookings"), strict=True):
        panel.plot(past["date"], past[name], marker=".", color=BLUE, label="Actual")
        panel.plot(week["date"], week[name], marker="o", color=ORANGE, label="Forecast")
        error = week[name] * week[f"{name}_error_pct"].astype(float) / 100
        panel.fill_between(
            week["date"],
            week[name] - error,
            week[name] + error,
            color=ORANGE,
            alpha=0.2,
            linewidth=0,
            label="Average miss in the backtest",
        )
        panel.set_title(f"{name.capitalize()} a day: {week[name].sum():,.0f} in the week")
        label_days(panel, pd.Series(pd.date_range(past["date"].min(), week["date"].max())))
    if len(young := past[past["known_share"] != 1]):
        final = young["bookings"] / young["known_share"]
        panels[1].plot(young["date"], final, "x", color=GREY, label="Once complete")
    for panel in panels:
        panel.set_ylim(0, 1.05 * panel.get_ylim()[1])
    figure.legend(
        *panels[1].get_legend_handles_labels(), loc="upper right", ncols=2, fontsize="small"
    )
    return figure
