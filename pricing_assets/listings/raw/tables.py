"""The tables that hold a city's listings, calendars, reviews and shapes as they were read.

Rows are stored once, under the ledger's `content` number. The raw tables are views that show the
ones in use, so a snapshot can be dated anew, set aside or taken back without moving any.
"""

import re
from dataclasses import replace

from pricing_assets.ledger.tables import (
    CONTENT,
    DETAIL,
    LOADED_FILE,
    REASON,
    SOURCE_FILE,
    SOURCE_ROW,
    ledger_table,
)
from pricing_assets.listings.raw.columns import LISTING_COLUMNS, QUOTE_COLUMNS
from pricing_assets.warehouse.reader import sql_beside
from pricing_assets.warehouse.schema import Column, Table, identifier

SNAPSHOT_DATE = Column("snapshot_date", "DATE", "The day the snapshot stands for.", required=True)
LISTING_ID = Column("listing_id", "VARCHAR", "The listing.", required=True)
PRICE_REASONS = ("unreadable price", "no price", "price not above zero")
"""A row rejected for one of these is still a listing, and gets a recommendation."""
SAME_PLACE_DEGREES = 0.01
"""About a kilometre. A listing does not move further, whatever its id says."""
_NEVER_NULL = ("listing_id", "latitude", "longitude", "room_type")
# A newer file may leave out a listing's details. Its calendar and its reviews must be its own.
_LASTING = ", ".join(
    f"coalesce(newer.{name}, priced.{name}) AS {name}"
    for name in (column.name for column in LISTING_COLUMNS)
    if not re.search("price|availab|occupancy|reviews|_nights|last_", name)
)
_LISTING_NAMES = ", ".join(identifier(column.name) for column in LISTING_COLUMNS)

CITY_LEDGER = ledger_table("city_ledger", "a city's files")

LISTING_ENTRIES = Table(
    name="listing_entries",
    description="The rows of every listings file in the ledger, whether it is in use or not.",
    grain="row of a file",
    key=("content", "source_row"),
    internal=True,
    columns=(
        CONTENT,
        SOURCE_ROW,
        *LISTING_COLUMNS,
        *QUOTE_COLUMNS,
        replace(REASON, required=False),
        DETAIL,
    ),
)

LISTING_FILES = Table(
    name="listing_files",
    description="The file that each snapshot was read from.",
    grain="snapshot",
    key=("snapshot_date",),
    preview="ORDER BY snapshot_date DESC",
    columns=(
        SNAPSHOT_DATE,
        Column("dated_by", "VARCHAR", "file name, last_scraped, last_review or first load."),
        *LOADED_FILE,
        Column("n_usable", "INTEGER", "Rows that are not rejected.", 0, required=True),
        Column("n_rounded_ids", "INTEGER", "Rows whose id a spreadsheet had rounded.", 0),
        Column("prices_are_quotes", "BOOLEAN", "Whether its prices are quotes for a stay."),
        Column("is_trusted", "BOOLEAN", "False if it is set aside, and so not modelled."),
        CONTENT,
    ),
)

RAW_LISTINGS = Table(
    name="raw_listings",
    description="Every row of every snapshot, typed. A cell that cannot be read is null.",
    grain="row of a snapshot",
    key=("snapshot_date", "source_row"),
    columns=(SNAPSHOT_DATE, SOURCE_FILE, SOURCE_ROW, *LISTING_COLUMNS, *QUOTE_COLUMNS),
    view=sql_beside(__file__, "raw_listings").format(listing_columns=_LISTING_NAMES),
    sources=(LISTING_ENTRIES, LISTING_FILES),
)

REJECTED_LISTINGS = Table(
    name="rejected_listings",
    description=(
        "The rows of raw_listings that no model is fitted on. Those that lack only a price "
        "still get a recommendation."
    ),
    grain="unusable row",
    key=("snapshot_date", "source_row"),
    preview="ORDER BY snapshot_date DESC, reason = 'no price', source_row",
    columns=(SNAPSHOT_DATE, SOURCE_FILE, SOURCE_ROW, LISTING_COLUMNS[0], REASON, DETAIL),
    view=sql_beside(__file__, "rejected_listings"),
    sources=(LISTING_ENTRIES, LISTING_FILES),
)

MODELLED_LISTINGS = Table(
    name="modelled_listings",
    description=(
        "The listings of the newest snapshot that has prices and is not set aside. The price is "
        "null unless it is above zero. A quote for a stay is restated as a nightly price."
    ),
    grain="listing with a usable location, priced or not",
    key=("listing_id",),
    columns=(
        SNAPSHOT_DATE,
        *(replace(column, required=column.name in _NEVER_NULL) for column in LISTING_COLUMNS),
    ),
)

