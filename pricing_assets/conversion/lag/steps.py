"""The step that finds how complete each day is."""

from pricing_assets.conversion.history.tables import CONVERSION_HISTORY
from pricing_assets.conversion.lag.settings import LagSettings
from pricing_assets.conversion.lag.tables import BOOKING_LAG, CONVERSION_DAYS
from pricing_assets.conversion.raw.tables import METRIC_DELIVERIES, METRIC_FIGURES
from pricing_assets.pipeline.step import Check, Run, step

_LAST_DAY_IS_COMPLETE = Check(
    "last_day_is_complete",
    CONVERSION_DAYS,
    "Last days that look incomplete",
    """
    SELECT 1, CASE
        WHEN is_partial THEN format(
            '{} has only {:,} clickouts, so the models leave it out. Export it again once it is '
            'over.', date, n_clickouts
        )
        ELSE format(
            '{} has about {:.0f}% of its usual bookings, and the forecast takes the rest to be '
            'late. Let exports overlap by a few days, or set booking_lag_pct; [100] says that '
            'none are late.', date, 100 * known_share
        )
    END
    FROM conversion_days
    WHERE date = (SELECT max(date) FROM conversion_days)
        AND (is_partial OR EXISTS (FROM booking_lag WHERE source = 'guess'))
    """,
)


@step(
    reads=[CONVERSION_HISTORY, METRIC_FIGURES, METRIC_DELIVERIES],
    writes=[BOOKING_LAG, CONVERSION_DAYS],
    checks=[_LAST_DAY_IS_COMPLETE],
    lineage={CONVERSION_DAYS: [CONVERSION_HISTORY, METRIC_DELIVERIES, BOOKING_LAG]},
)
def booking_lag(run: Run, settings: LagSettings) -> None:
    """Learn how late bookings arrive, and recognise days that are incomplete."""
    from pricing_assets.conversion.lag.completeness import write_completeness
    from pricing_assets.conversion.lag.plots import report_lag

    write_completeness(run.tables, settings)
    report_lag(run)


STEPS = (booking_lag,)
