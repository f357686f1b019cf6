"""The steps that forecast the next day, and score earlier forecasts."""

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
from pricing_assets.conversion.raw.tables import RAW_METRICS
from pricing_assets.conversion.scoring import calibration_check
from pricing_assets.pipeline.settings import Settings
from pricing_assets.pipeline.step import Run, step


class ForecastSettings(ClassSettings):
    booking_value: float | None = Field(
        None, gt=0, description="What one booking earns. Setting it fills max_cpc."
    )


@step(
    reads=[LAG_FEATURES, POOLING_DAYS, HURDLE_MODELS, RAW_METRICS],
    writes=[CONVERSION_FORECAST, FORECAST_TERMS],
)
def conversion_forecast(run: Run, settings: ForecastSettings) -> None:
    """Forecast the day after the last day of metrics, for every pair in the window."""
    from pricing_assets.conversion.forecast.predicting import forecast_rows
    from pricing_assets.conversion.forecast.record import store_forecast
    from pricing_assets.conversion.forecast.report import report_forecast
    from pricing_assets.conversion.hurdle.model import Hurdle

    day, terms = forecast_day(run.tables), dict(settings)
    forecast = forecast_rows(Hurdle.load(run.tables), features_on(run.tables, day), **terms)
    store_forecast(run, day, forecast, terms)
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
    reads=[CONVERSION_FORECAST, CONVERSION_HISTORY, LAG_FEATURES, RAW_METRICS],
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
    from pricing_assets.conversion.forecast.record import score_forecasts
    from pricing_assets.conversion.forecast.report import report_outcomes

    score_forecasts(run.tables, settings.outcome_days)
    report_outcomes(run)


STEPS = (conversion_forecast, forecast_outcomes)
