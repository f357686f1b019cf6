"""What the UI shows of the forecast and of how earlier ones turned out."""

from __future__ import annotations

from datetime import date
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from pricing_assets.conversion.axes import label_days, log_rate_axis, say_instead, short_id
from pricing_assets.conversion.features.days import forecast_day
from pricing_assets.conversion.forecast.tables import CONVERSION_FORECAST, FORECAST_OUTCOMES
from pricing_assets.conversion.labels import Labels
from pricing_assets.pipeline.charts import BLUE, ORANGE, Plot, new_figure
from pricing_assets.pipeline.step import Run
from pricing_assets.warehouse.reader import Reader

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_TOP_PAIRS = 12
_DAYS_SHOWN = 90
_FEWEST_DAYS = 3
_ISSUED = "Issued forecasts against what happened"


def report_forecast(run: Run) -> None:
    day = forecast_day(run.tables)
    [(pairs, clicks, bookings)] = run.tables.rows(
        """
        SELECT count(*), sum(expected_clickouts), sum(expected_bookings)
        FROM conversion_forecast WHERE forecast_date = $day
        """,
        day=day,
    )
    figures = {"pairs": pairs, "expected_clickouts": clicks, "expected_bookings": bookings}
    run.report(
        CONVERSION_FORECAST,
        figures | {"c2b_pct": 100 * bookings / clicks},
        [forecast_rates(run.tables)],
        note=f"The forecast is for {day}.",
    )


def report_outcomes(run: Run) -> None:
    outcomes = run.tables.read(FORECAST_OUTCOMES)
    if outcomes.empty:
        run.report(FORECAST_OUTCOMES, note="No stored forecast has had its day's metrics yet.")
        return
    names = ("forecast_bookings", "n_bookings", "log_loss")
    figures = {f"latest_{name}": outcomes[name].iloc[-1] for name in names}
    run.report(FORECAST_OUTCOMES, figures, [partial(_against_actual, _ISSUED, outcomes)])


def past_forecasts(tables: Reader) -> Plot:
    """The forecasts that were issued or, until there are a few of those, the backtest."""
    outcomes = tables.read(FORECAST_OUTCOMES)
    if len(outcomes) >= _FEWEST_DAYS:
        return partial(_against_actual, _ISSUED, outcomes)
    backtest = tables.frame("""
        SELECT
            forecast_date,
            sum(n_bookings) AS n_bookings,
            sum(n_clickouts * known_share * c2b_pct) / 100 AS forecast_bookings
        FROM conversion_backtest GROUP BY forecast_date ORDER BY forecast_date
    """)
    return partial(_against_actual, "Recent days, each forecast from the days before it", backtest)


def _against_actual(title: str, outcomes: pd.DataFrame) -> Figure:
    figure, (panel,) = new_figure(title)
    if outcomes.empty:
        say_instead(panel, "There is no day to score yet")
        return figure
    outcomes = outcomes.tail(_DAYS_SHOWN)
    days = outcomes["forecast_date"]
    panel.plot(days, outcomes["n_bookings"], marker="o", color=BLUE, label="Actual")
    label = "Forecast, for the clickouts that came"
    panel.plot(days, outcomes["forecast_bookings"], marker="o", color=ORANGE, label=label)
    panel.set(ylabel="Bookings known so far", ylim=(0, 1.1 * panel.get_ylim()[1]))
    panel.legend(loc="lower left")
    label_days(panel, days)
    return figure


def forecast_rates(tables: Reader) -> Plot:
    day = forecast_day(tables)
    forecast = tables.frame("FROM conversion_forecast WHERE forecast_date = $day", day=day)
    return partial(_rates, forecast, day, Labels.read(tables))


def _rates(forecast: pd.DataFrame, day: date, nouns: Labels) -> Figure:
    figure, (spread, busiest) = new_figure(f"Conversion forecast for {day}", columns=2)
    rates = forecast["c2b_pct"]
    edges = np.geomspace(rates.min() / 1.5, min(rates.max() * 1.5, 100), 41)
    spread.stairs(np.histogram(rates, edges)[0], edges, fill=True, color=BLUE)
    spread.set(title="All pairs", xlabel="Forecast rate (%)", ylabel="Pairs")
    log_rate_axis(spread, list(edges))

    top = forecast.nlargest(_TOP_PAIRS, "expected_bookings")
    places = range(0, -len(top), -1)
    busiest.hlines(places, top["c2b_low_pct"], top["c2b_high_pct"], color=BLUE)
    busiest.scatter(top["c2b_pct"], places, color=BLUE)
    hotels = top["hotel_id"].map(lambda id_: short_id(nouns.hotel_names.get(id_, id_)))
    labels = hotels + " / " + top["advertiser_id"].map(short_id)
    busiest.set_yticks(places, list(labels))
    figure.subplots_adjust(wspace=0.3 + 0.035 * labels.str.len().max())
    busiest.set(
        title="Most bookings expected",
        xlabel="Forecast rate and 80% range (%)",
        ylabel=f"{nouns.hotel} / {nouns.advertiser}".capitalize(),
        xlim=(0, None),
    )
    return figure
