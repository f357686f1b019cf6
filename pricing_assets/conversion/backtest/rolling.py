"""Forecasting past days, each with the stages that were fitted for it."""

from collections.abc import Mapping
from datetime import date

import pandas as pd

from pricing_assets.algorithms import cores
from pricing_assets.algorithms.hurdle.stages import STAGES, load_trees
from pricing_assets.conversion.backtest.tables import BACKTESTED_DAYS, CONVERSION_BACKTEST
from pricing_assets.conversion.day_digests import changed_days, digest_of, in_batches
from pricing_assets.conversion.features.days import with_signals
from pricing_assets.conversion.hurdle.model import Hurdle
from pricing_assets.pipeline.step import Run
from pricing_assets.warehouse.draft import Draft
from pricing_assets.warehouse.reader import sql_beside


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

    replayed = tables.rows("SELECT date, digest, n_rows FROM replayed_days")
    digests = {
        day: digest_of(digest, booking_threshold, [models[day, stage] for stage in STAGES])
        for day, digest, _ in replayed
        if day in days
    }
    before = {} if run.forced else dict(tables.rows("FROM backtested_days"))
    changed = changed_days(before, digests)
    tables.clear(CONVERSION_BACKTEST, ("forecast_date", changed) if before else None)
    tables.write(BACKTESTED_DAYS, pd.DataFrame(digests.items(), columns=BACKTESTED_DAYS.names))

    features = tables.value("SELECT features FROM hurdle_models")
    for batch in in_batches(
        {day: n for day, _, n in replayed if day in digests and day in changed}
    ):
        hurdles = {
            day: Hurdle({stage: load_trees(models[day, stage]) for stage in STAGES}, features)
            for day in batch
        }
        rows = _backtest(tables, hurdles, features, booking_threshold)
        tables.append(CONVERSION_BACKTEST, rows)


def _backtest(
    tables: Draft, hurdles: Mapping[date, Hurdle], features: list[str], booking_threshold: float
) -> pd.DataFrame:
    select = sql_beside(__file__, "backtested_rows")
    rows = with_signals(tables, select, features, first_day=min(hurdles), last_day=max(hurdles))

    def forecast_on(day: date) -> pd.DataFrame:
        return hurdles[day].forecast(rows[rows["date"] == pd.Timestamp(day)], booking_threshold)

    forecast = pd.concat(cores.in_parallel(forecast_on, hurdles))
    return forecast.join(rows[[name for name in CONVERSION_BACKTEST.names if name not in forecast]])
