"""The step that describes a market."""

from pricing_assets.conversion.history.tables import CONVERSION_HISTORY
from pricing_assets.conversion.labels import MARKET_LABELS
from pricing_assets.conversion.profile.tables import CONVERSION_PROFILE
from pricing_assets.conversion.raw.tables import RAW_HOTELS
from pricing_assets.pipeline.settings import Settings
from pricing_assets.pipeline.step import Run, step
from pricing_assets.warehouse.reader import sql_beside

# Each dimension's expression, and the column whose sums it is added up from.
_LEVELS = {
    "all": ("'all'", "advertiser_id"),
    "date": ("date", "date"),
    "weekday": ("dayname(date)", "date"),
    "advertiser": ("advertiser_id", "advertiser_id"),
    "stars": ("coalesce(printf('%g', stars), 'unknown')", "advertiser_id"),
}
_SAMPLE_SD_MACRO = """
    CREATE OR REPLACE TEMP MACRO sample_sd(total, squares, n) AS
        round(sqrt(abs(round((squares - total * total / n) / nullif(n - 1, 0), 9))), 6)
"""


@step(reads=[CONVERSION_HISTORY, RAW_HOTELS, MARKET_LABELS], writes=[CONVERSION_PROFILE])
def conversion_profile(run: Run, settings: Settings) -> None:
    """Summarise clicks, bookings and conversion by date, weekday, advertiser and star level."""
    from pricing_assets.conversion.profile.plots import report_profile

    template = sql_beside(__file__, "conversion_profile")
    run.tables.execute(_SAMPLE_SD_MACRO)
    for column in ("date", "advertiser_id"):
        sums = sql_beside(__file__, "profile_sums").format(column=column)
        run.tables.execute(f"CREATE TEMP TABLE sums_by_{column} AS {sums}")
    for dimension, (level, column) in _LEVELS.items():
        select = template.format(dimension=dimension, level=level, sums=f"sums_by_{column}")
        run.tables.write(CONVERSION_PROFILE, select, replacing=("dimension", [dimension]))
    report_profile(run)


STEPS = (conversion_profile,)
