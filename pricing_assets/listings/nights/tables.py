"""The tables of prices by night."""

from pricing_assets.listings.raw.tables import LISTING_ID, RAW_CALENDAR
from pricing_assets.warehouse.reader import sql_beside
from pricing_assets.warehouse.schema import Column, Table

FACTORS = ("season_factor", "weekday_factor", "event_factor", "lead_time_factor")
TRAITS = {
    "room_type": "The room type.",
    "stay": "The shortest stay, in bands.",
    "size": "The most guests, in bands.",
    "portfolio": "The host's listings in the city, in bands.",
    "neighbourhood": "The neighbourhood.",
}

_DATE = Column("date", "DATE", "The night, by the day on which it begins.", required=True)
_IS_EVENT = Column("is_event", "BOOLEAN", "Whether it lies in one of market_events.", required=True)
_MEANINGS = (
    "The time of year, against that of the base price.",
    "The night of the week, against the week's average.",
    "The premium for an event; 1 on other nights.",
    "How far ahead the night is, against the calendar's first four weeks.",
)
_BASE_PRICE = Column(
    "base_price",
    "DOUBLE",
    "The recommended price for an average night in the four weeks after the priced snapshot.",
    0,
    required=True,
)


def _factor(name: str, meaning: str, sql_type: str = "DOUBLE") -> Column:
    return Column(name, sql_type, meaning, 0, required=True)


MARKET_CALENDAR = Table(
    name="market_calendar",
    title="Demand and price factor by night",
    description="How busy and how dear the market is on each night of the newest calendar.",
    grain="night",
    key=("date",),
    preview="ORDER BY date",
    columns=(
        _DATE,
        _factor(
            "demand",
            "How much more often the night is booked than others as far ahead; 1 is typical.",
        ),
        Column(
            "booked_pct",
            "DOUBLE",
            "Listings that look booked so far, among those that look booked or are open.",
            0,
            100,
        ),
        _factor("price_factor", "What multiplies a base price: the product of the next four."),
        *map(_factor, FACTORS, _MEANINGS),
        _IS_EVENT,
        Column(
            "basis",
            "VARCHAR",
            "What the factor rests on: calendar prices; else availability, reviews or both; else "
            "other cities' weekends and lead times.",
            required=True,
        ),
        Column("n_hosts", "INTEGER", "Hosts whose prices or bookings it rests on that night.", 0),
    ),
)

MARKET_EVENTS = Table(
    name="market_events",
    title="Events and holidays",
    description="Dates that stand out from the weeks around them. The files do not name the cause.",
    grain="event",
    key=("first_date",),
    preview="ORDER BY peak_premium_pct DESC",
    columns=(
        Column("first_date", "DATE", "The first night.", required=True),
        Column("last_date", "DATE", "The last night, inclusive.", required=True),
        Column("n_nights", "INTEGER", "Its length.", 1, required=True),
        Column("peak_date", "DATE", "The night with the highest premium.", required=True),
        Column("premium_pct", "DOUBLE", "The mean premium over ordinary nights.", required=True),
        Column("peak_premium_pct", "DOUBLE", "The highest premium.", required=True),
        Column("demand", "DOUBLE", "The mean of market_calendar's demand.", 0, required=True),
    ),
)

SEGMENT_FACTORS = Table(
    name="segment_factors",
    description=(
        "How a kind of place or a part of town departs from market_calendar. A listing's factor "
        "is the market's times those of its segments."
    ),
    grain="segment and night",
    key=("trait", "segment", "date"),
    internal=True,
    columns=(
        Column("trait", "VARCHAR", f"One of {', '.join(TRAITS)}.", required=True),
        Column("segment", "VARCHAR", "The trait's value.", required=True),
        _DATE,
        *(_factor(name, "Multiplies the market's.", "FLOAT") for name in FACTORS),
    ),
)

