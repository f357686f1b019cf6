"""Forecasting past days, each with the stages that were fitted for it."""

from datetime import date
from functools import partial

import pandas as pd

from pricing_assets.algorithms import cores
from pricing_assets.algorithms.hurdle.stages import STAGES, load_trees
from pricing_assets.conversion.backtest.tables import BACKTESTED_DAYS, CONVERSION_BACKTEST
from pricing_assets.conversion.day_digests import changed_days, digest_of, in_batches
from pricing_assets.conversion.features.days import with_signals
from pricing_assets.conversion.hurdle.model import Hurdle
from pricing_assets.pipeline.step import Run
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

    def read(batch: list[date]) -> pd.DataFrame:
        select = sql_beside(__file__, "backtested_rows")
        return with_signals(tables, select, features, days=batch, first=batch[0], last=batch[-1])

    def forecast(rows: pd.DataFrame) -> pd.DataFrame:
        parts = []
        for _, own in rows.groupby("date"):
            day = own["date"].iloc[0].date()
            hurdle = Hurdle({stage: load_trees(models[day, stage]) for stage in STAGES}, features)
            parts.append(hurdle.forecast(own, booking_threshold))
        found = pd.concat(parts)
        return found.join(rows[[name for name in CONVERSION_BACKTEST.names if name not in found]])

    batches = in_batches({day: n for day, _, n in replayed if day in digests and day in changed})
    cores.pipeline(map(read, batches), forecast, partial(tables.append, CONVERSION_BACKTEST))
