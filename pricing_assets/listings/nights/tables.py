"""The tables of prices by night."""

import math
from dataclasses import replace

from pricing_assets.listings.raw.tables import LISTING_ID
from pricing_assets.warehouse.reader import sql_beside
from pricing_assets.warehouse.schema import Column, Table

BASE_NIGHTS = 28
"""A listing's price in a snapshot stands for about this many nights from the scrape."""
LEAD_OFFSET = 3
BASE_LEAD = round(math.prod(range(LEAD_OFFSET, LEAD_OFFSET + BASE_NIGHTS)) ** (1 / BASE_NIGHTS), 6)
"""The lead-time factor is ((days ahead + LEAD_OFFSET) / BASE_LEAD) to the power of a slope."""
PACE_NIGHTS = 30
"""The length of a period of pace."""
LEAST_COVERAGE = 0.25
"""A calendar with a smaller share of its snapshot's listings does not speak for the city."""
COVERAGE_SQL = sql_beside(__file__, "calendar_coverage")
NO_CALENDAR = "Put the download's calendar.csv.gz beside its listings, and run `pricing run`."

DATED_FACTORS = ("season_factor", "weekday_factor", "event_factor")
FACTORS = (*DATED_FACTORS, "lead_time_factor")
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
    "How far ahead the night is, against the next four weeks.",
)
_BASE_PRICE = Column(
    "base_price",
    "DOUBLE",
    "The advised price, which is for an average night in the four weeks after the priced snapshot.",
    0,
    required=True,
)
_ASKED = Column("price", "DOUBLE", "What the listing's calendar asks, where it gives a price.")
_IS_AVAILABLE = Column(
    "is_available",
    "BOOLEAN",
    "False if the night is booked or blocked; null without a current calendar.",
)
_MINIMUM_NIGHTS = Column(
    "minimum_nights", "INTEGER", "The shortest stay to take from this night.", 1, required=True
)
_SLOPE = Column("lead_time_slope", "DOUBLE", "Log price per log of lead time.", required=True)


def _factor(name: str, meaning: str, sql_type: str = "DOUBLE") -> Column:
    return Column(name, sql_type, meaning, 0, required=True)


MARKET_CALENDAR = Table(
    name="market_calendar",
    title="Season, demand and price factor by night",
    description="How busy and how dear the market is on each night of the coming year.",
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
        Column(
            "season_low",
            "DOUBLE",
            "Lower end of season_factor's 80% range; null where calendar prices show the season.",
            0,
        ),
        Column("season_high", "DOUBLE", "Upper end of that range.", 0),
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
    version=2,
    columns=(
        Column("trait", "VARCHAR", f"One of {', '.join(TRAITS)}.", required=True),
        Column("segment", "VARCHAR", "The trait's value.", required=True),
        _DATE,
        *(_factor(name, "Multiplies the market's.", "FLOAT") for name in DATED_FACTORS),
        replace(_SLOPE, description="Is added to the market's, in nightly_rules."),
    ),
)

NIGHTLY_RULES = Table(
    name="nightly_rules",
    description="What nightly_prices applies to every listing.",
    grain="city with a calendar",
    key=(),
    internal=True,
    version=2,
    columns=(
        Column("snapshot_date", "DATE", "The snapshot of the market's calendar.", required=True),
        Column("first_date", "DATE", "The first night that is priced.", required=True),
        Column("last_date", "DATE", "The last.", required=True),
        _SLOPE,
        _factor("floor_factor", "The least that all factors together may come to."),
        _factor("ceiling_factor", "The most."),
        _factor("night_spread", "What a single night adds to a range's reach, in log price."),
    ),
)

