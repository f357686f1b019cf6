"""Every listings step."""

from pricing_assets.listings.bins import steps as bins
from pricing_assets.listings.comparables import steps as comparables
from pricing_assets.listings.neighbourhoods import steps as neighbourhoods
from pricing_assets.listings.outliers import steps as outliers
from pricing_assets.listings.price_map import steps as price_map
from pricing_assets.listings.raw import steps as raw
from pricing_assets.listings.recommender import steps as recommender

STEPS = (
    *raw.STEPS,
    *outliers.STEPS,
    *price_map.STEPS,
    *recommender.STEPS,
    *bins.STEPS,
    *comparables.STEPS,
    *neighbourhoods.STEPS,
)
