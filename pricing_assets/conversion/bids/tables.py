"""The value of a booking, tomorrow's bids, and what other budgets would bring."""

from pricing_assets.conversion.forecast.tables import FORECAST_DATE, percent
from pricing_assets.conversion.raw.tables import ADVERTISER_ID, HOTEL_ID
from pricing_assets.warehouse.schema import Column, Table

_BOOKING_VALUE = Column("booking_value", "DOUBLE", "What a booking is worth; null if unknown.", 0)
_VALUE_SOURCE = Column(
    "value_source", "VARCHAR", "Where that comes from: `revenue`, `hotel` or `setting`."
)

BOOKING_VALUES = Table(
    name="booking_values",
    description="The value of a booking, pooled over pair, hotel, stars and market.",
    grain="pair; also hotel, with a null advertiser; and one row with both null for any other",
    key=("hotel_id", "advertiser_id"),
    preview="WHERE advertiser_id IS NULL ORDER BY booking_value DESC",
    columns=(
        Column("hotel_id", "VARCHAR", "The hotel; null for one that has not been seen."),
        Column("advertiser_id", "VARCHAR", "The advertiser; null for a new one of that hotel."),
        _BOOKING_VALUE,
        _VALUE_SOURCE,
        Column("relative_sd", "DOUBLE", "The value's uncertainty, as a share of it.", 0),
    ),
)

BID_PLAN = Table(
    name="bid_plan",
    title="Tomorrow's bids",
    description=(
        "The bids that maximise expected profit within the budget, the return target and the "
        "limit on change. Money is in the currency of the files. Each run replaces all of it."
    ),
    grain="pair",
    key=("hotel_id", "advertiser_id"),
    preview="ORDER BY expected_cost DESC NULLS LAST, expected_bookings DESC",
    columns=(
        HOTEL_ID,
        ADVERTISER_ID,
        Column(
            "bid",
            "DOUBLE",
            "The price to offer for a click; 0 pauses the pair. Null without costs or values.",
            0,
        ),
        Column("recent_cpc", "DOUBLE", "The recent cost per click; null without costs.", 0),
        Column("bid_change_pct", "DOUBLE", "The bid against recent_cpc.", -100),
        Column("reason", "VARCHAR", "Why, in words.", required=True),
        FORECAST_DATE,
        percent("c2b_pct", "The forecast rate."),
        _BOOKING_VALUE,
        _VALUE_SOURCE,
        Column("click_value", "DOUBLE", "Rate × booking_value: the price that breaks even.", 0),
        Column(
            "expected_clickouts",
            "DOUBLE",
            "Clickouts at this bid; without costs, at today's bids.",
            0,
            required=True,
        ),
        Column("expected_bookings", "DOUBLE", "Those × the rate.", 0, required=True),
        Column("expected_cost", "DOUBLE", "Those clickouts × the bid; null without costs.", 0),
        Column("expected_revenue", "DOUBLE", "Those bookings × booking_value.", 0),
        Column("expected_profit", "DOUBLE", "Revenue less cost."),
    ),
)

BID_CURVE = Table(
    name="bid_curve",
    description="What the best bids would bring at other levels of spend. Empty without costs.",
    grain="set of bids",
    key=("bids", "multiplier"),
    preview="ORDER BY bids = 'alternative', expected_cost",
    columns=(
        Column(
            "bids",
            "VARCHAR",
            "`plan`, `current` (each pair's recent cost per click) or `alternative`.",
            required=True,
        ),
        Column("multiplier", "DOUBLE", "The factor on every pair's ideal bid.", 0),
        Column("expected_cost", "DOUBLE", "The day's spend.", 0, required=True),
        Column("expected_bookings", "DOUBLE", "The day's bookings.", 0, required=True),
        Column("expected_revenue", "DOUBLE", "The day's revenue; null without values.", 0),
        Column("expected_profit", "DOUBLE", "Revenue less cost."),
    ),
)

BID_TERMS = Table(
    name="bid_terms",
    description="What the bid plan rests on, which quotes for new pairs also use.",
    grain="market",
    key=(),
    internal=True,
    columns=(
        Column("bid_elasticity", "DOUBLE", "The setting.", 0, required=True),
        Column("max_bid_change_pct", "DOUBLE", "The setting.", 0, required=True),
        Column("multiplier", "DOUBLE", "The factor on every pair's ideal bid.", 0, required=True),
        Column(
            "limited_by",
            "VARCHAR",
            "`daily_budget`, `target_roas` or `current_spend`; null if nothing holds bids back.",
        ),
    ),
)
