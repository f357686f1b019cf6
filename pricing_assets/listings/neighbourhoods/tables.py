"""The table of neighbourhood prices."""

from pricing_assets.listings.raw.tables import SNAPSHOT_DATE
from pricing_assets.warehouse.schema import Column, Table

NEIGHBOURHOOD_PRICES = Table(
    name="neighbourhood_prices",
    description="Asking prices per night in every priced snapshot, without placeholder prices.",
    grain="snapshot, neighbourhood and room type",
    key=("snapshot_date", "neighbourhood_group", "neighbourhood", "room_type"),
    columns=(
        SNAPSHOT_DATE,
        Column("neighbourhood_group", "VARCHAR", "The borough or district, if the file names it."),
        Column("neighbourhood", "VARCHAR", "The neighbourhood; null for listings that name none."),
        Column("room_type", "VARCHAR", "The room type."),
        Column("n_listings", "INTEGER", "Listings with a usable price.", 1, required=True),
        Column("p25", "DOUBLE", "A quarter of them ask less than this.", 0, required=True),
        Column("p50", "DOUBLE", "The median price.", 0, required=True),
        Column("p75", "DOUBLE", "A quarter of them ask more than this.", 0, required=True),
        Column("p90", "DOUBLE", "A tenth of them ask more than this.", 0, required=True),
        Column("previous_snapshot_date", "DATE", "The last earlier snapshot that has prices."),
        Column("n_same_listings", "INTEGER", "Listings that were priced in that one too.", 0),
        Column(
            "same_listing_change_pct",
            "DOUBLE",
            "The median change in their own prices since then, in percent; null if there are none.",
            -100,
        ),
    ),
)
