"""The step that turns breaks into alerts."""

from pricing_assets.conversion.alerts.tables import CONVERSION_ALERTS
from pricing_assets.conversion.features.tables import CONVERSION_BREAKS
from pricing_assets.conversion.labels import MARKET_LABELS
from pricing_assets.pipeline.settings import Settings
from pricing_assets.pipeline.step import Check, Run, step
from pricing_assets.warehouse.reader import sql_beside

_NO_BREAK_IS_OPEN = Check(
    "no_break_is_open",
    CONVERSION_ALERTS,
    "Open alerts",
    """
    SELECT count(*), array_to_string(list(message ORDER BY since DESC, alert_id)[:3], ' ')
    FROM conversion_alerts WHERE is_open
    """,
)


@step(
    reads=[CONVERSION_BREAKS, MARKET_LABELS],
    writes=[CONVERSION_ALERTS],
    checks=[_NO_BREAK_IS_OPEN],
    about_today=True,
)
def conversion_alerts(run: Run, settings: Settings) -> None:
    """Say what has broken: lost bookings, lost clickouts and jumps in cost."""
    from pricing_assets.conversion.alerts.names import with_names
    from pricing_assets.conversion.alerts.plots import report_alerts

    ids = run.tables.frame("SELECT DISTINCT hotel_id, advertiser_id FROM conversion_breaks")
    names = with_names(run.tables, ids)
    run.tables.write(CONVERSION_ALERTS, sql_beside(__file__, "conversion_alerts"), names=names)
    report_alerts(run)


STEPS = (conversion_alerts,)
