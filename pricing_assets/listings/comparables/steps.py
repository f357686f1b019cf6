"""The step from cleaned_listings to comparable_listings."""

from pricing_assets.listings.comparables.settings import EVERY_LISTING, ComparableSettings
from pricing_assets.listings.comparables.tables import (
    COMPARABLE_LISTINGS,
    COMPARABLE_POOL,
    COMPARABLE_RULES,
)
from pricing_assets.listings.outliers.tables import CLEANED_LISTINGS, LISTING_OUTLIERS
from pricing_assets.listings.raw.tables import CURRENT_LISTINGS
from pricing_assets.pipeline.step import Check, Run, step
from pricing_assets.warehouse.reader import sql_beside

# A warning only: listings come and go between snapshots, and that must not stop a refresh.
CHOSEN_COMPARABLES_EXIST = Check(
    name="chosen_comparables_exist",
    table=COMPARABLE_LISTINGS,
    description="Ids in comparables_pinned or comparables_excluded that have no effect",
    sql=sql_beside(__file__, "unused_choices").format(every_listing=EVERY_LISTING),
)


@step(
    reads=[CURRENT_LISTINGS, CLEANED_LISTINGS, LISTING_OUTLIERS],
    writes=[COMPARABLE_LISTINGS, COMPARABLE_POOL, COMPARABLE_RULES],
    checks=[CHOSEN_COMPARABLES_EXIST],
)
def match_comparables(run: Run, settings: ComparableSettings) -> None:
    """Find the other hosts' listings that are most like each listing."""
    from pricing_assets.listings.comparables.matching import match_listings

    match_listings(run, settings)


STEPS = (match_comparables,)
