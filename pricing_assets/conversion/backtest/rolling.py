"""Forecasting past days, one at a time."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pricing_assets.conversion.backtest.tables import CONVERSION_BACKTEST
from pricing_assets.conversion.hurdle.fitting import fit_hurdles
from pricing_assets.conversion.hurdle.model import FEATURES, Hurdle
from pricing_assets.pipeline.step import Run
from pricing_assets.warehouse.reader import sql_beside

if TYPE_CHECKING:
    from pricing_assets.conversion.backtest.steps import BacktestSettings


def run_backtest(run: Run, settings: BacktestSettings) -> None:
    tables = run.tables
    latest = tables.rows(
        """
        SELECT date FROM pooling_days
        WHERE market_c2b_pct IS NOT NULL AND date IN (
            SELECT date FROM conversion_history WHERE n_clickouts > 0
        )
        ORDER BY date DESC LIMIT $n_days
        """,
        n_days=settings.backtest_days,
    )
    days = sorted(day for (day,) in latest)
    run.report(CONVERSION_BACKTEST, {"days": len(days)})
    if not days:
        tables.clear(CONVERSION_BACKTEST)
        run.report(CONVERSION_BACKTEST, note="A backtest needs at least two days with clicks.")
        return

    columns = ", ".join(f"{column.name} {column.type}" for column in CONVERSION_BACKTEST.columns)
    tables.execute(f"CREATE TEMP TABLE backtested ({columns})")
    for day, fit in zip(days, fit_hurdles(tables, settings, days), strict=True):
        rows = tables.frame(sql_beside(__file__, "day"), day=day)
        forecast = Hurdle(fit.boosters, FEATURES).forecast(rows, settings.booking_threshold)
        beside = [name for name in CONVERSION_BACKTEST.names if name not in forecast]
        tables.execute(
            "INSERT INTO backtested BY NAME FROM one_day", one_day=forecast.join(rows[beside])
        )
    tables.write(CONVERSION_BACKTEST, "FROM backtested")
