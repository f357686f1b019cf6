"""The outlier rules' limits and flags, and the listings that pass them."""

from dataclasses import replace

from pricing_assets.listings.raw.tables import MODELLED_LISTINGS
from pricing_assets.warehouse.schema import Column, Table

# The values of listing_outliers.reason.
SPARSE_AREA, ISOLATED, FAR_AWAY = "sparse_area", "isolated", "far_away"
CHEAP, EXPENSIVE, PLACEHOLDER = "cheap", "expensive", "placeholder"
DEAR_AREA = "dear_area"
PLACEHOLDER_IDS_SQL = f"SELECT listing_id FROM listing_outliers WHERE reason = '{PLACEHOLDER}'"
"""The listings whose price nobody pays. Treat them as listings without a price."""

_RULE = Column("rule", "VARCHAR", "distance or price.", required=True)

OUTLIER_TUNING = Table(
    name="outlier_tuning",
    description=(
        "How well a quick price model does on held-out hosts after the distance rule has been "
        "applied with each number of neighbours. Scores are null if no host can be held out."
    ),
    grain="neighbour count tried",
    key=("neighbours",),
    preview="ORDER BY is_selected DESC, neighbours",
    columns=(
        Column("neighbours", "INTEGER", "Neighbours that a listing's distance is taken over.", 1),
        Column("upper_limit", "DOUBLE", "The distance limit with this count, in metres.", 0),
        Column("n_flagged", "INTEGER", "Listings at or beyond the limit.", 0, required=True),
        Column("n_removed", "INTEGER", "Those that are also isolated locally.", 0, required=True),
        Column("held_out_score", "DOUBLE", "Mean absolute log error; lower is better.", 0),
        Column("baseline_score", "DOUBLE", "That of each room type's typical price.", 0),
        Column(
            "standard_error", "DOUBLE", "Of the score's difference from the default count's.", 0
        ),
        Column("is_selected", "BOOLEAN", "Whether this count was used.", required=True),
    ),
)

OUTLIER_LIMITS = Table(
    name="outlier_limits",
    description=(
        "Each rule's median, one-sided median absolute deviations (MADs) and limits: metres for "
        "distance, the file's currency for price."
    ),
    grain="rule and segment",
    key=("rule", "segment"),
    columns=(
        _RULE,
        Column("segment", "VARCHAR", "The room type, or all for distance.", required=True),
        Column("neighbours", "INTEGER", "The neighbour count of the distance rule.", 1),
        Column("n_listings", "INTEGER", "Priced listings in the segment.", 1, required=True),
        Column("median", "DOUBLE", "The segment's median, placeholders aside.", 0, required=True),
        Column("mad_low", "DOUBLE", "The MAD below the median.", 0, required=True),
        Column("mad_high", "DOUBLE", "The MAD above the median.", 0, required=True),
        Column(
            "is_mad_assumed",
            "BOOLEAN",
            "Whether a fixed share of the median stands in for a MAD, as the room type is small "
            "or most of its prices tie.",
            required=True,
        ),
        Column("lower_limit", "DOUBLE", "Prices at or below it are flagged; often negative."),
        Column("upper_limit", "DOUBLE", "Values at or above it are flagged.", 0, required=True),
        Column("n_flagged", "INTEGER", "Listings beyond a limit, or placeholders.", 0),
        Column("n_removed", "INTEGER", "Flagged listings that this rule removes.", 0),
    ),
)

LISTING_OUTLIERS = Table(
    name="listing_outliers",
    title="Removed and flagged listings",
    description="Priced listings that a rule flagged. Removed ones still get a recommendation.",
    grain="flagged listing and rule",
    key=("listing_id", "rule"),
    # The reasons take turns, so that one kind cannot fill the preview.
    preview="""
        ORDER BY
            (row_number() OVER (PARTITION BY reason ORDER BY value DESC, listing_id) - 1) // 2,
            is_removed DESC,
            reason,
            value DESC,
            listing_id
    """,
    columns=(
        Column("listing_id", "VARCHAR", "The listing's id.", required=True),
        Column("name", "VARCHAR", "Its title."),
        Column("room_type", "VARCHAR", "Its room type."),
        Column("price", "DOUBLE", "Its asking price per night.", 0),
        _RULE,
        Column(
            "value", "DOUBLE", "Median metres to its neighbours, or its price.", 0, required=True
        ),
        Column("is_removed", "BOOLEAN", "Whether cleaned_listings leaves it out.", required=True),
        Column(
            "reason",
            "VARCHAR",
            f"For distance: {SPARSE_AREA} (kept), {ISOLATED} or {FAR_AWAY} (not in this region). "
            f"For price: {DEAR_AREA} (kept), {CHEAP}, {EXPENSIVE} or {PLACEHOLDER} (not a price "
            "that anyone pays).",
            required=True,
        ),
    ),
)

CLEANED_LISTINGS = Table(
    name="cleaned_listings",
    description="The priced listings of the modelled snapshot that neither outlier rule removes.",
    grain="kept listing",
    key=("listing_id",),
    columns=tuple(
        replace(column, low=0, required=True) if column.name == "price" else column
        for column in MODELLED_LISTINGS.columns
    ),
)
