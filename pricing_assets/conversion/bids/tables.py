"""The value of a booking, the bids that stood, their effect, and tomorrow's bids."""

from dataclasses import replace

from pricing_assets.conversion.forecast.tables import FORECAST_DATE, percent
from pricing_assets.conversion.raw.tables import ADVERTISER_ID, DATE, HOTEL_ID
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

_OWN_BID = Column("own_bid", "DOUBLE", "The last bid that was yours and not a plan's.", 0)

BID_CHANGES = Table(
    name="bid_changes",
    description=(
        "Each pair's first known bid in the window, and every change to it: from the metrics, or "
        "else from a plan that the day's figures show was followed."
    ),
    grain="pair and day on which its bid changed",
    key=("date", "hotel_id", "advertiser_id"),
    internal=True,
    columns=(
        replace(DATE, description="The first day on which the bid stood."),
        HOTEL_ID,
        ADVERTISER_ID,
        Column("bid", "DOUBLE", "The bid, which a paused pair keeps; null if unknown.", 0),
        Column("is_paused", "BOOLEAN", "Whether the pair was paused.", required=True),
        Column("is_advised", "BOOLEAN", "Whether the change was a plan's.", required=True),
        _OWN_BID,
        Column("bid_ratio", "DOUBLE", "The bid ÷ the one before.", 0, required=True),
        Column(
            "click_factor",
            "DOUBLE",
            "What that was expected to multiply clicks by; 0 for a pause.",
            0,
            required=True,
        ),
    ),
)


def _with_range(name: str, description: str) -> tuple[Column, ...]:
    return (
        Column(name, "DOUBLE", description, 0, required=True),
        Column(f"{name}_low", "DOUBLE", "The lower end of its 80% range.", 0, required=True),
        Column(f"{name}_high", "DOUBLE", "The upper end of that range.", 0, required=True),
    )


BID_RESPONSE = Table(
    name="bid_response",
    title="How clicks and prices follow the bid",
    description="What changed bids have shown, for the advertiser's typical click at today's bids.",
    grain="advertiser",
    key=("advertiser_id",),
    preview="ORDER BY n_clickouts DESC",
    columns=(
        ADVERTISER_ID,
        *_with_range("click_elasticity", "Clicks grow as the bid to this power."),
        *_with_range("cpc_elasticity", "The price of a click grows as the bid to this power."),
        Column("cpc_to_bid", "DOUBLE", "The price paid ÷ the bid; null if either is unknown.", 0),
        Column("n_advised_changes", "BIGINT", "Its bids changed by a plan.", 0, required=True),
        Column("n_own_changes", "BIGINT", "Those changed otherwise.", 0, required=True),
        Column("n_clickouts", "BIGINT", "Its clickouts under known bids.", 0, required=True),
        Column("basis", "VARCHAR", "What the figures rest on, in words.", required=True),
    ),
)

_BID = Column(
    "bid",
    "DOUBLE",
    "The bid to set; 0 for a pause. Null without costs or values, and where a bid that is "
    "unknown stays as it is.",
    0,
)
_RECENT_CPC = Column(
    "recent_cpc", "DOUBLE", "What a click costs at the current bid; null without costs.", 0
)
_CURRENT_BID = Column(
    "current_bid",
    "DOUBLE",
    "The bid that stood last, by the metrics or by a plan that was followed; null if unknown.",
    0,
)
_STATUS = Column(
    "status",
    "VARCHAR",
    "`active`, `paused`, `fixed` (by the fixed_bids setting) or `inactive` (it has stopped "
    "running, and is left alone).",
    required=True,
)
_CLICK_VALUE = Column(
    "click_value", "DOUBLE", "Rate × booking_value × margin: the price that breaks even.", 0
)
_EXPECTED_CLICKOUTS = Column(
    "expected_clickouts",
    "DOUBLE",
    "Clickouts at this bid; with neither costs nor a current bid, at today's traffic.",
    0,
    required=True,
)
_EXPECTED_COST = Column("expected_cost", "DOUBLE", "What those should cost; null without costs.", 0)
_EXPECTED_PROFIT = Column(
    "expected_profit", "DOUBLE", "The margin on their revenue, less that cost."
)

