"""Keeping what was advised, beside what followed."""

from pricing_assets.listings.advice.tables import ADVICE_HISTORY
from pricing_assets.listings.revenue import occupancy
from pricing_assets.listings.revenue.settings import OccupancySettings
from pricing_assets.pipeline.step import Run
from pricing_assets.warehouse.reader import sql_beside


def write_history(run: Run, settings: OccupancySettings) -> None:
    listings = run.tables.frame(
        f"SELECT listing_id, {', '.join(occupancy.COLUMNS)} FROM current_listings"
    )
    run.tables.write(
        ADVICE_HISTORY,
        sql_beside(__file__, "advice_history"),
        today=listings["snapshot_date"].max().date(),
        forgetting=bool(run.forgotten),
        reviewed=listings.assign(nights_per_review=occupancy.nights_per_review(listings, settings)),
    )
