"""Forecasting past days, each with the stages that were fitted for it."""

from collections.abc import Mapping
from datetime import date

import pandas as pd

from pricing_assets.algorithms import cores
from pricing_assets.algorithms.hurdle.stages import STAGES, load_trees
from pricing_assets.conversion.backtest.tables import BACKTESTED_DAYS, CONVERSION_BACKTEST
from pricing_assets.conversion.day_digests import changed_days, day_digests, digest_of, in_batches
from pricing_assets.conversion.features.days import with_signals
from pricing_assets.conversion.hurdle.model import Hurdle
from pricing_assets.pipeline.step import Run
from pricing_assets.warehouse.draft import Draft
from pricing_assets.warehouse.reader import sql_beside

_SOURCES = (
    "FROM lag_features",
    "SELECT date, hotel_id, advertiser_id, n_clickouts, n_bookings FROM conversion_history",
    "FROM pooling_days",
    "SELECT date, known_share FROM conversion_days",
)


def run_backtest(run: Run, booking_threshold: float) -> None:
    """Forecast the days whose rows or stages have changed, and keep the others."""
    tables = run.tables
    stored = tables.rows(
        "SELECT date, result, content FROM hurdle_fits WHERE result IN $stages", stages=list(STAGES)
    )
    models = {(day, stage): content for day, stage, content in stored}
    days = sorted({day for day, _ in models})[:-1]  # the last is the forecast day
    run.report(CONVERSION_BACKTEST, {"days": len(days)})
    if not days:
        tables.clear(CONVERSION_BACKTEST)
        tables.clear(BACKTESTED_DAYS)
        run.report(CONVERSION_BACKTEST, note="A backtest needs at least two days with clicks.")
        return

    sources = [
        day_digests(tables, f"{select} WHERE date >= $first", first=days[0]) for select in _SOURCES
    ]
    digests = {
        day: digest_of(
            booking_threshold, [models[day, s] for s in STAGES], [each[day] for each in sources]
        )
        for day in days
    }
    before = {} if run.forced else dict(tables.rows("FROM backtested_days"))
    changed = changed_days(before, digests)
    tables.clear(CONVERSION_BACKTEST, ("forecast_date", changed) if before else None)
    tables.write(BACKTESTED_DAYS, pd.DataFrame(digests.items(), columns=BACKTESTED_DAYS.names))

    features = tables.value("SELECT features FROM hurdle_models")
    for batch in in_batches({day: sources[0][day].n_rows for day in changed if day in digests}):
        hurdles = {
            day: Hurdle({stage: load_trees(models[day, stage]) for stage in STAGES}, features)
            for day in batch
        }
        rows = _backtest(tables, hurdles, features, booking_threshold)
        tables.write(CONVERSION_BACKTEST, rows, replacing=("forecast_date", batch))


def _backtest(
    tables: Draft, hurdles: Mapping[date, Hurdle], features: list[str], booking_threshold: float
) -> pd.DataFrame:
    select = sql_beside(__file__, "backtested_rows")
    rows = with_signals(tables, select, features, first_day=min(hurdles), last_day=max(hurdles))

    def forecast_on(day: date) -> pd.DataFrame:
        return hurdles[day].forecast(rows[rows["date"] == pd.Timestamp(day)], booking_threshold)

    forecast = pd.concat(cores.in_parallel(forecast_on, hurdles))
    return forecast.join(rows[[name for name in CONVERSION_BACKTEST.names if name not in forecast]])
