"""The steps of occupancy and revenue."""

from pricing_assets.listings.outliers.tables import LISTING_OUTLIERS, PLACEHOLDER_IDS_SQL
from pricing_assets.listings.raw.tables import MODELLED_LISTINGS
from pricing_assets.listings.recommender.tables import PRICE_ESTIMATES
from pricing_assets.listings.revenue.tables import LISTING_REVENUE, REVENUE_MODEL
from pricing_assets.pipeline.settings import Settings
from pricing_assets.pipeline.step import Run, step


@step(
    reads=[MODELLED_LISTINGS, LISTING_OUTLIERS, PRICE_ESTIMATES],
    writes=[LISTING_REVENUE, REVENUE_MODEL],
)
def estimate_revenue(run: Run, settings: Settings) -> None:
    """Estimate each listing's nights and revenue, last year and next."""
    run.tables.write(
        LISTING_REVENUE,
        f"""
        SELECT listing_id,
            coalesce(if(placeholders.listing_id IS NULL, price, NULL), recommended_price)
                AS nightly_rate,
            least(255, 2 * coalesce(number_of_reviews_ltm, 12 * reviews_per_month, 0)
                * greatest(3, minimum_nights)) AS nights_l365d,
            nights_l365d * nightly_rate AS revenue_l365d, nights_l365d AS expected_nights,
            revenue_l365d AS typical_revenue, revenue_l365d AS revenue_low,
            revenue_l365d AS revenue_high
        FROM modelled_listings JOIN price_estimates USING (listing_id)
        LEFT JOIN ({PLACEHOLDER_IDS_SQL}) AS placeholders USING (listing_id)
        """,
    )


STEPS = (estimate_revenue,)
