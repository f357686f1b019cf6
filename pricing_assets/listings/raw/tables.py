"""The tables that hold listings as they were read."""

from dataclasses import replace

from pricing_assets.inputs.columns import DETAIL, LOADED_FILE, REASON, SOURCE_FILE, SOURCE_ROW
from pricing_assets.listings.raw.columns import LISTING_COLUMNS
from pricing_assets.warehouse.schema import Column, Table

SNAPSHOT_DATE = Column("snapshot_date", "DATE", "The day the snapshot stands for.", required=True)
PRICE_REASONS = ("unreadable price", "no price", "price not above zero")
"""A row rejected for one of these is still a listing, and gets a recommendation."""
_NEVER_NULL = ("listing_id", "latitude", "longitude", "room_type")

RAW_LISTINGS = Table(
    name="raw_listings",
    description="Every row of every snapshot, typed. A cell that cannot be read is null.",
    grain="row of a snapshot",
    key=("snapshot_date", "source_row"),
    columns=(SNAPSHOT_DATE, SOURCE_FILE, SOURCE_ROW, *LISTING_COLUMNS),
)

REJECTED_LISTINGS = Table(
    name="rejected_listings",
    description=(
        "The rows of raw_listings that no model is fitted on. Those that lack only a price "
        "still get a recommendation."
    ),
    grain="unusable row",
    key=("snapshot_date", "source_row"),
    columns=(SNAPSHOT_DATE, SOURCE_FILE, SOURCE_ROW, LISTING_COLUMNS[0], REASON, DETAIL),
)

LISTING_FILES = Table(
    name="listing_files",
    description="The file that each snapshot was read from.",
    grain="snapshot",
    key=("snapshot_date",),
    columns=(
        SNAPSHOT_DATE,
        Column("dated_by", "VARCHAR", "file name, last_scraped, last_review or first load."),
        *LOADED_FILE,
        Column("n_usable", "INTEGER", "Rows that are not rejected.", 0, required=True),
        Column("n_rounded_ids", "INTEGER", "Rows whose id a spreadsheet had rounded.", 0),
    ),
)

MODELLED_LISTINGS = Table(
    name="modelled_listings",
    description=(
        "The listings of the newest snapshot that has prices. The price is null unless it is "
        "above zero."
    ),
    grain="listing with a usable location, priced or not",
    key=("listing_id",),
    columns=(
        SNAPSHOT_DATE,
        *(replace(column, required=column.name in _NEVER_NULL) for column in LISTING_COLUMNS),
    ),
)
