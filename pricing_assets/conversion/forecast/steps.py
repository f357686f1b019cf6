"""The steps that forecast the next day, and score earlier forecasts."""

from pricing_assets.conversion.features.days import features_on, forecast_day
from pricing_assets.conversion.features.tables import LAG_FEATURES, POOLING_DAYS
from pricing_assets.conversion.forecast.settings import ForecastSettings, OutcomeSettings
from pricing_assets.conversion.forecast.tables import (
    CONVERSION_FORECAST,
    DISPLACED_FORECAST,
    FORECAST_OUTCOMES,
    FORECAST_TERMS,
)
from pricing_assets.conversion.history.tables import CONVERSION_HISTORY
from pricing_assets.conversion.hurdle.tables import HURDLE_MODELS
from pricing_assets.conversion.labels.tables import MARKET_LABELS
from pricing_assets.conversion.lag.tables import CONVERSION_DAYS
from pricing_assets.conversion.raw.tables import RAW_METRICS
from pricing_assets.conversion.scoring import calibration_check
from pricing_assets.pipeline.step import Run, step


@step(
    reads=[LAG_FEATURES, POOLING_DAYS, HURDLE_MODELS, RAW_METRICS, MARKET_LABELS],
    writes=[CONVERSION_FORECAST, FORECAST_TERMS, DISPLACED_FORECAST],
)
def conversion_forecast(run: Run, settings: ForecastSettings) -> None:
    """Forecast the day after the last day of metrics, for every pair in the window."""
    from pricing_assets.conversion.forecast.plots import report_forecast
    from pricing_assets.conversion.forecast.predicting import forecast_rows
    from pricing_assets.conversion.forecast.record import store_forecast
    from pricing_assets.conversion.hurdle.model import Hurdle

    day, terms = forecast_day(run.tables), dict(settings)
    hurdle = Hurdle.load(run.tables)
    forecast = forecast_rows(hurdle, features_on(run.tables, day, hurdle.features), **terms)
    store_forecast(run, day, forecast, terms)
    report_forecast(run)


@step(
    reads=[
        CONVERSION_FORECAST,
        FORECAST_TERMS,
        CONVERSION_HISTORY,
        CONVERSION_DAYS,
        LAG_FEATURES,
        RAW_METRICS,
    ],
    writes=[FORECAST_OUTCOMES],
    about_today=True,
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
    from pricing_assets.conversion.forecast.plots import report_outcomes
    from pricing_assets.conversion.forecast.record import score_forecasts

    score_forecasts(run, settings.outcome_days)
    report_outcomes(run)


STEPS = (conversion_forecast, forecast_outcomes)
