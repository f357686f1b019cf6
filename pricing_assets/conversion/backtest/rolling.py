"""Forecasting past days, each with the stages that were fitted for it."""

import pandas as pd

from pricing_assets.algorithms.hurdle.stages import STAGES, load_trees
from pricing_assets.conversion.backtest.tables import CONVERSION_BACKTEST
from pricing_assets.conversion.features.days import with_signals
from pricing_assets.conversion.hurdle.model import Hurdle
from pricing_assets.pipeline.step import Run
from pricing_assets.warehouse.reader import sql_beside


def run_backtest(run: Run, booking_threshold: float) -> None:
    tables = run.tables
    stored = tables.rows(
        "SELECT date, result, content FROM hurdle_fits WHERE result IN $stages", stages=list(STAGES)
    )
    models = {(day, stage): content for day, stage, content in stored}
    days = sorted({day for day, _ in models})[:-1]  # the last is the forecast day
    run.report(CONVERSION_BACKTEST, {"days": len(days)})
    if not days:
        tables.clear(CONVERSION_BACKTEST)
        run.report(CONVERSION_BACKTEST, note="A backtest needs at least two days with clicks.")
        return

    features = tables.value("SELECT features FROM hurdle_models")
    select = sql_beside(__file__, "backtested_rows")
    rows = with_signals(tables, select, features, first_day=days[0], last_day=days[-1])
    forecast = pd.concat(
        Hurdle({stage: load_trees(models[day, stage]) for stage in STAGES}, features).forecast(
            rows[rows["date"] == pd.Timestamp(day)], booking_threshold
        )
        for day in days
    )
    beside = [name for name in CONVERSION_BACKTEST.names if name not in forecast]
    tables.write(CONVERSION_BACKTEST, forecast.join(rows[beside]))
