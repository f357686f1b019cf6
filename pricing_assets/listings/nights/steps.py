"""The steps that price nights: first the market's, and after the advice each listing's own."""

from pricing_assets.listings.advice.tables import NOT_BOOKABLE, PRICE_RECOMMENDATIONS
from pricing_assets.listings.bookings.tables import BOOKING_OUTLOOK, UNITS
from pricing_assets.listings.comparables.tables import COMPARABLE_LISTINGS
from pricing_assets.listings.nights.settings import LimitSettings, NightlySettings
from pricing_assets.listings.nights.tables import (
    COVERAGE_SQL,
    LEAST_COVERAGE,
    LISTING_NIGHTS,
    MARKET_CALENDAR,
    MARKET_EVENTS,
    NIGHTLY_BASES,
    NIGHTLY_PRICES,
    NIGHTLY_RULES,
    OF_THE_MARKET,
    SEGMENT_FACTORS,
)
from pricing_assets.listings.outliers.tables import LISTING_OUTLIERS
from pricing_assets.listings.raw.tables import (
    CALENDAR_LINKS,
    CURRENT_LISTINGS,
    LISTING_FILES,
    NEIGHBOURHOOD_SHAPES,
    RAW_CALENDAR,
    RAW_LISTINGS,
    RAW_REVIEWS,
    REJECTED_LISTINGS,
)
from pricing_assets.listings.recommender.tables import PRICE_ESTIMATES
from pricing_assets.pipeline.step import Check, Run, step
from pricing_assets.warehouse.reader import sql_beside

_DOWNLOADS = (
    *(RAW_CALENDAR, CALENDAR_LINKS, RAW_REVIEWS),
    *(RAW_LISTINGS, REJECTED_LISTINGS, LISTING_FILES),
)

CALENDAR_IS_CURRENT = Check(
    name="calendar_is_current",
    table=MARKET_CALENDAR,
    description="Days by which the market's calendar is older than the newest listings",
    sql="""
        SELECT
            max(files.snapshot_date - rules.snapshot_date),
            'The season of ' || rules.snapshot_date || ' is carried forward, without its bookings.'
        FROM nightly_rules AS rules
        JOIN listing_files AS files ON files.snapshot_date > rules.snapshot_date
        WHERE files.is_trusted
        GROUP BY rules.snapshot_date
    """,
)

CALENDAR_COVERS_CITY = Check(
    name="calendar_covers_city",
    table=MARKET_CALENDAR,
    description="Percent of its snapshot's listings that the newest calendar lacks",
    sql=f"""
        SELECT
            round(100 * (1 - coverage), 1),
            if(coverage < {LEAST_COVERAGE}, 'It sets only its own listings'' nights.', '')
        FROM ({COVERAGE_SQL}) ORDER BY snapshot_date DESC LIMIT 1
    """,
    at_most=100 * (1 - LEAST_COVERAGE),
)

CALENDAR_AGREES = Check(
    name="calendar_agrees",
    table=NIGHTLY_PRICES,
    description="Listings whose nights contradict their advice or books, or cannot be booked",
    sql=sql_beside(__file__, "calendar_disagreements").format(not_bookable=NOT_BOOKABLE),
)


@step(
    reads=[*_DOWNLOADS, NEIGHBOURHOOD_SHAPES, LISTING_OUTLIERS, PRICE_ESTIMATES],
    writes=OF_THE_MARKET,
    checks=[CALENDAR_IS_CURRENT, CALENDAR_COVERS_CITY],
    lineage={
        MARKET_CALENDAR: _DOWNLOADS,
        SEGMENT_FACTORS: [*_DOWNLOADS, NEIGHBOURHOOD_SHAPES],
        MARKET_EVENTS: [MARKET_CALENDAR],
    },
)
def fit_calendar(run: Run, settings: LimitSettings) -> None:
    """Find the market's season, weekdays, events and lead time."""
    from pricing_assets.listings.nights.market import write_market

    write_market(run, settings)


@step(
    reads=[
        *(MARKET_CALENDAR, SEGMENT_FACTORS, NIGHTLY_RULES),
        *(PRICE_RECOMMENDATIONS, CURRENT_LISTINGS, RAW_CALENDAR, COMPARABLE_LISTINGS),
        *(UNITS, BOOKING_OUTLOOK),
    ],
    writes=[LISTING_NIGHTS, NIGHTLY_BASES, NIGHTLY_PRICES],
    checks=[CALENDAR_AGREES],
)
def price_nights(run: Run, settings: NightlySettings) -> None:
    """Give every listing's nights their base price, pace, gaps and minimum stays."""
    from pricing_assets.listings.nights.own_calendar import write_listing_nights

    write_listing_nights(run, settings)
