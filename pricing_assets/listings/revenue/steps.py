"""The steps from price_estimates to listing_revenue."""

from pricing_assets.listings.bookings.tables import BOOKING_OUTLOOK, UNITS
from pricing_assets.listings.nights.tables import MARKET_CALENDAR, SEGMENT_FACTORS
from pricing_assets.listings.outliers.tables import LISTING_OUTLIERS
from pricing_assets.listings.raw.tables import (
    CURRENT_LISTINGS,
    LISTING_FILES,
    NEIGHBOURHOOD_SHAPES,
    RAW_LISTINGS,
    RAW_REVIEWS,
)
from pricing_assets.listings.recommender.tables import PRICE_ESTIMATES
from pricing_assets.listings.revenue.settings import OccupancySettings
from pricing_assets.listings.revenue.tables import (
    LISTING_REVENUE,
    REVENUE_ESTIMATES,
    REVENUE_MODEL,
    REVENUE_SCORES,
)
from pricing_assets.pipeline.settings import Settings
from pricing_assets.pipeline.step import Check, Run, step
from pricing_assets.warehouse.reader import sql_beside

BEATS_BASELINES = Check(
    name="revenue_beats_baselines",
    table=REVENUE_SCORES,
    description="Revenue models with a larger error than their naive baseline",
    # Fewer listings than this are too few to judge by.
    sql="""
        SELECT count(*), string_agg(model, ', ' ORDER BY model)
        FROM revenue_scores
        WHERE metric <> 'coverage_pct' AND value > baseline_value AND n_listings >= 200
    """,
)


@step(
    reads=[
        *(CURRENT_LISTINGS, LISTING_OUTLIERS, PRICE_ESTIMATES, RAW_REVIEWS, RAW_LISTINGS),
        *(LISTING_FILES, NEIGHBOURHOOD_SHAPES, MARKET_CALENDAR, SEGMENT_FACTORS),
    ],
    writes=[REVENUE_ESTIMATES, REVENUE_MODEL, REVENUE_SCORES],
    checks=[BEATS_BASELINES],
)
def estimate_revenue(run: Run, settings: OccupancySettings) -> None:
    """Estimate each listing's nights and revenue, and learn what an unlisted place would earn."""
    from pricing_assets.listings.revenue.building import write_revenue

    write_revenue(run, settings)


@step(reads=[REVENUE_ESTIMATES, UNITS, BOOKING_OUTLOOK], writes=[LISTING_REVENUE])
def settle_revenue(run: Run, settings: Settings) -> None:
    """Put a listing's real nights in place of the estimate. No model is refitted for them."""
    run.tables.write(LISTING_REVENUE, sql_beside(__file__, "listing_revenue"))


STEPS = (estimate_revenue, settle_revenue)
