"""The step that cuts the modelling window out of the raw metrics."""

from pricing_assets.conversion.history.settings import HistorySettings
from pricing_assets.conversion.history.tables import CONVERSION_HISTORY, WINDOW_DAYS
from pricing_assets.conversion.history.window import copy_window
from pricing_assets.conversion.raw.tables import METRIC_DAYS, RAW_METRICS
from pricing_assets.pipeline.step import Check, Run, step
from pricing_assets.warehouse.reader import sql_beside

_NO_DAY_IS_MISSING = Check(
    "no_day_is_missing",
    CONVERSION_HISTORY,
    "Days of the window without any metrics, which count as unknown",
    sql_beside(__file__, "missing_days"),
)


@step(
    reads=[RAW_METRICS, METRIC_DAYS],
    writes=[CONVERSION_HISTORY, WINDOW_DAYS],
    checks=[_NO_DAY_IS_MISSING],
)
def conversion_history(run: Run, settings: HistorySettings) -> None:
    """Keep the recent days, so that a run costs the same however long the history grows."""
    copy_window(run, settings.as_of, settings.history_days)


STEPS = (conversion_history,)
