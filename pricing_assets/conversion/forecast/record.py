"""Keeping the record of forecasts, and of their scores, true to the metrics."""

from datetime import date, timedelta
from typing import Any

import pandas as pd

from pricing_assets.conversion.forecast.tables import (
    CONVERSION_FORECAST,
    DISPLACED_FORECAST,
    FORECAST_OUTCOMES,
    FORECAST_TERMS,
)
from pricing_assets.conversion.scoring import LOG_LOSS_MACRO
from pricing_assets.pipeline.step import Run
from pricing_assets.warehouse.draft import Draft
from pricing_assets.warehouse.reader import sql_beside


def store_forecast(run: Run, day: date, forecast: pd.DataFrame, terms: dict[str, Any]) -> None:
    """Replace the day's forecast, unless it is final. Other days stay, with one exception.

    A forecast whose metrics were taken back before its own day had any is removed. Left in place,
    the forecast that followed a mistyped date would pass for the latest one.
    """
    tables = run.tables
    _end_trial(tables)
    tables.write(
        FORECAST_TERMS, sql_beside(__file__, "forecast_terms"), forgets=bool(run.forgotten)
    )
    if run.forgotten:
        tables.write(
            CONVERSION_FORECAST,
            "FROM conversion_forecast SEMI JOIN raw_metrics USING (hotel_id, advertiser_id)",
        )
    withdrawn = _days(
        tables,
        """
        SELECT forecast_date FROM forecast_terms
        WHERE forecast_date > (SELECT max(date) + 1 FROM raw_metrics) AND NOT is_final
        """,
    )
    has_metrics = tables.value("SELECT EXISTS (FROM raw_metrics WHERE date = $day)", day=day)
    marks = {"is_hindsight": has_metrics, "is_final": False, "is_trial": run.is_trial}
    record = pd.DataFrame([{"forecast_date": day, **terms, **marks}])
    if tables.value("SELECT is_final FROM forecast_terms WHERE forecast_date = $day", day=day):
        note = f"The forecast that was issued for {day} stays, as that day has had metrics since."
        run.report(CONVERSION_FORECAST, note=note)
        forecast, record = forecast[:0], record[:0]
    elif run.is_trial and not has_metrics:
        tables.write(
            DISPLACED_FORECAST,
            """
            SELECT forecast.*, booking_value, booking_threshold
            FROM conversion_forecast AS forecast JOIN forecast_terms USING (forecast_date)
            WHERE forecast_date = $day AND NOT is_hindsight
            """,
            day=day,
        )
    tables.write(CONVERSION_FORECAST, forecast, ("forecast_date", withdrawn))
    tables.write(FORECAST_TERMS, record, ("forecast_date", withdrawn))
    if withdrawn:
        note = f"Later forecasts, up to {max(withdrawn)}, are removed: their metrics are gone."
        run.report(CONVERSION_FORECAST, note=note)


def _end_trial(tables: Draft) -> None:
    """Put the issued forecast back, before the day's metrics can make a trial final."""
    if not (
        days := _days(
            tables, "SELECT forecast_date FROM forecast_terms WHERE is_trial AND NOT is_hindsight"
        )
    ):
        return
    tables.write(
        CONVERSION_FORECAST,
        "SELECT * EXCLUDE (booking_value, booking_threshold) FROM displaced_forecast",
        replacing=("forecast_date", days),
    )
    tables.write(
        FORECAST_TERMS,
        """
        SELECT DISTINCT
            forecast_date, booking_value, booking_threshold,
            false AS is_hindsight, false AS is_final, false AS is_trial
        FROM displaced_forecast
        """,
        replacing=("forecast_date", days),
    )
    tables.clear(DISPLACED_FORECAST)


def score_forecasts(run: Run, n_days: int) -> None:
    """Score the last days anew, and drop the scores of those that no longer have their clicks."""
    tables = run.tables
    if run.is_trial:
        return
    first_day = tables.value("SELECT max(date) FROM conversion_history") - timedelta(n_days - 1)
    if run.forgotten:  # a score of any age may rest on the file
        first_day = date.min
    withdrawn = _days(
        tables,
        """
        SELECT forecast_date FROM forecast_outcomes WHERE forecast_date >= $first_day
        EXCEPT
        SELECT date FROM raw_metrics WHERE date >= $first_day AND n_clickouts > 0
        UNION
        SELECT date FROM conversion_days WHERE is_partial
        """,
        first_day=first_day,
    )
    tables.execute(LOG_LOSS_MACRO)
    tables.write(
        FORECAST_OUTCOMES,
        sql_beside(__file__, "forecast_outcomes"),
        replacing=("forecast_date", withdrawn),
        first_day=first_day,
    )


def _days(tables: Draft, sql: str, **arguments: date) -> list[date]:
    return [day for (day,) in tables.rows(sql, **arguments)]
