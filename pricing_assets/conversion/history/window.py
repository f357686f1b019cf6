"""Choosing the days to learn from."""

from datetime import date, timedelta

from pricing_assets.conversion.day_digests import changed_days
from pricing_assets.conversion.history.tables import CONVERSION_HISTORY, WINDOW_DAYS
from pricing_assets.errors import UserError
from pricing_assets.pipeline.step import Run
from pricing_assets.warehouse.reader import sql_beside

_STRIDE_DAYS, _LONG_WINDOW_DAYS = 7, 60


def _start(last_day: date, n_days: int) -> date:
    """A long window starts on a Monday, so that on six days of seven its past stays as it was.

    Models that were fitted to that past are then used again.
    """
    first_day = last_day - timedelta(n_days - 1)
    is_long = n_days >= _LONG_WINDOW_DAYS
    return first_day + timedelta(-first_day.weekday() % _STRIDE_DAYS if is_long else 0)


def _copy_changed_days(run: Run, first_day: date, last_day: date) -> None:
    tables = run.tables
    wanted = dict(
        tables.rows(
            "SELECT date, digest FROM metric_days WHERE date BETWEEN $first_day AND $last_day",
            first_day=first_day,
            last_day=last_day,
        )
    )
    stored = {} if run.forced else dict(tables.rows("SELECT date, metrics_digest FROM window_days"))
    changed = changed_days(stored, wanted)
    days = [day for day in changed if day in wanted]
    for table in (CONVERSION_HISTORY, WINDOW_DAYS):
        tables.write(
            table,
            sql_beside(__file__, table.name),
            ("date", changed) if stored else None,
            days=days,
            first_day=min(days, default=last_day),
        )


def copy_window(run: Run, as_of: date | None, n_days: int) -> None:
    """The window ends on the last day with metrics, as it would if the files ended at `as_of`."""
    last_day = run.tables.value(
        "SELECT max(date) FROM metric_days WHERE date <= $as_of", as_of=as_of or date.max
    )
    first_day = run.tables.value("SELECT min(date) FROM metric_days")
    if last_day is None:
        raise UserError(
            f"as_of is {as_of}, but the metrics start on {first_day}."
            if first_day
            else "There are no metrics to forecast from."
        )
    if (last_day - first_day).days >= n_days:
        first_day = _start(last_day, n_days)
    _copy_changed_days(run, first_day, last_day)
    [(days, clicks, bookings, last_clicked)] = run.tables.rows("""
        SELECT count(*), sum(n_clickouts), sum(n_bookings), max(date) FILTER (n_clickouts > 0)
        FROM window_days
    """)
    if not clicks:
        raise UserError(
            f"The {n_days} days up to {last_day} have no clickouts to learn a rate from."
        )
    run.report(CONVERSION_HISTORY, {"days": days, "clickouts": clicks, "bookings": bookings})
    if as_of and last_day < as_of:
        note = f"as_of is {as_of}, but the last day with metrics up to then is {last_day}."
        run.report(CONVERSION_HISTORY, note=note)
    if last_clicked < last_day:
        note = f"No row after {last_clicked} has a clickout, so the rates rest on the days to then."
        run.report(CONVERSION_HISTORY, note=note)
    if not bookings:
        note = "There is no booking in these days: forecasts only say how low the rate must be."
        run.report(CONVERSION_HISTORY, note=note)
