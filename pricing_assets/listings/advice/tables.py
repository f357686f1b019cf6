"""The table of advice."""

from pricing_assets.listings.recommender.tables import ESTIMATE, LISTING_ID, REASONS
from pricing_assets.warehouse.schema import Column, Table

PRICE_RECOMMENDATIONS = Table(
    name="price_recommendations",
    description=(
        "What each listing could ask, beside what it does ask. Neither its own price nor its "
        "host's other prices shape the recommended price."
    ),
    grain="listing with a usable location, priced or not",
    key=("listing_id",),
    columns=(
        LISTING_ID,
        Column("host_id", "VARCHAR", "The host."),
        Column("neighbourhood", "VARCHAR", "The neighbourhood."),
        Column("room_type", "VARCHAR", "The room type.", required=True),
        Column("price", "DOUBLE", "The asking price per night; null if it has none.", 0),
        *ESTIMATE,
        Column("price_bin", "INTEGER", "The forest's price bin; null where none applies.", 0),
        Column(
            "position",
            "VARCHAR",
            "The asking price is under, over, or within the range (fair); null without a price.",
        ),
        Column("gap_pct", "DOUBLE", "How far the asking price is above the recommended.", -100),
        REASONS,
    ),
)
