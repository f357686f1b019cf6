"""The body of the step that sums up months and forecasts nights."""

from functools import partial

from pricing_assets.listings.bookings import plots
from pricing_assets.listings.bookings.backtest import backtest, scores
from pricing_assets.listings.bookings.books import Books
from pricing_assets.listings.bookings.outlook import outlook
from pricing_assets.listings.bookings.tables import BOOKING_OUTLOOK, BOOKING_SCORES, UNIT_MONTHS
from pricing_assets.pipeline.step import Run
from pricing_assets.warehouse.reader import sql_beside

_NO_BACKTEST = "A backtest needs 14 months of stays with the days on which they were booked."


def write_outlook(run: Run) -> None:
    tables = run.tables
    comparables = tables.arrow(sql_beside(__file__, "comparable_months"))
    tables.write(UNIT_MONTHS, sql_beside(__file__, "unit_months"), comparables=comparables)

    books = Books.read(tables)
    market = tables.frame("SELECT date, demand, price_factor FROM market_calendar ORDER BY date")
    tables.write(BOOKING_OUTLOOK, outlook(books, market))
    weeks = tables.frame(
        "SELECT date_trunc('week', date) AS week, sum(booked_nights) AS booked, "
        "sum(expected_nights) AS expected, sum(usual_nights) AS usual FROM booking_outlook "
        "GROUP BY week HAVING count(DISTINCT date) = 7 ORDER BY week"
    )
    run.report(BOOKING_OUTLOOK, plots=[partial(plots.nights_by_week, weeks)])

    found = scores(backtest(books))
    if found.empty:
        tables.clear(BOOKING_SCORES)
        run.report(BOOKING_SCORES, note=_NO_BACKTEST)
        return
    tables.write(BOOKING_SCORES, found)
    for days, error, baseline, _ in found.itertuples(index=False):
        run.report(BOOKING_SCORES, {f"error_pct_{days}d": error, f"baseline_pct_{days}d": baseline})
