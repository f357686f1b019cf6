"""The step that prices nights."""

from pricing_assets.listings.comparables.tables import COMPARABLE_LISTINGS
from pricing_assets.listings.nights.settings import NightlySettings
from pricing_assets.listings.nights.tables import (
    MARKET_CALENDAR,
    MARKET_EVENTS,
    NIGHTLY_PRICES,
    SEGMENT_FACTORS,
    STORED,
)
from pricing_assets.listings.outliers.tables import LISTING_OUTLIERS
from pricing_assets.listings.raw.tables import (
    LISTING_FILES,
    MODELLED_LISTINGS,
    NEIGHBOURHOOD_SHAPES,
    RAW_CALENDAR,
    RAW_LISTINGS,
    RAW_REVIEWS,
)
from pricing_assets.listings.recommender.tables import PRICE_ESTIMATES, PRICE_MODEL
from pricing_assets.pipeline.step import Check, Run, step

_DOWNLOAD = (RAW_CALENDAR, RAW_REVIEWS, RAW_LISTINGS, LISTING_FILES, MODELLED_LISTINGS)

CALENDAR_IS_CURRENT = Check(
    name="calendar_is_current",
    table=MARKET_CALENDAR,
    description="Days by which the newest calendar is older than the newest listings",
    sql="""
        SELECT
            max(files.snapshot_date - rules.snapshot_date),
            'Pace, gaps and lead times are those of ' || rules.snapshot_date || '.'
        FROM nightly_rules AS rules
        JOIN listing_files AS files ON files.snapshot_date > rules.snapshot_date
        WHERE files.is_trusted IS NOT false
        GROUP BY rules.snapshot_date
    """,
)


@step(
    reads=[
        *_DOWNLOAD,
        NEIGHBOURHOOD_SHAPES,
        COMPARABLE_LISTINGS,
        LISTING_OUTLIERS,
        PRICE_ESTIMATES,
        PRICE_MODEL,
    ],
    writes=[*STORED, NIGHTLY_PRICES],
    checks=[CALENDAR_IS_CURRENT],
    lineage={
        MARKET_CALENDAR: _DOWNLOAD,
        SEGMENT_FACTORS: [*_DOWNLOAD, NEIGHBOURHOOD_SHAPES],
        MARKET_EVENTS: [MARKET_CALENDAR],
    },
)
def price_nights(run: Run, settings: NightlySettings) -> None:
    """Find the market's season, weekdays and events, and price every listing's nights by them."""
    from pricing_assets.listings.nights.building import write_nights

    write_nights(run, settings)


STEPS = (price_nights,)