NIGHTLY_BASES = Table(
    name="nightly_bases",
    description="What nightly_prices needs to know of each listing.",
    grain="listing with advice",
    key=("listing_id",),
    internal=True,
    version=2,
    columns=(
        LISTING_ID,
        Column("latitude", "DOUBLE", "With the id, it tells a quoted row for this listing."),
        Column("longitude", "DOUBLE", "Likewise."),
        Column("today", "DATE", "Its first night, from which lead time counts.", required=True),
        _BASE_PRICE,
        Column("min_price", "DOUBLE", "The host's lowest price.", 0),
        Column("max_price", "DOUBLE", "The host's highest price.", 0),
        Column("market_base", "DOUBLE", "The market price for the same nights.", 0, required=True),
        Column("market_low", "DOUBLE", "Lower end of its range.", 0, required=True),
        Column("market_high", "DOUBLE", "Upper end of its range.", 0, required=True),
        *(Column(name, "VARCHAR", meaning) for name, meaning in TRAITS.items()),
        Column("pace_factors", "FLOAT[]", f"One for each {PACE_NIGHTS} nights from today."),
        Column("override_dates", "DATE[]", "The nights that the host's overrides cover."),
        Column("override_prices", "DOUBLE[]", "The price of each, or null."),
        Column("override_stays", "INTEGER[]", "The minimum stay of each, or null."),
    ),
)

LISTING_NIGHTS = Table(
    name="listing_nights",
    description="Which of each listing's nights are open, and on what terms.",
    grain="listing and run of like nights",
    key=("listing_id", "first_date"),
    internal=True,
    columns=(
        LISTING_ID,
        Column("first_date", "DATE", "The first night of the run.", required=True),
        Column("last_date", "DATE", "Its last night, inclusive.", required=True),
        _IS_AVAILABLE,
        _ASKED,
        _MINIMUM_NIGHTS,
        Column("gap_nights", "INTEGER", "The length of the gap that it lies in, if any.", 1),
        Column("gap_discount", "DOUBLE", "The factor on that gap's nights.", 0, 1),
    ),
)


def with_market_nights(nights: str) -> str:
    """A WITH clause that ends in `market_nights`: a SELECT of nights, with the market's factors."""
    clause = sql_beside(__file__, "market_nights").rstrip()
    return clause.format(nights=nights, lead_offset=LEAD_OFFSET, base_lead=BASE_LEAD)


def priced_nights_sql(nights: str) -> str:
    """The one formula behind nightly_prices and quotes, applied to a SELECT of nights."""
    return sql_beside(__file__, "nightly_prices").format(
        with_market_nights=with_market_nights(nights), pace_nights=PACE_NIGHTS
    )


def in_one_city_sql(select: str) -> str:
    """For a Reader, whose tables lack the partition column that the formula joins on."""
    tables = ", ".join(
        f"{table.name} AS (SELECT '' AS city, * FROM temp.{table.name})"
        for table in (NIGHTLY_RULES, MARKET_CALENDAR, SEGMENT_FACTORS)
    )
    return f"WITH {tables} FROM (\n{select}\n)"


NIGHTLY_PRICES = Table(
    name="nightly_prices",
    title="Prices by night",
    description=(
        "The price and minimum stay to set on each night: the advised price times the factors "
        "shown. It follows the market, and does not maximise revenue."
    ),
    grain="listing and night of the coming year",
    key=("listing_id", "date"),
    preview="WHERE listing_id = (SELECT min(listing_id) FROM nightly_bases) ORDER BY date",
    view=priced_nights_sql(sql_beside(__file__, "listed_nights")),
    sources=(MARKET_CALENDAR, SEGMENT_FACTORS, NIGHTLY_RULES, NIGHTLY_BASES, LISTING_NIGHTS),
    columns=(
        LISTING_ID,
        _DATE,
        Column("recommended_price", "DOUBLE", "The price to set for this night.", 0, required=True),
        Column(
            "price_low",
            "DOUBLE",
            "Lower end of market_price's 80% range, widened if need be to hold the price to set.",
            0,
            required=True,
        ),
        Column("price_high", "DOUBLE", "Upper end of that range.", 0, required=True),
        _ASKED,
        _IS_AVAILABLE,
        _BASE_PRICE,
        *map(_factor, FACTORS, _MEANINGS),
        _factor("pace_factor", "Over 1 if it is fuller around then than its peers, or than usual."),
        _factor("gap_factor", "Under 1 in a short gap between closed nights."),
        _factor("limit_factor", "What a lowest or highest price or an override changed; else 1."),
        _IS_EVENT,
        Column(
            "market_price",
            "DOUBLE",
            "What other hosts ask for such a place on this night.",
            0,
            required=True,
        ),
        _MINIMUM_NIGHTS,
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

OF_THE_MARKET = (MARKET_CALENDAR, MARKET_EVENTS, SEGMENT_FACTORS, NIGHTLY_RULES, NIGHTLY_SCORES)
