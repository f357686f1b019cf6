"""Comparable listings, and what a quote needs to find them for a new place."""

from pricing_assets.listings.comparables.settings import ComparableSettings
from pricing_assets.warehouse.schema import Column, Table

COMPARABLE_LISTINGS = Table(
    name="comparable_listings",
    title="Comparable listings",
    description=(
        "Other hosts' active, bookable listings that are most like each listing in place, kind, "
        "size and length of let. Prices play no part in the choice."
    ),
    grain="listing and comparable",
    key=("listing_id", "rank"),
    preview="ORDER BY listing_id, rank",
    columns=(
        Column("listing_id", "VARCHAR", "The listing, priced or not.", required=True),
        Column("rank", "INTEGER", "1 for the best comparable.", 1, required=True),
        Column("comparable_id", "VARCHAR", "The comparable's listing_id.", required=True),
        Column("distance_m", "DOUBLE", "Metres between the two.", 0, required=True),
        Column("price", "DOUBLE", "The comparable's asking price per night.", 0, required=True),
        Column("is_pinned", "BOOLEAN", "Whether comparables_pinned chose it.", required=True),
    ),
)

COMPARABLE_POOL = Table(
    name="comparable_pool",
    description="The listings that can be comparables, and what they are compared on.",
    grain="cleaned or pinned listing",
    key=("listing_id",),
    internal=True,
    version=2,
    columns=(
        Column("listing_id", "VARCHAR", "The listing's id.", required=True),
        Column("host", "UBIGINT", "A number that one host's listings share.", required=True),
        Column("latitude", "DOUBLE", "Degrees north (WGS 84).", required=True),
        Column("longitude", "DOUBLE", "Degrees east (WGS 84).", required=True),
        Column("room_type", "VARCHAR", "The room type.", required=True),
        Column("property_kind", "VARCHAR", "flat, house, hotel, boat or camping, where known."),
        Column("bedrooms", "DOUBLE", "Bedrooms, from the file's column or else the title."),
        Column("bathrooms", "DOUBLE", "Bathrooms, from the file's columns or else the title."),
        Column("accommodates", "DOUBLE", "Most guests, from the file's column or else the title."),
        Column("minimum_nights", "DOUBLE", "The shortest stay that guests meet, in nights."),
        Column("is_monthly", "BOOLEAN", "Whether that makes it a monthly let.", required=True),
        Column("is_active", "BOOLEAN", "Whether it had a review in the last year.", required=True),
        Column("is_bookable", "BOOLEAN", "Whether it has a free night.", required=True),
        Column("is_cleaned", "BOOLEAN", "If not, it serves only where pinned.", required=True),
        Column("price", "DOUBLE", "Asking price per night; never compared.", 0, required=True),
    ),
)

COMPARABLE_RULES = Table(
    name="comparable_rules",
    description="The settings that comparable_listings was built with. Quotes use the same.",
    grain="city",
    key=(),
    internal=True,
    version=2,
    columns=tuple(
        Column(
            name,
            {int: "INTEGER", float: "DOUBLE"}.get(field.annotation, "MAP(VARCHAR, VARCHAR[])"),  # type: ignore[arg-type]
            str(field.description),
        )
        for name, field in ComparableSettings.model_fields.items()
    ),
)
