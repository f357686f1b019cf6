"""The table of advice, and the words that it uses."""

from pricing_assets.listings.attributes.lets import LET_TYPE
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

MOST_STEP = 0.3
"""The most that advice moves a price at once, as a share of it."""

PACE_NIGHTS = 60
"""How far ahead a calendar is read as a sign of demand."""

HOST_PRICES = {f"host_{name}": name for name in ("base_price", "min_price", "max_price")}
"""The columns that repeat a listing's settings."""

_PRICE = Column("price", "DOUBLE", "The asking price per night; null if it has none.", 0)
_VERDICT = Column("verdict", "VARCHAR", f"What to do: {', '.join(VERDICTS)}.", required=True)
_ADVISED_PRICE = Column(
    "advised_price",
    "DOUBLE",
    "The price to set: its own, moved part of the way to the market's if the verdict says so. "
    "It is the market's without a real price. The host's settings win.",
    0,
    required=True,
)

PRICE_RECOMMENDATIONS = Table(
    name="price_recommendations",
    title="Price advice",
    description=(
        "The price that each listing should set, and why. recommended_price is the market price, "
        "which neither its own price nor its host's other prices shape."
    ),
    grain="listing of the newest snapshot, priced or not",
    key=("listing_id",),
    preview=f"ORDER BY verdict IN ('{RAISE}', '{LOWER}') DESC, money_at_stake DESC, listing_id",
    version=3,
    columns=(
        LISTING_ID,
        Column("host_id", "VARCHAR", "The host."),
        Column("neighbourhood", "VARCHAR", "The neighbourhood."),
        Column("room_type", "VARCHAR", "The room type.", required=True),
        _PRICE,
        *ESTIMATE,
        Column(
            "price_bin",
            "INTEGER",
            "The bin that holds the market price; null outside the bins' area or edges.",
            0,
        ),
        Column(
            "position",
            "VARCHAR",
            "The asking price is under, over, or within the range (fair); null without a real one.",
        ),
        Column("gap_pct", "DOUBLE", "How far a real asking price is above the market's.", -100),
        REASONS,
        _VERDICT,
        Column(
            "money_at_stake",
            "DOUBLE",
            "The step from price to advised_price, times the expected_nights of the next 365 days. "
            "Null without a real price, or without an estimate of nights for a step.",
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
        _ADVISED_PRICE,
        *(
            Column(column, "DOUBLE", f"The listing's {setting} in pricing.toml, if any.", 0)
            for column, setting in HOST_PRICES.items()
        ),
    ),
)

ADVICE_HISTORY = Table(
    name="advice_history",
    title="Past advice and what followed",
    description=(
        "The advice that last stood for each snapshot, and what later snapshots show. It does not "
        "show that the advice was the cause."
    ),
    grain="day of advice and listing",
    key=("advised_on", "listing_id"),
    preview="ORDER BY next_price IS NULL, advised_on DESC, advised_price = price, listing_id",
    columns=(
        Column(
            "advised_on",
            "DATE",
            "The day of the data that it rests on.",
            required=True,
        ),
        LISTING_ID,
        _PRICE,
        ESTIMATE[0],
        _ADVISED_PRICE,
        _VERDICT,
        Column("next_priced_on", "DATE", "The first later snapshot in which it has a price."),
        Column("next_price", "DOUBLE", "What it asked then.", 0),
        Column(
            "nights_since",
            "DOUBLE",
            "Nights booked from then to the newest snapshot, by reservations or else reviews. Null "
            "for the newest advice, and for a listing that has left.",
            0,
        ),
        Column("comparables_nights_since", "DOUBLE", "Its comparables' median of those.", 0),
    ),
)
