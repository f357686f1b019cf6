"""The tables that hold hotels and daily metrics as they were read."""

from dataclasses import replace

from pricing_assets.ledger.tables import (
    ARRIVAL,
    CONTENT,
    DETAIL,
    LOADED_FILE,
    REASON,
    SOURCE_FILE,
    SOURCE_ROW,
    ledger_table,
)
from pricing_assets.warehouse.reader import sql_beside
from pricing_assets.warehouse.schema import Column, Table

SUPERSEDED, STRAY_DAY = "superseded", "stray day"
"""The reasons of a row that a later file has replaced, and of one whose date looks mistyped."""

DATE = Column("date", "DATE", "The day of the clickouts.", required=True)
HOTEL_ID = Column("hotel_id", "VARCHAR", "The hotel's id.", required=True)
ADVERTISER_ID = Column("advertiser_id", "VARCHAR", "The advertiser's id.", required=True)
METRIC_COLUMNS = (
    DATE,
    HOTEL_ID,
    ADVERTISER_ID,
    Column("n_clickouts", "BIGINT", "Clicks through to the advertiser.", 0, 1e12, required=True),
    Column("n_bookings", "DOUBLE", "Bookings, less any refunded.", -1e12, 1e12, required=True),
)
OPTIONAL_METRICS = (
    Column("cost", "DOUBLE", "What the clickouts cost; null if no file says."),
    Column("revenue", "DOUBLE", "What the bookings brought; null if no file says."),
    Column("impressions", "DOUBLE", "Times the offer was shown; null if no file says."),
    Column("bid", "DOUBLE", "The bid that stood that day; null if no file says.", 0),
    Column("signals", "MAP(VARCHAR, DOUBLE)", "The file's other numeric columns, by header."),
)
EXPORT_DATE = Column("export_date", "DATE", "The last day that had metrics once it had arrived.")
_FIGURE = (*METRIC_COLUMNS, *OPTIONAL_METRICS)
_READABLE_VALUES = tuple(replace(column, required=False) for column in METRIC_COLUMNS)
_ROWS_DIGEST = Column("digest", "UBIGINT", "A hash of one day's rows in a file.", required=True)

HOTEL_LEDGER = ledger_table("hotel_ledger", "hotels files")

RAW_HOTELS = Table(
    name="raw_hotels",
    description="The hotels, each as it was last described. Empty where the market has no file.",
    grain="hotel",
    key=("hotel_id",),
    columns=(
        HOTEL_ID,
        Column("stars", "DOUBLE", "Star level.", 0, 10),
        Column("n_reviews", "BIGINT", "Guest reviews.", 0, 1e12),
        Column("rating", "DOUBLE", "Guest rating, on the file's own scale.", 0, 100),
        Column("city_id", "VARCHAR", "The id of the hotel's city."),
        Column("booking_value", "DOUBLE", "What a booking at this hotel is worth.", 0),
    ),
)

HOTEL_ENTRIES = Table(
    name="hotel_entries",
    description="The usable rows of every hotels file in the ledger.",
    grain="file and hotel",
    key=("content", "hotel_id"),
    internal=True,
    columns=(CONTENT, *RAW_HOTELS.columns),
)

HOTEL_REJECTIONS = Table(
    name="hotel_rejections",
    description="The unusable rows of every hotels file in the ledger.",
    grain="unusable row of a file",
    key=("content", "source_row"),
    internal=True,
    columns=(CONTENT, SOURCE_ROW, REASON, DETAIL),
)

REJECTED_HOTELS = Table(
    name="rejected_hotels",
    description="The rows of the hotels file that are not in raw_hotels.",
    grain="unusable row",
    key=("source_row",),
    columns=(SOURCE_FILE, SOURCE_ROW, REASON, DETAIL),
)

HOTEL_FILES = Table(
    name="hotel_files",
    description="The hotels file that arrived last.",
    grain="hotels file",
    key=("source_file",),
    columns=LOADED_FILE,
)

METRIC_LEDGER = ledger_table("metric_ledger", "metrics files")

METRIC_FILE_DAYS = Table(
    name="metric_file_days",
    description="The days of each metrics file, with their totals.",
    grain="file and day",
    key=("content", "date"),
    internal=True,
    columns=(
        CONTENT,
        DATE,
        _ROWS_DIGEST,
        Column("figures_digest", "UBIGINT", "The same without their signals.", required=True),
        Column("first_row", "INTEGER", "The first row of that day in the file.", required=True),
        Column("n_rows", "INTEGER", "Pairs that it has for that day.", 1, required=True),
        Column("n_clickouts", "DOUBLE", "Their clickouts.", 0, required=True),
        Column("n_bookings", "DOUBLE", "Their bookings.", required=True),
        Column("is_adjustment", "BOOLEAN", "Whether it has bookings or refunds, and no clickouts."),
    ),
)

METRIC_ENTRIES = Table(
    name="metric_entries",
    description=(
        "The usable rows of the metrics files in the ledger. A day that several files have alike "
        "is here once, and one that raw_metrics has just as it was sent is left out."
    ),
    grain="version of a day, and pair",
    key=("digest", "hotel_id", "advertiser_id"),
    internal=True,
    columns=(
        _ROWS_DIGEST,
        *_FIGURE,
        Column("row_offset", "INTEGER", "Rows after that day's first row.", 0, required=True),
    ),
)