BID_PLAN = Table(
    name="bid_plan",
    title="Tomorrow's bids",
    description=(
        "The bids that maximise expected profit within the budget, the return target and the "
        "limits on bids. Money is in the currency of the files. Each run replaces all of it."
    ),
    grain="pair",
    key=("hotel_id", "advertiser_id"),
    preview="ORDER BY expected_cost DESC NULLS LAST, expected_bookings DESC",
    columns=(
        HOTEL_ID,
        ADVERTISER_ID,
        _BID,
        _RECENT_CPC,
        Column("bid_change_pct", "DOUBLE", "The bid against current_bid, else recent_cpc.", -100),
        Column("reason", "VARCHAR", "Why, in words.", required=True),
        FORECAST_DATE,
        percent("c2b_pct", "The forecast rate."),
        _BOOKING_VALUE,
        _VALUE_SOURCE,
        _CLICK_VALUE,
        _EXPECTED_CLICKOUTS,
        Column("expected_bookings", "DOUBLE", "Those × the rate.", 0, required=True),
        _EXPECTED_COST,
        Column("expected_revenue", "DOUBLE", "Those bookings × booking_value.", 0),
        _EXPECTED_PROFIT,
        _CURRENT_BID,
        _STATUS,
    ),
)

OUTCOME_COLUMNS = (
    Column("standing_bid", "DOUBLE", "The bid that stood; 0 if paused, null if unknown.", 0),
    Column("is_followed", "BOOLEAN", "Whether that was the bid advised."),
    Column("n_clickouts", "BIGINT", "The day's clickouts; null until it has metrics.", 0),
    Column("cost", "DOUBLE", "What they cost."),
    Column("profit", "DOUBLE", "The margin on the revenue that is in so far, less that cost."),
    Column("metrics_digest", "UBIGINT", "A hash of the metrics that these outcomes come from."),
)

BID_HISTORY = Table(
    name="bid_history",
    title="Past bids",
    description=(
        "Each day's plan, and what came of it. A day's advice is final once the day has metrics. "
        "Trials are not recorded."
    ),
    grain="day and pair",
    key=("date", "hotel_id", "advertiser_id"),
    preview="ORDER BY n_clickouts IS NULL, date DESC, cost DESC",
    columns=(
        replace(DATE, description="The day that the bid was for."),
        HOTEL_ID,
        ADVERTISER_ID,
        _BID,
        _STATUS,
        _CURRENT_BID,
        _RECENT_CPC,
        _CLICK_VALUE,
        _EXPECTED_CLICKOUTS,
        _EXPECTED_COST,
        _EXPECTED_PROFIT,
        *OUTCOME_COLUMNS,
        Column("random_step_pct", "DOUBLE", "The random step in the bid, before rounding."),
        Column("current_clickouts", "DOUBLE", "Clickouts expected at current_bid.", 0),
        _OWN_BID,
        Column("added_cost", "DOUBLE", "expected_cost less that at own_bid."),
        Column("added_profit", "DOUBLE", "expected_profit less that at own_bid."),
        Column("margin_pct", "DOUBLE", "The setting.", 0, 100),
        _BOOKING_VALUE,
        Column("spend_correction", "DOUBLE", "The factor in expected_cost for past misses.", 0),
    ),
)

BID_CURVE = Table(
    name="bid_curve",
    description="What the best bids would bring at other levels of spend. Empty without costs.",
    grain="set of bids",
    key=("bids", "multiplier"),
    preview="ORDER BY bids = 'alternative', expected_cost",
    columns=(
        Column("bids", "VARCHAR", "`plan`, `current` or `alternative`.", required=True),
        Column("multiplier", "DOUBLE", "The factor on the worth of every click.", 0),
        Column("expected_cost", "DOUBLE", "The day's spend.", 0, required=True),
        Column("expected_bookings", "DOUBLE", "The day's bookings.", 0, required=True),
        Column("expected_revenue", "DOUBLE", "The day's revenue; null without values.", 0),
        Column("expected_profit", "DOUBLE", "The margin on that, less the spend."),
    ),
)

BID_TERMS = Table(
    name="bid_terms",
    description="What the bid plan rests on, which quotes, upload files and reports also use.",
    grain="market",
    key=(),
    internal=True,
    version=2,
    columns=(
        Column("settings", "VARCHAR", "The settings, as JSON."),
        Column("bid_elasticity", "DOUBLE", "That of a typical pair, as learned so far.", 0),
        Column("multiplier", "DOUBLE", "The factor on the worth of every click.", 0, required=True),
        Column(
            "limited_by",
            "VARCHAR",
            "`daily_budget`, `monthly_budget`, `target_roas` or `current_spend`; null if nothing "
            "holds bids back.",
        ),
        Column("budget", "DOUBLE", "What the budgets allow for the day; null without one.", 0),
        Column("spend_correction", "DOUBLE", "The factor on expected spend for past misses.", 0),
    ),
)
