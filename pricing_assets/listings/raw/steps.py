"""The steps that load a city's listings and choose the snapshot to model."""

from pricing_assets.errors import UserError
from pricing_assets.inputs.columns import rejections_sql, warnings_sql
from pricing_assets.inputs.formats import TABLE_ENDINGS, tables_among
from pricing_assets.listings.raw.layout import ListingsReading
from pricing_assets.listings.raw.tables import (
    LISTING_FILES,
    MODELLED_LISTINGS,
    NEIGHBOURHOOD_SHAPES,
    PRICE_REASONS,
    RAW_CALENDAR,
    RAW_LISTINGS,
    RAW_REVIEWS,
    REJECTED_LISTINGS,
)
from pricing_assets.pipeline.settings import Settings
from pricing_assets.pipeline.step import Check, Run, step
from pricing_assets.warehouse.reader import sql_beside

_NEWEST = "snapshot_date = (SELECT max(snapshot_date) FROM listing_files)"

CHECKS = (
    Check(
        name="listings_files_read_cleanly",
        table=RAW_LISTINGS,
        description="Warnings from reading the listings files",
        sql=warnings_sql(LISTING_FILES),
    ),
    Check(
        name="listings_rows_readable",
        table=REJECTED_LISTINGS,
        description="Rows of the newest snapshot that are unreadable, unlocated or repeated",
        # Every real file has listings that ask nothing; that is no fault of the file.
        sql=rejections_sql(REJECTED_LISTINGS, f"{_NEWEST} AND reason NOT IN {PRICE_REASONS[1:]}"),
    ),
)


@step(writes=[RAW_LISTINGS, REJECTED_LISTINGS, LISTING_FILES], checks=CHECKS, files="*")
def load_listings(run: Run, settings: ListingsReading) -> None:
    """Read the listings files that are new or changed. Each is one snapshot."""
    from pricing_assets.listings.raw.loading import load_snapshots

    files, note = tables_among(run.files, TABLE_ENDINGS)
    n_read = load_snapshots(run.tables, files, settings, run.forced)
    snapshots = run.tables.rows("SELECT source_file, n_usable FROM listing_files ORDER BY ALL")
    if not snapshots:
        raise UserError(f"The folder has no listings file. {note}".strip())
    if not any(n_usable for _, n_usable in snapshots):
        names = ", ".join(name for name, _ in snapshots)
        raise UserError(f"{names}: no row has a price. Add a snapshot that has prices.")
    run.report(RAW_LISTINGS, {"snapshots": len(snapshots), "files_read": n_read}, note=note)


@step(reads=[RAW_LISTINGS, REJECTED_LISTINGS, LISTING_FILES], writes=[MODELLED_LISTINGS])
def choose_snapshot(run: Run, settings: Settings) -> None:
    """Take the listings of the newest snapshot that has prices."""
    [(day, name)] = run.tables.rows(
        "SELECT max(snapshot_date), max_by(source_file, snapshot_date) "
        "FROM listing_files WHERE n_usable > 0"
    )
    select = sql_beside(__file__, "modelled_listings")
    run.tables.write(MODELLED_LISTINGS, select, day=day, price_reasons=list(PRICE_REASONS))
    [(n_priced, median)] = run.tables.rows(
        "SELECT count(price), median(price) FROM modelled_listings"
    )
    figures = {"priced_listings": n_priced, "median_price": median or 0}
    run.report(MODELLED_LISTINGS, figures, note=f"The models use {name}, dated {day}.")


@step(reads=[LISTING_FILES], writes=[RAW_CALENDAR, RAW_REVIEWS, NEIGHBOURHOOD_SHAPES])
def load_extras(run: Run, settings: Settings) -> None:
    """Read the calendars, reviews and neighbourhood shapes."""


STEPS = (load_listings, load_extras, choose_snapshot)
