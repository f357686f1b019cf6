"""The table of advice, and the words that it uses."""

from pricing_assets.listings.lets import LET_TYPE
from pricing_assets.listings.recommender.tables import ESTIMATE, LISTING_ID, REASONS
from pricing_assets.warehouse.schema import Column, Table

# The values of price_recommendations.verdict.
RAISE, CONSIDER_RAISING = "raise", "consider raising"
LOWER, CONSIDER_LOWERING = "lower", "consider lowering"
HOLD, KEEP_PREMIUM, CHECK_LISTING = "hold", "keep premium", "check listing"
NOT_BOOKABLE, PLACEHOLDER, NO_PRICE = "not bookable", "placeholder", "no price"
CHANGES = (RAISE, CONSIDER_RAISING, CONSIDER_LOWERING, LOWER)
"""The verdicts that move a price, and so put money at stake."""
VERDICTS = (
    *(RAISE, CONSIDER_RAISING, HOLD, KEEP_PREMIUM, CONSIDER_LOWERING, LOWER),
    *(CHECK_LISTING, NOT_BOOKABLE, PLACEHOLDER, NO_PRICE),
)

# The values of price_recommendations.demand.
STRONG, USUAL, WEAK = "strong", "usual", "weak"
DORMANT, BLOCKED, UNKNOWN = "dormant", "blocked", "unknown"

LEAST_GAP_PCT = 10
"""A price that is nearer than this to the recommended one is in line."""

PACE_NIGHTS = 60
"""How far ahead a calendar is read as a sign of demand."""

PRICE_RECOMMENDATIONS = Table(
    name="price_recommendations",
    title="Price advice",
    description=(
        "What each listing could ask, what it should do about the price that it does ask, and why. "
        "Neither its own price nor its host's other prices shape the recommended price."
    ),
    grain="listing with a usable location, priced or not",
    key=("listing_id",),
    preview=f"ORDER BY verdict IN ('{RAISE}', '{LOWER}') DESC, money_at_stake DESC, listing_id",
    version=2,
    columns=(
        LISTING_ID,
        Column("host_id", "VARCHAR", "The host."),
        Column("neighbourhood", "VARCHAR", "The neighbourhood."),
        Column("room_type", "VARCHAR", "The room type.", required=True),
        Column("price", "DOUBLE", "The asking price per night; null if it has none.", 0),
        *ESTIMATE,
        Column(
            "price_bin",
            "INTEGER",
            "The bin that holds the recommended price; null outside the bins' area or edges.",
            0,
        ),
        Column(
            "position",
            "VARCHAR",
            "The asking price is under, over, or within the range (fair); null without a real one.",
        ),
        Column("gap_pct", "DOUBLE", "How far a real asking price is above the recommended.", -100),
        REASONS,
        Column("verdict", "VARCHAR", f"What to do: {', '.join(VERDICTS)}.", required=True),
        Column(
            "money_at_stake",
            "DOUBLE",
            "The gap to the recommended price times expected_nights, or times the open nights if "
            "a cut is only for those. Zero where the verdict moves no price; null without a real "
            "price or an estimate of nights.",
            0,
        ),
        Column("explanation", "VARCHAR", "Why the verdict, for the owner.", required=True),
        Column(
            "price_percentile",
            "DOUBLE",
            "The share of hosts, 0 to 100, who would ask less for such a place.",
            0,
            100,
        ),
        Column("comparables_median_price", "DOUBLE", "What its comparables ask.", 0),
        Column(
            "demand",
            "VARCHAR",
            f"{STRONG}, {USUAL} or {WEAK} against its comparables; {DORMANT} with no review for a "
            f"year; {BLOCKED} where nights are closed but not sold; else {UNKNOWN}.",
            required=True,
        ),
        Column("expected_nights", "DOUBLE", "Mean nights booked in the next 365 days.", 0, 365),
        Column("comparables_nights", "DOUBLE", "Its comparables' median of those.", 0, 365),
        Column(
            "unavailable_pct",
            "DOUBLE",
            f"Nights among the next {PACE_NIGHTS} that are booked or blocked.",
            0,
            100,
        ),
        Column(
            "comparables_unavailable_pct",
            "DOUBLE",
            "That median among its comparables with a recent review.",
            0,
            100,
        ),
        Column("name", "VARCHAR", "The listing's title."),
        Column("latitude", "DOUBLE", "Degrees north (WGS 84).", required=True),
        Column("longitude", "DOUBLE", "Degrees east (WGS 84).", required=True),
        Column("bedrooms", "DOUBLE", "Bedrooms, from the file's column or else the title."),
        Column("bathrooms", "DOUBLE", "Bathrooms, from the file's columns or else the title."),
        Column("accommodates", "DOUBLE", "Most guests, from the file's column or else the title."),
        Column("minimum_nights", "DOUBLE", "The shortest stay that guests meet, in nights."),
        LET_TYPE,
    ),
)
