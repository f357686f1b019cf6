"""The steps that forecast the next day, and score earlier forecasts."""

from datetime import timedelta

from pydantic import Field

from pricing_assets.conversion.features.days import features_on, forecast_day
from pricing_assets.conversion.features.tables import LAG_FEATURES, POOLING_DAYS
from pricing_assets.conversion.forecast.tables import (
    CONVERSION_FORECAST,
    FORECAST_OUTCOMES,
    FORECAST_TERMS,
)
from pricing_assets.conversion.history.tables import CONVERSION_HISTORY
from pricing_assets.conversion.hurdle.steps import ClassSettings
from pricing_assets.conversion.hurdle.tables import HURDLE_MODELS
from pricing_assets.conversion.scoring import LOG_LOSS_MACRO, calibration_check
from pricing_assets.pipeline.settings import Settings
from pricing_assets.pipeline.step import Run, step
from pricing_assets.warehouse.reader import sql_beside


class ForecastSettings(ClassSettings):
    booking_value: float | None = Field(
        None, gt=0, description="What one booking earns. Setting it fills max_cpc."
    )


@step(
    reads=[LAG_FEATURES, POOLING_DAYS, HURDLE_MODELS], writes=[CONVERSION_FORECAST, FORECAST_TERMS]
)
def conversion_forecast(run: Run, settings: ForecastSettings) -> None:
    """Forecast the day after the last day of metrics, for every pair in the window."""
    import pandas as pd

    from pricing_assets.conversion.forecast.predicting import forecast_rows
    from pricing_assets.conversion.forecast.report import report_forecast
    from pricing_assets.conversion.hurdle.model import Hurdle

    day, terms = forecast_day(run.tables), dict(settings)
    forecast = forecast_rows(Hurdle.load(run.tables), features_on(run.tables, day), **terms)
    that_day = ("forecast_date", [day])
    run.tables.write(CONVERSION_FORECAST, forecast, that_day)
    run.tables.write(FORECAST_TERMS, pd.DataFrame([{"forecast_date": day, **terms}]), that_day)
    report_forecast(run, day, forecast)


class OutcomeSettings(Settings):
    outcome_days: int = Field(
        28,
        ge=1,
        le=3660,
        description="Recent days whose stored forecasts are scored anew, as late bookings come "
        "in. Older scores stay as they are.",
    )


@step(
    reads=[CONVERSION_FORECAST, CONVERSION_HISTORY, LAG_FEATURES],
    writes=[FORECAST_OUTCOMES],
    checks=[
        calibration_check(
            "forecasts_stay_calibrated",
            FORECAST_OUTCOMES,
            "the last week's forecasts",
            """
            SELECT sum(forecast_bookings) AS forecast, sum(n_bookings) AS actual
            FROM forecast_outcomes
            WHERE (SELECT max(date) FROM conversion_history) - forecast_date BETWEEN 0 AND 6
            """,
        )
    ],
)
def forecast_outcomes(run: Run, settings: OutcomeSettings) -> None:
    """Score each stored forecast once its day's metrics have arrived."""
    from pricing_assets.conversion.forecast.report import report_outcomes

    last_day = run.tables.value("SELECT max(date) FROM conversion_history")
    run.tables.execute(LOG_LOSS_MACRO)
    run.tables.write(
        FORECAST_OUTCOMES,
        sql_beside(__file__, "forecast_outcomes"),
        replacing=("forecast_date", []),
        first_day=last_day - timedelta(settings.outcome_days - 1),
    )
    report_outcomes(run)


STEPS = (conversion_forecast, forecast_outcomes)
