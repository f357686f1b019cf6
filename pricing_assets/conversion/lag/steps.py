"""The step that finds how complete each day is."""

from pricing_assets.conversion.bids.tables import BID_CHANGES
from pricing_assets.conversion.history.tables import CONVERSION_HISTORY, WINDOW_DAYS
from pricing_assets.conversion.lag.settings import LagSettings
from pricing_assets.conversion.lag.tables import BOOKING_LAG, CONVERSION_DAYS
from pricing_assets.conversion.raw.tables import METRIC_DELIVERIES, METRIC_FIGURES
from pricing_assets.pipeline.step import Check, Run, step
from pricing_assets.warehouse.reader import sql_beside

_LAST_DAY_IS_COMPLETE = Check(
    "last_day_is_complete",
    CONVERSION_DAYS,
    "Last days that look incomplete",
    sql_beside(__file__, "incomplete_last_day"),
)


@step(
    reads=[CONVERSION_HISTORY, WINDOW_DAYS, BID_CHANGES, METRIC_FIGURES, METRIC_DELIVERIES],
    writes=[BOOKING_LAG, CONVERSION_DAYS],
    checks=[_LAST_DAY_IS_COMPLETE],
    lineage={
        CONVERSION_DAYS: [
            CONVERSION_HISTORY,
            WINDOW_DAYS,
            BID_CHANGES,
            METRIC_DELIVERIES,
            BOOKING_LAG,
        ]
    },
)
def booking_lag(run: Run, settings: LagSettings) -> None:
    """Learn how late bookings arrive, and recognise days that are incomplete."""
    from pricing_assets.conversion.lag.completeness import write_completeness
    from pricing_assets.conversion.lag.plots import report_lag

    write_completeness(run.tables, settings)
    report_lag(run)


STEPS = (booking_lag,)
