"""The tables of a host's own stays, units, months and outlook."""

from dataclasses import replace

from pricing_assets.ledger.tables import CONTENT, SOURCE_FILE, SOURCE_ROW
from pricing_assets.warehouse.schema import Column, Table

_UNIT = Column("unit", "VARCHAR", "The flat or room type, by its latest title.", required=True)
_LISTING_ID = Column("listing_id", "VARCHAR", "The unit's listing, where it is matched to one.")
_STAY = (
    Column("booked_on", "DATE", "The day it was booked, or first seen in a calendar."),
    Column("check_in", "DATE", "Its first night.", required=True),
    Column("check_out", "DATE", "The morning of departure.", required=True),
    Column("status", "VARCHAR", "confirmed, cancelled or blocked.", required=True),
    Column("cancelled_on", "DATE", "The day it was cancelled, or first seen to be."),
    Column("revenue", "DOUBLE", "Its amount as the file gives it, with any cleaning fee."),
    Column("rent", "DOUBLE", "The revenue without the fees that the file sets apart."),
    Column("other_revenue", "DOUBLE", "What it paid though cancelled, less later refunds."),
)
_RESERVATION_ID = Column("reservation_id", "VARCHAR", "Its code, where a file gives one.")

STAY_COLUMNS = (
    *(replace(column, required=False) for column in (_RESERVATION_ID, _UNIT, _LISTING_ID, *_STAY)),
    Column("paid_on", "DATE", "In a statement of earnings, the day of this payment."),
)

RESERVATION_ENTRIES = Table(
    name="reservation_entries",
    description="The stays of every reservations file in the ledger.",
    grain="usable row of a file",
    key=("content", "source_row"),
    internal=True,
    columns=(CONTENT, SOURCE_ROW, *STAY_COLUMNS),
)

RESERVATION_FILES = Table(
    name="reservation_files",
    description="The reservations files in the order in which they apply.",
    grain="version of a file",
    key=("precedence",),
    internal=True,
    columns=(
        Column("precedence", "INTEGER", "Higher overrules lower.", required=True),
        Column("batch", "INTEGER", "The same for files that arrived together."),
        CONTENT,
        SOURCE_FILE,
        Column("as_of", "DATE", "The day that it speaks as of.", required=True),
        Column("unit", "VARCHAR", "The unit of rows that name none.", required=True),
        Column("producer", "VARCHAR", "Who wrote an iCal feed; null for other files."),
    ),
)

RAW_RESERVATIONS = Table(
    name="raw_reservations",
    title="Your reservations",
    description="The host's stays and blocks as they now stand, from all files together.",
    grain="stay",
    key=(),
    preview="ORDER BY booked_on DESC NULLS LAST, check_in, unit",
    columns=(_RESERVATION_ID, _UNIT, _LISTING_ID, *_STAY, SOURCE_FILE),
)

UNITS = Table(
    name="units",
    description="The flats and room types in the reservations, and the listing of each.",
    grain="unit",
    key=("unit",),
    preview="ORDER BY unit",
    columns=(
        _UNIT,
        _LISTING_ID,
        Column("matched_by", "VARCHAR", "setting, id or title."),
        Column("titles", "VARCHAR[]", "All that the files call it.", required=True),
        Column("rooms", "INTEGER", "1, or the most that a room type has sold at once.", 1),
        Column("rooms_from", "DATE", "The first night on which it had more than one room."),
        Column("as_of", "DATE", "The day that its newest file speaks as of.", required=True),
        Column("shows_future", "BOOLEAN", "False if its files list only stays that have paid."),
        Column("is_current", "BOOLEAN", "Whether its books replace the scraped calendar."),
        Column("first_night", "DATE", "The first night that its files tell of.", required=True),
        Column("nights_l365d", "DOUBLE", "Nights sold per room in the year to as_of, if known.", 0),
        Column("revenue_l365d", "DOUBLE", "The rent of those nights.", 0),
    ),
)

_MONTH_FIGURES = (
    Column("nights", "INTEGER", "Nights stayed or on the books.", 0),
    Column("occupancy_pct", "DOUBLE", "Those among the nights that were for sale.", 0, 100),
    Column("adr", "DOUBLE", "Rent per night sold."),
    Column("revpar", "DOUBLE", "Rent per night for sale."),
    Column("revenue", "DOUBLE", "The revenue of those nights, with cleaning fees."),
)

UNIT_MONTHS = Table(
    name="unit_months",
    title="Your units by month",
    description=(
        "How each unit did, or stands so far, beside the same month a year before as it stood "
        "equally far ahead, and beside its comparables. A stay is spread over its nights."
    ),
    grain="unit and month",
    key=("unit", "month"),
    preview="WHERE NOT is_complete ORDER BY month, unit",
    columns=(
        _UNIT,
        _LISTING_ID,
        Column("month", "DATE", "Its first day.", required=True),
        Column("is_complete", "BOOLEAN", "Whether it was over on the unit's as_of.", required=True),
        Column("available_nights", "INTEGER", "Nights from its first on, less blocks.", 0),
        *_MONTH_FIGURES,
        Column("rent", "DOUBLE", "The revenue without fees."),
        Column("other_revenue", "DOUBLE", "Paid for cancelled stays, less refunds."),
        *(
            replace(c, name=f"last_year_{c.name}", description=f"{c.name} at this time last year.")
            for c in _MONTH_FIGURES
        ),
        Column("last_year_final_nights", "INTEGER", "The nights that month had in the end.", 0),
        Column("last_year_final_revenue", "DOUBLE", "Their revenue."),
        Column(
            "comparables_occupancy_pct",
            "DOUBLE",
            "Its comparables': from reviews for past months, else their closed nights as scraped.",
            0,
            100,
        ),
        Column("comparables_price", "DOUBLE", "Their median asking price for the month.", 0),
    ),
)

BOOKING_OUTLOOK = Table(
    name="booking_outlook",
    title="What your units will still sell",
    description="The nights and rent that each unit has on the books, and will have in the end.",
    grain="unit and each of the next 365 nights",
    key=("unit", "date"),
    preview="ORDER BY unit, date",
    columns=(
        _UNIT,
        _LISTING_ID,
        Column("date", "DATE", "The night, by the day on which it begins.", required=True),
        Column("booked_nights", "INTEGER", "Rooms on the books.", 0, required=True),
        Column("blocked_nights", "INTEGER", "Rooms that are not for sale.", 0, required=True),
        Column("expected_nights", "DOUBLE", "Rooms sold in the end.", 0, required=True),
        Column("usual_nights", "DOUBLE", "What the host's units usually sell at this time.", 0),
        Column("booked_revenue", "DOUBLE", "The revenue on the books."),
        Column("expected_revenue", "DOUBLE", "The revenue in the end; null without any price."),
        Column("expected_rent", "DOUBLE", "The same without cleaning fees."),
    ),
)

BOOKING_SCORES = Table(
    name="booking_scores",
    title="Accuracy of the outlook",
    description=(
        "The outlook for all units' nights together, made again from past days with what was "
        "known then, beside additive pickup."
    ),
    grain="horizon",
    key=("horizon_days",),
    columns=(
        Column("horizon_days", "INTEGER", "The nights that are added up.", 1, required=True),
        Column("error_pct", "DOUBLE", "Absolute errors, as a share of the nights sold.", 0),
        Column("baseline_error_pct", "DOUBLE", "The same for additive pickup.", 0),
        Column("n_cutoffs", "INTEGER", "The past days, a fortnight apart.", 1, required=True),
    ),
)
