"""What hotels and metrics files look like."""

from dataclasses import replace

from pricing_assets.conversion.raw import platforms
from pricing_assets.inputs.layout import CURRENCY, Field, Layout, fields_for
from pricing_assets.inputs.limits import MAX_LINES
from pricing_assets.warehouse.schema import Column

IDS = ("hotel_id", "advertiser_id")
FIGURES = ("n_clickouts", "n_bookings", "cost", "revenue", "impressions")
FACTS = ("first_date", "last_date", "dated_by", "platform", "currency", "labels")
"""The attributes of a metrics file's `Contents` that outlast the file."""

_HOTEL_ID = Column("hotel_id", "VARCHAR", "The hotel's id.")


def _as_platforms_head_them(fields: dict[str, Field]) -> dict[str, Field]:
    for name, field in fields.items():
        usual = platforms.headers(name, *["results"] * (name == "n_bookings"))
        fields[name] = replace(field, headers=usual if name in usual else (name, *usual))
    return fields


HOTELS = Layout(
    kind="hotels",
    section="markets",
    fields=_as_platforms_head_them(fields_for([_HOTEL_ID]))
    | fields_for(
        (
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

_METRIC_COLUMNS = (
    Column("date", "DATE", "The day of the clickouts."),
    _HOTEL_ID,
    Column("advertiser_id", "VARCHAR", "The advertiser's id."),
    Column("n_clickouts", "BIGINT", "Clicks.", 0, 1e12),
    Column("n_bookings", "DOUBLE", "Bookings, fractional if they are attributed.", -1e12, 1e12),
    Column("cost", "DOUBLE", "What the clicks cost, less refunds."),
    Column("revenue", "DOUBLE", "What the bookings brought, less refunds."),
    Column("impressions", "DOUBLE", "Times shown.", 0, 1e14),
    Column("bid", "DOUBLE", "The bid that stood that day.", 0),
    CURRENCY,
)

METRICS = Layout(
    kind="metrics",
    section="markets",
    fields=_as_platforms_head_them(
        fields_for(_METRIC_COLUMNS, cost="money", revenue="money", bid="money", impressions="count")
    ),
    needed=(("n_clickouts",), ("n_bookings",)),
    max_rows=MAX_LINES,
    reads_unknown_columns=True,
    usual_sheets=platforms.headers("sheet"),
)
"""Its day may stand in its title, and its ids may be made of other columns."""

MARKET_LAYOUTS = (METRICS, HOTELS)
