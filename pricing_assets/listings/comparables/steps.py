"""The step from cleaned_listings to comparable_listings."""

from pricing_assets.listings.comparables.settings import ComparableSettings
from pricing_assets.listings.comparables.tables import (
    COMPARABLE_LISTINGS,
    COMPARABLE_POOL,
    COMPARABLE_RULES,
)
from pricing_assets.listings.outliers.tables import CLEANED_LISTINGS
from pricing_assets.listings.raw.tables import MODELLED_LISTINGS
from pricing_assets.pipeline.step import Run, step


@step(
    reads=[MODELLED_LISTINGS, CLEANED_LISTINGS],
    writes=[COMPARABLE_LISTINGS, COMPARABLE_POOL, COMPARABLE_RULES],
)
def match_comparables(run: Run, settings: ComparableSettings) -> None:
    """Find the cleaned listings most like each listing."""
    from pricing_assets.listings.comparables.matching import match_listings

    match_listings(run, settings)


STEPS = (match_comparables,)
