"""The tables that hold hotels and daily metrics as they were read."""

from dataclasses import replace

from pricing_assets.inputs.columns import DETAIL, LOADED_FILE, REASON, SOURCE_FILE, SOURCE_ROW
from pricing_assets.warehouse.schema import Column, Table

SUPERSEDED = "superseded"
"""The reason of a row that a later file has corrected."""

DATE = Column("date", "DATE", "The day of the clickouts.", required=True)
HOTEL_ID = Column("hotel_id", "VARCHAR", "The hotel's id.", required=True)
ADVERTISER_ID = Column("advertiser_id", "VARCHAR", "The advertiser's id.", required=True)
METRIC_COLUMNS = (
    DATE,
    HOTEL_ID,
    ADVERTISER_ID,
    Column("n_clickouts", "BIGINT", "Clicks through to the advertiser.", 0, 1e12, required=True),
    Column("n_bookings", "DOUBLE", "Bookings; may exceed the clickouts.", 0, 1e12, required=True),
)
OPTIONAL_METRICS = (
    Column("cost", "DOUBLE", "What the clickouts cost; null if the file does not say."),
    Column("revenue", "DOUBLE", "What the bookings brought; null if the file does not say."),
    Column("impressions", "DOUBLE", "Times the offer was shown; null if the file does not say."),
    Column("signals", "MAP(VARCHAR, DOUBLE)", "The file's other numeric columns, by header."),
)
ARRIVAL = Column("arrival", "INTEGER", "The order of arrival: higher is later.", required=True)
EXPORT_DATE = Column("export_date", "DATE", "The last day in the files that arrived together.")

RAW_HOTELS = Table(
    name="raw_hotels",
    description="The hotels file, typed. Empty where the market has none.",
    grain="hotel",
    key=("hotel_id",),
    columns=(
        HOTEL_ID,
        Column("stars", "DOUBLE", "Star level.", 0, 10),
        Column("n_reviews", "BIGINT", "Guest reviews.", 0, 1e12),
        Column("rating", "DOUBLE", "Guest rating, on the file's own scale.", 0, 100),
        Column("city_id", "VARCHAR", "The id of the hotel's city."),
    ),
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
    description="The file that the hotels were read from.",
    grain="hotels file",
    key=("source_file",),
    columns=LOADED_FILE,
)

RAW_METRICS = Table(
    name="raw_metrics",
    description=(
        "Daily clickouts and bookings, uncapped, rows without clicks included. Where files "
        "overlap, the one whose name sorts last wins."
    ),
    grain="day and pair",
    key=("date", "hotel_id", "advertiser_id"),
    columns=(*METRIC_COLUMNS, *OPTIONAL_METRICS, SOURCE_FILE, SOURCE_ROW),
)

REJECTED_METRICS = Table(
    name="rejected_metrics",
    description=(
        "The rows of metrics files that are not in raw_metrics: unreadable, repeated, or "
        "superseded by a later file. They keep whatever values could be read."
    ),
    grain="unusable row",
    # An overwritten file keeps its earlier days, so a row number can occur more than once.
    key=("source_file", "source_row", "date", "hotel_id", "advertiser_id", "reason"),
    columns=(
        SOURCE_FILE,
        SOURCE_ROW,
        REASON,
        DETAIL,
        *(replace(column, required=False) for column in METRIC_COLUMNS),
    ),
)

METRIC_FILES = Table(
    name="metric_files",
    description="The metrics files that have been read, each as it last was.",
    grain="metrics file",
    key=("source_file",),
    columns=(
        *LOADED_FILE,
        Column("first_date", "DATE", "The file's first day; null if it has no rows."),
        Column("last_date", "DATE", "The file's last day."),
    ),
)

METRIC_DAYS = Table(
    name="metric_days",
    description="Counts of raw_metrics, kept by day so that no run has to go through all of it.",
    grain="day that has metrics",
    key=("date",),
    columns=(
        DATE,
        Column("n_rows", "INTEGER", "Pairs with a row.", 1, required=True),
        Column("n_without_clicks", "INTEGER", "Rows with no clickout.", 0, required=True),
        Column("n_overbooked", "INTEGER", "Rows with bookings above clickouts.", 0, required=True),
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
    columns=(*METRIC_COLUMNS, *OPTIONAL_METRICS, ARRIVAL, EXPORT_DATE, SOURCE_FILE, SOURCE_ROW),
)

METRIC_DELIVERIES = Table(
    name="metric_deliveries",
    description="Every version of a metrics file that has arrived.",
    grain="version of a file",
    key=("arrival",),
    columns=(
        ARRIVAL,
        SOURCE_FILE,
        EXPORT_DATE,
        Column("days", "DATE[]", "The days for which it has usable rows."),
    ),
)
