"""What hotels and metrics files look like."""

from pricing_assets.inputs.layout import CURRENCY, Layout, fields_for
from pricing_assets.inputs.limits import MAX_LINES
from pricing_assets.warehouse.schema import Column

ALL = "all"
"""The id of every hotel, or of every advertiser, in a file that has only the other id."""

_HOTEL_ID = Column("hotel_id", "VARCHAR", "The hotel's id.")

HOTELS = Layout(
    kind="hotels",
    section="markets",
    fields=fields_for(
        (
            _HOTEL_ID,
            Column("stars", "DOUBLE", "Star level.", 0, 10),
            Column("n_reviews", "BIGINT", "Guest reviews.", 0, 1e12),
            Column("rating", "DOUBLE", "Guest rating.", 0, 100),
            Column("city_id", "VARCHAR", "The id of the hotel's city."),
            Column("booking_value", "DOUBLE", "The usual revenue of a booking.", 0),
        ),
        booking_value="money",
    ),
    needed=(("hotel_id",),),
    max_rows=5_000_000,
    telltale="^hotels|star|rating|review|city|booking.?value",
)

METRICS = Layout(
    kind="metrics",
    section="markets",
    fields=fields_for(
        (
            Column("date", "DATE", "The day of the clickouts."),
            _HOTEL_ID,
            Column("advertiser_id", "VARCHAR", "The advertiser's id."),
            Column("n_clickouts", "BIGINT", "Clicks.", 0, 1e12),
            Column("n_bookings", "DOUBLE", "Bookings, fractional if they are attributed.", 0, 1e12),
            Column("cost", "DOUBLE", "What the clicks cost.", 0),
            Column("revenue", "DOUBLE", "What the bookings brought.", 0),
            Column("impressions", "DOUBLE", "Times shown.", 0, 1e14),
            Column("bid", "DOUBLE", "The bid that stood that day.", 0),
            CURRENCY,
        ),
        cost="money",
        revenue="money",
        bid="money",
        impressions="count",
    ),
    needed=(("date",), ("hotel_id", "advertiser_id"), ("n_clickouts",), ("n_bookings",)),
    max_rows=MAX_LINES,
    reads_unknown_columns=True,
)

MARKET_LAYOUTS = (METRICS, HOTELS)
