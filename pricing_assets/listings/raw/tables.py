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
        Column("prices_are_quotes", "BOOLEAN", "Whether its prices are quotes for a stay."),
        Column("is_trusted", "BOOLEAN", "False if it is set aside, and so not modelled."),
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

LISTING_ID = Column("listing_id", "VARCHAR", "The listing.", required=True)

RAW_CALENDAR = Table(
    name="raw_calendar",
    description="Each snapshot's calendar, with consecutive nights that are alike as one row.",
    grain="snapshot, listing and run of like nights",
    key=("snapshot_date", "listing_id", "first_date"),
    columns=(
        SNAPSHOT_DATE,
        LISTING_ID,
        Column("first_date", "DATE", "The first night of the run.", required=True),
        Column("last_date", "DATE", "Its last night, inclusive.", required=True),
        Column("is_available", "BOOLEAN", "False if the nights are booked or blocked."),
        Column("price", "DOUBLE", "The price of each night, where the calendar gives one."),
        Column("minimum_nights", "INTEGER", "The shortest stay that may start on these nights."),
    ),
)

RAW_REVIEWS = Table(
    name="raw_reviews",
    description="The days on which listings were reviewed, from all downloads together.",
    grain="listing and day with reviews",
    key=("listing_id", "date"),
    columns=(
        LISTING_ID,
        Column("date", "DATE", "The day of the reviews.", required=True),
        Column("n_reviews", "INTEGER", "Reviews on that day.", 1, required=True),
    ),
)

NEIGHBOURHOOD_SHAPES = Table(
    name="neighbourhood_shapes",
    description="The outlines of the city's neighbourhoods.",
    grain="neighbourhood",
    key=("neighbourhood", "neighbourhood_group"),
    columns=(
        Column("neighbourhood", "VARCHAR", "Its name, as the listings have it.", required=True),
        Column("neighbourhood_group", "VARCHAR", "The borough or district that it lies in."),
        Column("geometry", "VARCHAR", "Its outline, as a GeoJSON geometry.", required=True),
    ),
)
