"""The step from cleaned_listings to comparable_listings."""

from pricing_assets.listings.comparables.settings import EVERY_LISTING, ComparableSettings
from pricing_assets.listings.comparables.tables import (
    COMPARABLE_LISTINGS,
    COMPARABLE_POOL,
    COMPARABLE_RULES,
)
from pricing_assets.listings.outliers.tables import CLEANED_LISTINGS, LISTING_OUTLIERS
from pricing_assets.listings.raw.tables import MODELLED_LISTINGS
from pricing_assets.pipeline.step import Check, Run, step

# A warning only: listings come and go between snapshots, and that must not stop a refresh.
CHOSEN_COMPARABLES_EXIST = Check(
    name="chosen_comparables_exist",
    table=COMPARABLE_LISTINGS,
    description="Ids in comparables_pinned or comparables_excluded that have no effect",
    sql=f"""
        WITH named AS (
            SELECT unnest(flatten([
                map_keys(comparables_pinned),
                list_filter(map_keys(comparables_excluded), lambda id: id != '{EVERY_LISTING}'),
                flatten(map_values(comparables_excluded))
            ])) AS listing_id
            FROM comparable_rules
        ),
        pinned AS (
            SELECT unnest(flatten(map_values(comparables_pinned))) AS listing_id
            FROM comparable_rules
        ),
        unused AS (
            FROM named ANTI JOIN modelled_listings USING (listing_id)
            UNION
            FROM pinned ANTI JOIN comparable_pool USING (listing_id)
        )
        SELECT
            count(*),
            'They are not in the newest snapshot, or have no real price: '
                || string_agg(listing_id, ', ' ORDER BY listing_id)
        FROM unused
    """,
)


@step(
    reads=[MODELLED_LISTINGS, CLEANED_LISTINGS, LISTING_OUTLIERS],
    writes=[COMPARABLE_LISTINGS, COMPARABLE_POOL, COMPARABLE_RULES],
    checks=[CHOSEN_COMPARABLES_EXIST],
    lineage={COMPARABLE_LISTINGS: [MODELLED_LISTINGS, COMPARABLE_POOL, COMPARABLE_RULES]},
)
def match_comparables(run: Run, settings: ComparableSettings) -> None:
    """Find the other hosts' listings that are most like each listing."""
    from pricing_assets.listings.comparables.matching import match_listings

    match_listings(run, settings)


STEPS = (match_comparables,)
