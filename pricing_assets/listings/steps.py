"""Every listings step."""

from pricing_assets.listings.advice import steps as advice
from pricing_assets.listings.bins import steps as bins
from pricing_assets.listings.bookings import steps as bookings
from pricing_assets.listings.comparables import steps as comparables
from pricing_assets.listings.neighbourhoods import steps as neighbourhoods
from pricing_assets.listings.nights import steps as nights
from pricing_assets.listings.outliers import steps as outliers
from pricing_assets.listings.price_map import steps as price_map
from pricing_assets.listings.raw import steps as raw
from pricing_assets.listings.recommender import steps as recommender
from pricing_assets.listings.revenue import steps as revenue

STEPS = (
    *raw.STEPS,
    *outliers.STEPS,
    *price_map.STEPS,
    *recommender.STEPS,
    *bins.STEPS,
    *comparables.STEPS,
    nights.fit_calendar,
    revenue.estimate_revenue,
    *bookings.STEPS,
    revenue.settle_revenue,
    *advice.STEPS,
    nights.price_nights,
    *neighbourhoods.STEPS,
)
