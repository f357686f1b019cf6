"""The steps that load a city's files and choose the snapshot to model."""

from pricing_assets.errors import UserError
from pricing_assets.inputs.files import CALENDAR_ENDINGS, SHAPE_ENDINGS, TABLE_ENDINGS, tables_among
from pricing_assets.ledger.checks import rejections_sql, set_aside_sql, warnings_sql
from pricing_assets.listings.bookings.tables import RESERVATION_ENTRIES, RESERVATION_FILES
from pricing_assets.listings.raw.settings import CityLoading
from pricing_assets.listings.raw.tables import (
    CALENDAR_ENTRIES,
    CALENDAR_LINKS,
    CITY_LEDGER,
    CURRENT_LISTINGS,
    LISTING_ENTRIES,
    LISTING_FILES,
    MODELLED_LISTINGS,
    NEIGHBOURHOOD_SHAPES,
    OPEN_CALENDARS,
    PRICE_REASONS,
    RAW_CALENDAR,
    RAW_LISTINGS,
    RAW_REVIEWS,
    REJECTED_LISTINGS,
    REVIEW_ENTRIES,
    REVIEW_LINKS,
    SHAPE_ENTRIES,
)
from pricing_assets.pipeline.settings import Settings
from pricing_assets.pipeline.step import Check, Run, step

_NEWEST = "snapshot_date = (SELECT max(snapshot_date) FROM listing_files WHERE is_trusted)"

_WHAT_A_DOWNLOAD_ADDS = (
    "The city has reservations and no priced listings. An Inside Airbnb download would add market "
    "prices, comparables, advice and a rate for each night."
)

CHECKS = (
    Check(
        name="listings_files_read_cleanly",
        table=RAW_LISTINGS,
        description="Warnings from reading the city's files",
        sql=warnings_sql(CITY_LEDGER),
    ),
    Check(
        name="files_set_aside",
        table=RAW_LISTINGS,
        description="Files that are kept but set aside",
        sql=set_aside_sql(CITY_LEDGER),
    ),
    Check(
        name="listings_rows_readable",
        table=REJECTED_LISTINGS,
        description="Rows of the newest snapshot that are unreadable, unlocated or repeated",
        # Every real file has listings that ask nothing; that is no fault of the file.
        sql=rejections_sql(REJECTED_LISTINGS, f"{_NEWEST} AND reason NOT IN {PRICE_REASONS[1:]}"),
    ),
)

_LINEAGE = {
    CITY_LEDGER: [],
    LISTING_ENTRIES: [CITY_LEDGER],
    CALENDAR_ENTRIES: [CITY_LEDGER],
    REVIEW_ENTRIES: [CITY_LEDGER],
    SHAPE_ENTRIES: [CITY_LEDGER],
    RESERVATION_ENTRIES: [CITY_LEDGER],
    RESERVATION_FILES: [CITY_LEDGER],
    LISTING_FILES: [CITY_LEDGER, LISTING_ENTRIES],
    CALENDAR_LINKS: [CITY_LEDGER, CALENDAR_ENTRIES, LISTING_ENTRIES, LISTING_FILES],
    REVIEW_LINKS: [REVIEW_ENTRIES, LISTING_ENTRIES, LISTING_FILES],
    NEIGHBOURHOOD_SHAPES: [CITY_LEDGER, SHAPE_ENTRIES, LISTING_ENTRIES, LISTING_FILES],
}


@step(
    writes=[RAW_LISTINGS, REJECTED_LISTINGS, RAW_CALENDAR, RAW_REVIEWS, *_LINEAGE],
    checks=CHECKS,
    files="*",
    lineage=_LINEAGE,
)
def load_listings(run: Run, settings: CityLoading) -> None:
    """Read the listings, calendars, reviews, shapes and reservations that are new or changed."""
    from pricing_assets.ledger.loading import load
    from pricing_assets.listings.raw.sources import SOURCES
    from pricing_assets.listings.raw.vetting import read_city_file

    files, passed_over = tables_among(
        run.files, (*TABLE_ENDINGS, *SHAPE_ENDINGS, *CALENDAR_ENDINGS)
    )
    ledger = load(
        run,
        CITY_LEDGER,
        SOURCES,
        files,
        lambda file: read_city_file(file.path, settings, file.name, run.partition),
        settings,
    )
    note = " ".join([*ledger.notes(), passed_over]).strip()
    snapshots = run.tables.rows("SELECT source_file, n_usable FROM listing_files ORDER BY ALL")
    run.report(RAW_LISTINGS, {"snapshots": len(snapshots), "files_read": ledger.n_read}, note=note)
    run.is_empty = not any(n_usable for _, n_usable in snapshots)
    if not run.is_empty or ledger.had_forgotten:
        return
    if ledger.deliveries.live("reservations"):
        run.report(RAW_LISTINGS, note=_WHAT_A_DOWNLOAD_ADDS)
        return
    if not snapshots:
        raise UserError(f"listings/{run.partition} has no listings file. {note}".strip())
    names = ", ".join(name for name, _ in snapshots)
    raise UserError(f"{names}: no row has a price. Add a snapshot that has prices.")


@step(
    reads=[
        *(RAW_LISTINGS, REJECTED_LISTINGS, LISTING_ENTRIES, LISTING_FILES),
        *(RAW_CALENDAR, CALENDAR_LINKS, RAW_REVIEWS, NEIGHBOURHOOD_SHAPES),
    ],
    writes=[MODELLED_LISTINGS, OPEN_CALENDARS, CURRENT_LISTINGS],
)
def choose_snapshot(run: Run, settings: Settings) -> None:
    """Take the listings of the newest snapshot that has prices and is not set aside."""
    from pricing_assets.listings.raw.modelled import write_modelled

    write_modelled(run)


STEPS = (load_listings, choose_snapshot)
