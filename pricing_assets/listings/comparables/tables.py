"""The table of comparable listings."""

from pricing_assets.warehouse.schema import Column, Table

COMPARABLE_LISTINGS = Table(
    name="comparable_listings",
    description=(
        "The cleaned listings most like each listing in place, room type, size and length of let. "
        "Prices play no part in the choice."
    ),
    grain="listing and comparable",
    key=("listing_id", "rank"),
    columns=(
        Column("listing_id", "VARCHAR", "The listing, priced or not.", required=True),
        Column("rank", "INTEGER", "1 for the best comparable.", 1, required=True),
        Column("comparable_id", "VARCHAR", "The comparable's listing_id.", required=True),
        Column("distance_m", "DOUBLE", "Metres between the two.", 0, required=True),
        Column("price", "DOUBLE", "The comparable's asking price per night.", 0, required=True),
    ),
)
