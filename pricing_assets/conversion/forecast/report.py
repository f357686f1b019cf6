"""What the UI shows of the forecast and of how earlier ones turned out."""

from datetime import date

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from pricing_assets.conversion.forecast.tables import CONVERSION_FORECAST, FORECAST_OUTCOMES
from pricing_assets.conversion.plotting import label_days, log_rate_axis, short_id
from pricing_assets.pipeline.charts import BLUE, ORANGE, new_figure
from pricing_assets.pipeline.step import Run

_TOP_PAIRS = 12
_DAYS_SHOWN = 90


def report_forecast(run: Run, day: date, forecast: pd.DataFrame) -> None:
    clicks, bookings = forecast["expected_clickouts"].sum(), forecast["expected_bookings"].sum()
    run.report(
        CONVERSION_FORECAST,
        {
            "pairs": len(forecast),
            "expected_clickouts": clicks,
            "expected_bookings": bookings,
            "c2b_pct": 100 * bookings / clicks,
        },
        [_forecast(day, forecast)],
        note=f"The forecast is for {day}.",
    )


def report_outcomes(run: Run) -> None:
    outcomes = run.tables.read(FORECAST_OUTCOMES).tail(_DAYS_SHOWN)
    if outcomes.empty:
        run.report(FORECAST_OUTCOMES, note="No stored forecast has had its day's metrics yet.")
        return
    latest = outcomes.iloc[-1]
    names = ("forecast_bookings", "n_bookings", "log_loss")
    figure, (panel,) = new_figure("Stored forecasts against what happened")
    days = outcomes["forecast_date"]
    panel.plot(days, outcomes["n_bookings"], marker="o", color=BLUE, label="Actual")
    label = "Forecast rates × actual clickouts"
    panel.plot(days, outcomes["forecast_bookings"], marker="o", color=ORANGE, label=label)
    panel.set(ylabel="Bookings", ylim=(0, 1.1 * panel.get_ylim()[1]))
    panel.legend(loc="lower left")
    label_days(panel, days)
    run.report(FORECAST_OUTCOMES, {f"latest_{name}": latest[name] for name in names}, [figure])


def _forecast(day: date, forecast: pd.DataFrame) -> Figure:
    figure, (spread, busiest) = new_figure(f"Conversion forecast for {day}", columns=2)
    figure.subplots_adjust(wspace=0.6)
    rates = forecast["c2b_pct"]
    edges = np.geomspace(rates.min() / 1.5, min(rates.max() * 1.5, 100), 41)
    spread.stairs(np.histogram(rates, edges)[0], edges, fill=True, color=BLUE)
    spread.set(title="All pairs", xlabel="Forecast rate (%)", ylabel="Pairs")
    log_rate_axis(spread, list(edges))

    top = forecast.nlargest(_TOP_PAIRS, "expected_bookings")
    places = range(0, -len(top), -1)
    busiest.hlines(places, top["c2b_low_pct"], top["c2b_high_pct"], color=BLUE)
    busiest.scatter(top["c2b_pct"], places, color=BLUE)
    labels = top["hotel_id"].map(short_id) + " / " + top["advertiser_id"].map(short_id)
    busiest.set_yticks(places, list(labels))
    busiest.set(
        title="Most bookings expected",
        xlabel="Forecast rate and 80% range (%)",
        ylabel="Hotel / advertiser",
        xlim=(0, None),
    )
    return figure