RENAMED_IDS = Table(
    name="renamed_ids",
    description="The ids that an export has replaced, as when a campaign is renamed.",
    grain="renaming",
    key=("arrival", "old_hotel_id", "old_advertiser_id"),
    internal=True,
    columns=(
        ARRIVAL,
        Column("last_date", "DATE", "The old ids' rows up to this day move.", required=True),
        Column("old_hotel_id", "VARCHAR", "The hotel_id as it was.", required=True),
        Column("old_advertiser_id", "VARCHAR", "As it was; null for all of the hotel's pairs."),
        Column("new_hotel_id", "VARCHAR", "The hotel_id from then on.", required=True),
        Column("new_advertiser_id", "VARCHAR", "From then on; null where each pair keeps its own."),
    ),
)

METRIC_REJECTIONS = Table(
    name="metric_rejections",
    description="The unusable rows of every metrics file in the ledger.",
    grain="unusable row of a file",
    key=("content", "source_row"),
    internal=True,
    columns=(CONTENT, SOURCE_ROW, REASON, DETAIL, *_READABLE_VALUES),
)

METRIC_DAY_STATES = Table(
    name="metric_day_states",
    description="What each day was worked out from, so that a run redoes only days that changed.",
    grain="day that a file has",
    key=("date",),
    internal=True,
    columns=(
        DATE,
        Column("digest", "UBIGINT", "A hash of its deliveries and settings.", required=True),
        Column("sole_digest", "UBIGINT", "Its only version, if raw_metrics alone holds that."),
        Column("first_row", "INTEGER", "That version's first source_row there."),
    ),
)

RAW_METRICS = Table(
    name="raw_metrics",
    description=(
        "Daily clickouts and bookings, uncapped, rows without clicks included. Later files "
        "replace earlier figures, and sources are added up."
    ),
    grain="day and pair",
    key=("date", "hotel_id", "advertiser_id"),
    preview="WHERE date = (SELECT max(date) FROM raw_metrics) ORDER BY n_clickouts DESC",
    columns=(*_FIGURE, SOURCE_FILE, SOURCE_ROW, ARRIVAL),
)

UNUSED_FIGURES = Table(
    name="unused_figures",
    description="The figures that a later file has replaced, and those of stray days.",
    grain="day, pair and arrival",
    key=("date", "hotel_id", "advertiser_id", "arrival"),
    internal=True,
    columns=(
        *RAW_METRICS.columns,
        REASON,
        DETAIL,
        Column("replaced_by", "INTEGER", "The arrival that replaced it."),
    ),
)

REJECTED_METRICS = Table(
    name="rejected_metrics",
    description=(
        "The rows of metrics files that are not in raw_metrics: unreadable, repeated, on a stray "
        "day, or superseded by a later file. They keep whatever values could be read."
    ),
    grain="unusable row",
    # The versions of a file share its name, so a row number can occur more than once.
    key=("source_file", "source_row", "arrival", "date", "hotel_id", "advertiser_id", "reason"),
    columns=(SOURCE_FILE, SOURCE_ROW, REASON, DETAIL, *_READABLE_VALUES, ARRIVAL),
    view=sql_beside(__file__, "rejected_metrics"),
    sources=(METRIC_LEDGER, METRIC_REJECTIONS, UNUSED_FIGURES),
)

METRIC_FILES = Table(
    name="metric_files",
    description="The metrics files that have been read, each as it last was.",
    grain="metrics file",
    key=("source_file",),
    preview="ORDER BY last_date DESC",
    columns=(
        *LOADED_FILE,
        Column("first_date", "DATE", "The file's first day; null if it has no rows."),
        Column("last_date", "DATE", "The file's last day."),
    ),
)

METRIC_DELIVERIES = Table(
    name="metric_deliveries",
    description="Every version of a metrics file that has arrived, unchanged ones too.",
    grain="version of a file",
    key=("arrival",),
    internal=True,
    columns=(
        ARRIVAL,
        SOURCE_FILE,
        EXPORT_DATE,
        Column("days", "DATE[]", "The days for which it has usable rows; none if it is unused."),
    ),
)

METRIC_FIGURES = Table(
    name="metric_figures",
    description=(
        "Every figure that has arrived for a day and pair, replaced ones too. A figure that was "
        "sent again unchanged is not repeated."
    ),
    grain="day, pair and arrival that changed its figure",
    key=("date", "hotel_id", "advertiser_id", "arrival"),
    columns=(*_FIGURE, ARRIVAL, EXPORT_DATE, SOURCE_FILE, SOURCE_ROW),
    view=sql_beside(__file__, "metric_figures"),
    sources=(RAW_METRICS, UNUSED_FIGURES, METRIC_DELIVERIES),
)

METRIC_DAYS = Table(
    name="metric_days",
    description="Counts of raw_metrics, kept by day so that no run has to go through all of it.",
    grain="day that has metrics",
    key=("date",),
    internal=True,
    columns=(
        DATE,
        Column("n_rows", "INTEGER", "Pairs with a row.", 1, required=True),
        Column("n_without_clicks", "INTEGER", "Rows with no clickout.", 0, required=True),
        Column("n_overbooked", "INTEGER", "Rows with bookings above clickouts.", 0, required=True),
        Column("is_counted_twice", "BOOLEAN", "Whether it is there both whole and split up."),
        Column("digest", "UBIGINT", "A hash of the day's figures in raw_metrics."),
    ),
)
