"""The step from estimates to price_recommendations."""

from pricing_assets.listings.advice.tables import PRICE_RECOMMENDATIONS
from pricing_assets.listings.bins.tables import BIN_PREDICTIONS, BIN_RANGES
from pricing_assets.listings.comparables.tables import COMPARABLE_LISTINGS
from pricing_assets.listings.outliers.tables import LISTING_OUTLIERS
from pricing_assets.listings.raw.tables import MODELLED_LISTINGS, NEIGHBOURHOOD_SHAPES
from pricing_assets.listings.recommender.tables import PRICE_ESTIMATES
from pricing_assets.listings.revenue.tables import LISTING_REVENUE
from pricing_assets.listings.settings import CurrencySettings
from pricing_assets.pipeline.step import Check, Run, step

EVERY_LISTING_RECOMMENDED = Check(
    name="every_listing_recommended",
    table=PRICE_RECOMMENDATIONS,
    description="Listings with a usable location but no recommendation",
    sql="""
        SELECT count(*), 'The note on price_model says why.'
        FROM modelled_listings ANTI JOIN price_recommendations USING (listing_id)
        HAVING count(*) > 0
    """,
)


@step(
    reads=[
        MODELLED_LISTINGS,
        NEIGHBOURHOOD_SHAPES,
        LISTING_OUTLIERS,
        PRICE_ESTIMATES,
        COMPARABLE_LISTINGS,
        LISTING_REVENUE,
        BIN_RANGES,
        BIN_PREDICTIONS,
    ],
    writes=[PRICE_RECOMMENDATIONS],
    checks=[EVERY_LISTING_RECOMMENDED],
)
def recommend_prices(run: Run, settings: CurrencySettings) -> None:
    """Judge each listing's asking price by its estimate, its comparables and its demand."""
    from pricing_assets.listings.advice.building import write_recommendations

    write_recommendations(run, settings.currency)


STEPS = (recommend_prices,)
