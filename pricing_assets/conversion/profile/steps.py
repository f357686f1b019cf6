"""The step that describes a market."""

from pricing_assets.conversion.history.tables import CONVERSION_HISTORY
from pricing_assets.conversion.labels import MARKET_LABELS
from pricing_assets.conversion.profile.tables import CONVERSION_PROFILE
from pricing_assets.conversion.raw.tables import RAW_HOTELS
from pricing_assets.pipeline.settings import Settings
from pricing_assets.pipeline.step import Run, step
from pricing_assets.warehouse.reader import sql_beside

_LEVELS = {
    "all": "'all'",
    "date": "date",
    "weekday": "dayname(date)",
    "advertiser": "advertiser_id",
    "stars": "coalesce(printf('%g', stars), 'unknown')",
}


@step(reads=[CONVERSION_HISTORY, RAW_HOTELS, MARKET_LABELS], writes=[CONVERSION_PROFILE])
def conversion_profile(run: Run, settings: Settings) -> None:
    """Summarise clicks, bookings and conversion by date, weekday, advertiser and star level."""
    from pricing_assets.conversion.profile.plots import report_profile

    template = sql_beside(__file__, "conversion_profile")
    for dimension, level in _LEVELS.items():
        select = template.format(dimension=dimension, level=level)
        run.tables.write(CONVERSION_PROFILE, select, replacing=("dimension", [dimension]))
    report_profile(run)


STEPS = (conversion_profile,)
