"""Building comparable_listings."""

import pyarrow as pa

from pricing_assets.listings.attributes import similar
from pricing_assets.listings.attributes.activity import IS_ACTIVE_SQL, IS_BOOKABLE_SQL
from pricing_assets.listings.comparables.search import find_comparables
from pricing_assets.listings.comparables.settings import ComparableSettings
from pricing_assets.listings.comparables.tables import (
    COMPARABLE_LISTINGS,
    COMPARABLE_POOL,
    COMPARABLE_RULES,
)
from pricing_assets.listings.outliers.tables import PLACEHOLDER_IDS_SQL
from pricing_assets.pipeline.step import Run

_LISTINGS = f"""
    SELECT
        {", ".join(similar.COLUMNS)},
        if(listing_id IN ({PLACEHOLDER_IDS_SQL}), NULL, price) AS price,
        -- Files of late 2021 have a last_review that belies their count of recent reviews.
        {IS_ACTIVE_SQL} AND coalesce(last_review > snapshot_date - 365, true) AS is_active,
        {IS_BOOKABLE_SQL} AS is_bookable,
        price IS NOT NULL AND listing_id IN (SELECT listing_id FROM cleaned_listings) AS is_cleaned
    FROM current_listings
    ORDER BY listing_id
"""
_IDS_BY_LISTING = pa.map_(pa.string(), pa.list_(pa.string()))


def match_listings(run: Run, settings: ComparableSettings) -> None:
    listings = run.tables.frame(_LISTINGS)
    traits = similar.traits_of(listings)
    pinned = [id_ for ids in settings.comparables_pinned.values() for id_ in ids]
    in_pool = listings["is_cleaned"] | (
        listings["listing_id"].isin(pinned) & listings["price"].notna()
    )
    pool = listings.assign(**traits, host=traits["host_key"]).loc[in_pool, COMPARABLE_POOL.names]
    run.tables.write(COMPARABLE_POOL, pool)
    rules = {
        name: pa.array([value], _IDS_BY_LISTING if isinstance(value, dict) else None)
        for name, value in settings
    }
    run.tables.write(COMPARABLE_RULES, pa.table(rules))

    comparables = find_comparables(traits, pool, settings)
    run.tables.write(COMPARABLE_LISTINGS, comparables.reset_index(drop=True))
    if comparables.empty:
        run.report(COMPARABLE_LISTINGS, note="The city has no second listing to compare with.")
    else:
        run.report(COMPARABLE_LISTINGS, {"median_distance_m": comparables["distance_m"].median()})
