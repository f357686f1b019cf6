"""The steps from estimates to price_recommendations, and their record."""

from pricing_assets.listings.advice.tables import (
    ADVICE_HISTORY,
    CHANGES,
    MOST_STEP,
    PRICE_RECOMMENDATIONS,
)
from pricing_assets.listings.bins.tables import BIN_PREDICTIONS, BIN_RANGES
from pricing_assets.listings.bookings.tables import (
    BOOKING_OUTLOOK,
    RAW_RESERVATIONS,
    RESERVATION_FILES,
    UNITS,
)
from pricing_assets.listings.comparables.tables import COMPARABLE_LISTINGS
from pricing_assets.listings.outliers.tables import LISTING_OUTLIERS
from pricing_assets.listings.raw.tables import (
    CURRENT_LISTINGS,
    LISTING_FILES,
    MODELLED_LISTINGS,
    NEIGHBOURHOOD_SHAPES,
    RAW_LISTINGS,
)
from pricing_assets.listings.recommender.tables import PRICE_ESTIMATES
from pricing_assets.listings.revenue.settings import OccupancySettings
from pricing_assets.listings.revenue.tables import LISTING_REVENUE
from pricing_assets.listings.settings import CurrencySettings, HostSettings
from pricing_assets.pipeline.step import Check, Run, step
from pricing_assets.warehouse.reader import sql_beside


class AdviceSettings(CurrencySettings, HostSettings):
    pass


EVERY_LISTING_RECOMMENDED = Check(
    name="every_listing_recommended",
    table=PRICE_RECOMMENDATIONS,
    description="Listings with a usable location but no recommendation",
    sql="""
        SELECT count(*), 'The note on price_model says why.'
        FROM current_listings ANTI JOIN price_recommendations USING (listing_id)
        HAVING count(*) > 0
    """,
)

CONFIGURED_LISTINGS_EXIST = Check(
    name="configured_listings_exist",
    table=PRICE_RECOMMENDATIONS,
    description="Listings with settings in pricing.toml that the newest snapshot lacks",
    sql="""
        SELECT count(*), string_agg(listing_id, ', ' ORDER BY listing_id)
        FROM configured ANTI JOIN current_listings USING (listing_id)
        WHERE listing_id NOT IN (SELECT unnest(titles) FROM units)  -- an unlisted unit's owner
    """,
)

ADVICE_AGREES = Check(
    name="advice_agrees",
    table=PRICE_RECOMMENDATIONS,
    description="Listings whose advice contradicts itself or another table",
    sql=sql_beside(__file__, "advice_disagreements").format(
        rises=CHANGES[:2], cuts=CHANGES[2:], most_step=MOST_STEP
    ),
)


@step(
    reads=[
        CURRENT_LISTINGS,
        MODELLED_LISTINGS,
        NEIGHBOURHOOD_SHAPES,
        LISTING_OUTLIERS,
        PRICE_ESTIMATES,
        COMPARABLE_LISTINGS,
        LISTING_REVENUE,
        BIN_RANGES,
        BIN_PREDICTIONS,
        *(UNITS, RAW_RESERVATIONS, BOOKING_OUTLOOK),
    ],
    writes=[PRICE_RECOMMENDATIONS],
    checks=[EVERY_LISTING_RECOMMENDED, CONFIGURED_LISTINGS_EXIST, ADVICE_AGREES],
)
def recommend_prices(run: Run, settings: AdviceSettings) -> None:
    """Move each listing's price part of the way to the market's, as far as its demand allows."""
    from pricing_assets.listings.advice.building import write_recommendations

    run.tables.execute(
        "CREATE TEMP TABLE configured AS SELECT unnest($ids::VARCHAR[]) AS listing_id",
        # An entry that names only a unit or an owner may be for a flat that is not listed.
        ids=[
            listing_id
            for listing_id, own in settings.listings.items()
            if own.model_fields_set - {"unit", "owner"}
        ],
    )
    write_recommendations(run, settings.currency, settings.listings)


@step(
    reads=[
        PRICE_RECOMMENDATIONS,
        CURRENT_LISTINGS,
        RAW_LISTINGS,
        LISTING_FILES,
        COMPARABLE_LISTINGS,
        *(UNITS, RAW_RESERVATIONS, RESERVATION_FILES),
    ],
    writes=[ADVICE_HISTORY],
)
def record_advice(run: Run, settings: OccupancySettings) -> None:
    """Keep today's advice, and follow up that of earlier snapshots."""
    from pricing_assets.listings.advice.history import write_history

    if not run.is_trial:
        write_history(run, settings)


STEPS = (recommend_prices, record_advice)
