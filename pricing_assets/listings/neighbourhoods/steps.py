"""The step from raw_listings to the neighbourhood tables."""

from pricing_assets.listings.neighbourhoods.settings import NeighbourhoodSettings
from pricing_assets.listings.neighbourhoods.tables import (
    NEIGHBOURHOOD_BEDROOMS,
    NEIGHBOURHOOD_MARKETS,
    NEIGHBOURHOOD_PRICES,
)
from pricing_assets.listings.nights.tables import MARKET_CALENDAR, SEGMENT_FACTORS
from pricing_assets.listings.raw.tables import (
    LISTING_FILES,
    NEIGHBOURHOOD_SHAPES,
    RAW_LISTINGS,
    RAW_REVIEWS,
    REJECTED_LISTINGS,
)
from pricing_assets.listings.revenue.tables import REVENUE_ESTIMATES
from pricing_assets.pipeline.step import Check, Run, step

PRICES_COMPARABLE = Check(
    name="prices_comparable",
    table=NEIGHBOURHOOD_PRICES,
    description="Changes in what price means between the two newest priced snapshots",
    sql="""
        SELECT
            count(DISTINCT snapshot_date),
            'Only one of them has prices that are quotes for a stay, so no change is stated.'
        FROM neighbourhood_prices
        WHERE price_basis_changed
            AND snapshot_date = (SELECT max(snapshot_date) FROM neighbourhood_prices)
    """,
)


@step(
    reads=[
        *(RAW_LISTINGS, REJECTED_LISTINGS, LISTING_FILES, NEIGHBOURHOOD_SHAPES, RAW_REVIEWS),
        *(MARKET_CALENDAR, SEGMENT_FACTORS, REVENUE_ESTIMATES),
    ],
    writes=[NEIGHBOURHOOD_PRICES, NEIGHBOURHOOD_MARKETS, NEIGHBOURHOOD_BEDROOMS],
    checks=[PRICES_COMPARABLE],
)
def summarise_neighbourhoods(run: Run, settings: NeighbourhoodSettings) -> None:
    """Prices, supply and demand in every snapshot, and how they changed since the one before."""
    from pricing_assets.listings.neighbourhoods import summary

    summary.summarise(run, settings)


STEPS = (summarise_neighbourhoods,)
