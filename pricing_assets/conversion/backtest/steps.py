"""The steps that backtest the forecast and score it."""

from pricing_assets.conversion.backtest.tables import (
    BACKTESTED_DAYS,
    CONVERSION_BACKTEST,
    CONVERSION_CALIBRATION,
    CONVERSION_SCORES,
)
from pricing_assets.conversion.features.tables import LAG_FEATURES, POOLING_DAYS, REPLAYED_DAYS
from pricing_assets.conversion.history.tables import CONVERSION_HISTORY
from pricing_assets.conversion.hurdle.settings import ClassSettings
from pricing_assets.conversion.hurdle.tables import HURDLE_FITS, HURDLE_MODELS
from pricing_assets.conversion.lag.tables import CONVERSION_DAYS
from pricing_assets.conversion.scoring import LOG_LOSS_MACRO, calibration_check
from pricing_assets.pipeline.step import Check, Run, step
from pricing_assets.warehouse.reader import sql_beside


@step(
    reads=[
        LAG_FEATURES,
        POOLING_DAYS,
        REPLAYED_DAYS,
        CONVERSION_HISTORY,
        CONVERSION_DAYS,
        HURDLE_MODELS,
        HURDLE_FITS,
    ],
    writes=[CONVERSION_BACKTEST, BACKTESTED_DAYS],
)
def conversion_backtest(run: Run, settings: ClassSettings) -> None:
    """Forecast each recent day as a run on the evening before would have, tuning included."""
    from pricing_assets.conversion.backtest.plots import report_backtest
    from pricing_assets.conversion.backtest.rolling import run_backtest

    run_backtest(run, settings.booking_threshold)
    report_backtest(run)


@step(
    reads=[CONVERSION_BACKTEST],
    writes=[CONVERSION_SCORES, CONVERSION_CALIBRATION],
    checks=[
        Check(
            "forecast_beats_baseline",
            CONVERSION_SCORES,
            "The share by which the backtest lost to the baseline, beyond two standard errors",
            sql_beside(__file__, "loss_to_baseline"),
        ),
        calibration_check(
            "backtest_is_calibrated",
            CONVERSION_CALIBRATION,
            "the backtest",
            """
            SELECT
                sum(c2b_pct * n_clickouts * known_share) / 100 AS forecast,
                sum(n_bookings) AS actual
            FROM conversion_backtest
            """,
        ),
    ],
)
def conversion_scores(run: Run, settings: ClassSettings) -> None:
    """Score the backtest beside the pooled rate alone and two naive baselines."""
    from pricing_assets.conversion.backtest.plots import report_scores

    run.tables.execute(LOG_LOSS_MACRO)
    forecasts = sql_beside(__file__, "model_forecasts")
    for table in (CONVERSION_SCORES, CONVERSION_CALIBRATION):
        query = f"WITH model_forecasts AS ({forecasts}) FROM ({sql_beside(__file__, table.name)})"
        run.tables.write(table, query, booking_threshold=settings.booking_threshold)
    report_scores(run)


STEPS = (conversion_backtest, conversion_scores)