NIGHTLY_BASES = Table(
    name="nightly_bases",
    description="What nightly_prices needs to know of each listing.",
    grain="listing of the newest calendar",
    key=("listing_id",),
    internal=True,
    columns=(
        LISTING_ID,
        Column("latitude", "DOUBLE", "With the id, it tells a quoted row for this listing."),
        Column("longitude", "DOUBLE", "Likewise."),
        _BASE_PRICE,
        Column("base_low", "DOUBLE", "Lower end of the base price's range.", 0, required=True),
        Column("base_high", "DOUBLE", "Upper end of the base price's range.", 0, required=True),
        *(Column(name, "VARCHAR", meaning) for name, meaning in TRAITS.items()),
        Column("pace_factors", "FLOAT[]", "One for each of the first periods of pace_nights."),
        Column("gap_dates", "DATE[]", "The nights that lie in short gaps."),
    ),
)

NIGHTLY_RULES = Table(
    name="nightly_rules",
    description="What nightly_prices applies to every listing.",
    grain="city with a calendar",
    key=(),
    internal=True,
    columns=(
        Column("snapshot_date", "DATE", "The snapshot of the newest calendar.", required=True),
        Column("first_date", "DATE", "The first night that is priced.", required=True),
        Column("last_date", "DATE", "The last.", required=True),
        Column("pace_nights", "INTEGER", "The length of a period of pace.", 1, required=True),
        _factor("gap_factor", "The factor on the nights of a gap."),
        _factor("floor_factor", "The least that all factors together may come to."),
        _factor("ceiling_factor", "The most."),
        _factor("night_spread", "What a single night adds to a range's reach, in log price."),
    ),
)


def priced_nights_sql(nights: str) -> str:
    """The one formula behind nightly_prices and quotes, applied to a SELECT of nights."""
    return f"WITH nights AS (\n{nights}\n)\nFROM (\n{sql_beside(__file__, 'nightly_prices')}\n)"


NIGHTLY_PRICES = Table(
    name="nightly_prices",
    title="Prices by night",
    description=(
        "What each listing could ask on each night: its base price times the factors shown. "
        "It follows the market, and does not maximise revenue."
    ),
    grain="listing and night of the newest calendar",
    key=("listing_id", "date"),
    preview="WHERE listing_id = (SELECT min(listing_id) FROM nightly_bases) ORDER BY date",
    view=priced_nights_sql(sql_beside(__file__, "calendar_nights")),
    sources=(RAW_CALENDAR, MARKET_CALENDAR, SEGMENT_FACTORS, NIGHTLY_BASES, NIGHTLY_RULES),
    columns=(
        LISTING_ID,
        _DATE,
        Column("recommended_price", "DOUBLE", "The price for this night.", 0, required=True),
        Column("price_low", "DOUBLE", "Lower end of the 80% range.", 0, required=True),
        Column("price_high", "DOUBLE", "Upper end of the 80% range.", 0, required=True),
        Column("price", "DOUBLE", "What the listing's calendar asks, where it gives a price."),
        Column("is_available", "BOOLEAN", "False if the night is booked or blocked."),
        _BASE_PRICE,
        *map(_factor, FACTORS, _MEANINGS),
        _factor("pace_factor", "Over 1 if the listing is fuller than its peers around this night."),
        _factor("gap_factor", "Under 1 in a short gap between closed nights."),
        _factor("limit_factor", "What the floor or the ceiling changed; otherwise 1."),
        _IS_EVENT,
    ),
)

NIGHTLY_SCORES = Table(
    name="nightly_scores",
    title="Accuracy of prices by night",
    description="Scores on hosts that were left out of the fit, each beside a naive baseline's.",
    grain="metric and baseline",
    key=("metric", "baseline"),
    columns=(
        Column("metric", "VARCHAR", "What is measured.", required=True),
        Column("value", "DOUBLE", "The score."),
        Column("baseline", "VARCHAR", "What it is compared with.", required=True),
        Column("baseline_value", "DOUBLE", "The baseline's score on the same nights."),
        Column("n_listings", "INTEGER", "Listings scored.", 0),
    ),
)

STORED = (
    MARKET_CALENDAR,
    MARKET_EVENTS,
    SEGMENT_FACTORS,
    NIGHTLY_BASES,
    NIGHTLY_RULES,
    NIGHTLY_SCORES,
)
