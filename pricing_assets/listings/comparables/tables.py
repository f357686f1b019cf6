"""Comparable listings, and what a quote needs to find them for a new place."""

from pricing_assets.listings.comparables.settings import ComparableSettings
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

COMPARABLE_POOL = Table(
    name="comparable_pool",
    description="What the cleaned listings are compared on.",
    grain="cleaned listing",
    key=("listing_id",),
    columns=(
        Column("listing_id", "VARCHAR", "The listing's id.", required=True),
        Column("host", "INTEGER", "A number that one host's listings share.", 0, required=True),
        Column("latitude", "DOUBLE", "Degrees north (WGS 84).", required=True),
        Column("longitude", "DOUBLE", "Degrees east (WGS 84).", required=True),
        Column("room_type", "VARCHAR", "The room type.", required=True),
        Column("bedrooms", "DOUBLE", "Bedrooms, from the file's column or else the title."),
        Column("accommodates", "DOUBLE", "Most guests, from the file's column or else the title."),
        Column("minimum_nights", "DOUBLE", "Shortest stay, in nights."),
        Column("price", "DOUBLE", "Asking price per night; never compared.", 0, required=True),
    ),
)

COMPARABLE_RULES = Table(
    name="comparable_rules",
    description="The settings that comparable_listings was built with. Quotes use the same.",
    grain="city",
    key=(),
    columns=tuple(
        Column(name, "INTEGER" if field.annotation is int else "DOUBLE", str(field.description))
        for name, field in ComparableSettings.model_fields.items()
    ),
)
