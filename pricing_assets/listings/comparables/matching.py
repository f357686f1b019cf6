"""Building comparable_listings."""

import pandas as pd

from pricing_assets.listings.comparables.likeness import TRAITS
from pricing_assets.listings.comparables.search import find_comparables
from pricing_assets.listings.comparables.settings import ComparableSettings
from pricing_assets.listings.comparables.tables import (
    COMPARABLE_LISTINGS,
    COMPARABLE_POOL,
    COMPARABLE_RULES,
)
from pricing_assets.listings.hosts import host_numbers
from pricing_assets.listings.located import COLUMNS
from pricing_assets.listings.raw.tables import MODELLED_LISTINGS
from pricing_assets.listings.sizes import with_sizes
from pricing_assets.pipeline.step import Run


def match_listings(run: Run, settings: ComparableSettings) -> None:
    columns = (*COLUMNS, *TRAITS, "name", "bathrooms")
    listings = with_sizes(run.tables.read(MODELLED_LISTINGS, columns))
    cleaned = run.tables.frame("SELECT listing_id FROM cleaned_listings")["listing_id"]
    pool = listings[pd.Index(cleaned).get_indexer(pd.Index(listings["listing_id"])) >= 0]
    hosts = host_numbers(pool)
    pool = pool.assign(host=hosts)[COMPARABLE_POOL.names]
    run.tables.write(COMPARABLE_POOL, pool)
    run.tables.write(COMPARABLE_RULES, pd.DataFrame([dict(settings)]))

    comparables = find_comparables(listings, pool, settings)
    run.tables.write(COMPARABLE_LISTINGS, comparables.reset_index(drop=True))
    if comparables.empty:
        run.report(COMPARABLE_LISTINGS, note="The city has no second listing to compare with.")
    else:
        run.report(COMPARABLE_LISTINGS, {"median_distance_m": comparables["distance_m"].median()})
