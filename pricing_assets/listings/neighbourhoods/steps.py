"""The step from raw_listings to neighbourhood_prices."""

from pricing_assets.listings.neighbourhoods.settings import NeighbourhoodSettings
from pricing_assets.listings.neighbourhoods.tables import NEIGHBOURHOOD_PRICES
from pricing_assets.listings.raw.tables import RAW_LISTINGS, REJECTED_LISTINGS
from pricing_assets.pipeline.step import Run, step


@step(reads=[RAW_LISTINGS, REJECTED_LISTINGS], writes=[NEIGHBOURHOOD_PRICES])
def summarise_neighbourhoods(run: Run, settings: NeighbourhoodSettings) -> None:
    """Price percentiles in every snapshot, and how the same listings' prices have changed."""
    from pricing_assets.listings.neighbourhoods import summary

    summary.summarise(run, settings)


STEPS = (summarise_neighbourhoods,)