OPEN_CALENDARS = Table(
    name="open_calendars",
    description="The free nights of listings that the newest listings file wrongly calls closed.",
    grain="such listing",
    key=("listing_id",),
    internal=True,
    columns=(
        LISTING_ID,
        *(
            Column(f"open_{n}", "INTEGER", f"Free nights among the calendar's first {n}.", 0, n)
            for n in (30, 60, 90, 365)
        ),
    ),
)

CURRENT_LISTINGS = Table(
    name="current_listings",
    description=(
        "The listings of the newest snapshot that is not set aside. If it has no prices, each "
        "keeps the one that it has in modelled_listings, and any details that the file lacks. "
        "One that the file calls closed has its calendar's free nights."
    ),
    grain=MODELLED_LISTINGS.grain,
    key=("listing_id",),
    internal=True,
    columns=MODELLED_LISTINGS.columns,
    view=sql_beside(__file__, "current_listings").format(
        listing_columns=_LISTING_NAMES,
        lasting_columns=_LASTING,
        price_reasons=PRICE_REASONS,
        degrees=SAME_PLACE_DEGREES,
    ),
    sources=(MODELLED_LISTINGS, LISTING_ENTRIES, LISTING_FILES, OPEN_CALENDARS),
)

_RUN_OF_NIGHTS = (
    Column("first_date", "DATE", "The first night of the run.", required=True),
    Column("last_date", "DATE", "Its last night, inclusive.", required=True),
    Column("is_available", "BOOLEAN", "False if the nights are booked or blocked."),
    Column("price", "DOUBLE", "The price of each night, where the calendar gives one."),
    Column("minimum_nights", "INTEGER", "The shortest stay that may start on these nights."),
)

_RUN_TYPE = f"STRUCT({', '.join(f'{column.name} {column.type}' for column in _RUN_OF_NIGHTS)})"

# A list for each listing takes a third of the memory of a row for each run.
CALENDAR_ENTRIES = Table(
    name="calendar_entries",
    description="The nights of every calendar in the ledger, whether it is in use or not.",
    grain="list of one listing's runs in a file",
    key=(),  # a long file is stored in slices, and a listing may straddle two
    internal=True,
    columns=(CONTENT, LISTING_ID, Column("runs", f"{_RUN_TYPE}[]", "Its runs of like nights.")),
)

CALENDAR_LINKS = Table(
    name="calendar_links",
    description="The calendar that each listing's nights are taken from.",
    grain="snapshot and listing with a calendar",
    key=("snapshot_date", "listing_id"),
    internal=True,
    columns=(SNAPSHOT_DATE, LISTING_ID, CONTENT),
)

RAW_CALENDAR = Table(
    name="raw_calendar",
    description="Each snapshot's calendar, with consecutive nights that are alike as one row.",
    grain="snapshot, listing and run of like nights",
    key=("snapshot_date", "listing_id", "first_date"),
    columns=(SNAPSHOT_DATE, LISTING_ID, *_RUN_OF_NIGHTS),
    view=sql_beside(__file__, "raw_calendar"),
    sources=(CALENDAR_ENTRIES, CALENDAR_LINKS),
)

_DAY_WITH_REVIEWS = (
    LISTING_ID,
    Column("date", "DATE", "The day of the reviews.", required=True),
    Column("n_reviews", "INTEGER", "Reviews on that day.", 1, required=True),
)

REVIEW_ENTRIES = Table(
    name="review_entries",
    description="The days of every reviews file in the ledger, whether it is in use or not.",
    grain="file, listing and day with reviews",
    key=("content", "listing_id", "date"),
    internal=True,
    columns=(CONTENT, *_DAY_WITH_REVIEWS),
)

REVIEW_LINKS = Table(
    name="review_links",
    description="The reviews files that are about this city's listings.",
    grain="reviews file in use",
    key=("content",),
    internal=True,
    columns=(CONTENT,),
)

RAW_REVIEWS = Table(
    name="raw_reviews",
    description="The days on which listings were reviewed, from all downloads together.",
    grain="listing and day with reviews",
    key=("listing_id", "date"),
    columns=_DAY_WITH_REVIEWS,
    view=sql_beside(__file__, "raw_reviews"),
    sources=(REVIEW_ENTRIES, REVIEW_LINKS),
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

SHAPE_ENTRIES = Table(
    name="shape_entries",
    description="The outlines of every shapes file in the ledger, whether it is in use or not.",
    grain="file and neighbourhood",
    key=("content", *NEIGHBOURHOOD_SHAPES.key),
    internal=True,
    columns=(CONTENT, *NEIGHBOURHOOD_SHAPES.columns),
)
