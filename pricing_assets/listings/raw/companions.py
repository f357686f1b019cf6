"""Matching calendars, reviews and shapes with the snapshots that they came with."""

import json
from datetime import date

import pyarrow as pa

from pricing_assets.ledger.deliveries import Delivery
from pricing_assets.ledger.loading import Ledger, as_table, write_changed, write_rows
from pricing_assets.listings.raw.listing_files import DAYS_APART
from pricing_assets.listings.raw.settings import CityLoading
from pricing_assets.listings.raw.snapshot import BY_FIRST_LOAD, BY_LAST_REVIEW
from pricing_assets.listings.raw.tables import (
    CALENDAR_ENTRIES,
    CALENDAR_LINKS,
    NEIGHBOURHOOD_SHAPES,
    REVIEW_ENTRIES,
    REVIEW_LINKS,
)
from pricing_assets.warehouse.reader import sql_beside
from pricing_assets.warehouse.schema import Table

_DAYS_OF_ONE_SCRAPE = 7
_TIES = pa.schema(
    [("content", pa.int32()), ("snapshot_date", pa.date32()), ("precedence", pa.int32())]
)


def link_calendars(ledger: Ledger, settings: CityLoading) -> None:
    """Tie each calendar to the snapshot of its listings that is nearest in date."""
    calendars = ledger.deliveries.live("calendar")
    if not calendars and not ledger.forgot:
        return
    matches = _matching_snapshots(ledger, CALENDAR_ENTRIES)
    snapshots = ledger.tables.rows("SELECT snapshot_date, dated_by FROM listing_files ORDER BY ALL")
    nearest: dict[Delivery, tuple[int, date]] = {}
    for calendar in calendars:
        options = [
            (gap, day)
            for day, dated_by in snapshots
            if (calendar.content, day) in matches
            and (gap := _days_apart(calendar, day, dated_by)) is not None
        ]
        if options:
            nearest[calendar] = min(options)

    copies = ledger.deliveries.copies()
    ties: list[dict[str, object]] = []
    for calendar in sorted(calendars, key=lambda delivery: delivery not in copies):
        calendar.set_aside = "No snapshot has its listings and its date. Add that listings file."
        if calendar not in nearest:
            continue
        gap, day = nearest[calendar]
        if gap <= _DAYS_OF_ONE_SCRAPE + min(g for g, other in nearest.values() if other == day):
            calendar.set_aside = None
            ties.append(
                {"content": calendar.content, "snapshot_date": day, "precedence": len(ties)}
            )
    select = sql_beside(__file__, "calendar_links")
    write_changed(ledger.tables, CALENDAR_LINKS, select, ties=pa.Table.from_pylist(ties, _TIES))


def link_reviews(ledger: Ledger, settings: CityLoading) -> None:
    """Use every reviews file that is about the listings of a trusted snapshot."""
    files = ledger.deliveries.live("reviews")
    if not files and not ledger.forgot:
        return
    trusted = ledger.tables.rows("SELECT snapshot_date FROM listing_files WHERE is_trusted")
    matches = _matching_snapshots(ledger, REVIEW_ENTRIES)
    used = {content for content, day in matches if (day,) in trusted}
    for file in files:
        is_foreign = file.n_usable and file.content not in used
        file.set_aside = "No snapshot in use has the listings it reviews." if is_foreign else None
    write_rows(ledger.tables, REVIEW_LINKS, [{"content": content} for content in used])


def choose_shapes(ledger: Ledger, settings: CityLoading) -> None:
    if (files := ledger.deliveries.live("shapes")) or ledger.forgot:
        select = sql_beside(__file__, "neighbourhood_shapes")
        write_changed(ledger.tables, NEIGHBOURHOOD_SHAPES, select, deliveries=as_table(files))


def _matching_snapshots(ledger: Ledger, entries: Table) -> set[tuple[int, date]]:
    """Pairs of content and snapshot date. Leaves the temporary table `mentioned_listings`."""
    ledger.tables.execute(
        "CREATE OR REPLACE TEMP TABLE mentioned_listings AS "
        f"SELECT DISTINCT content, listing_id FROM {entries.name}"
    )
    return set(ledger.tables.rows(sql_beside(__file__, "matching_files")))


def _days_apart(calendar: Delivery, snapshot: date, dated_by: str) -> int | None:
    """None if they cannot be of one download."""
    facts = json.loads(calendar.facts)
    days = [date.fromisoformat(day) for day in (facts["snapshot_date"], facts["first_date"]) if day]
    gap = min((abs((day - snapshot).days) for day in days), default=DAYS_APART)
    # The day of the first load says nothing of the scrape, and the last review only a little.
    allowed = {BY_FIRST_LOAD: gap, BY_LAST_REVIEW: 2 * DAYS_APART}
    return gap if gap <= allowed.get(dated_by, DAYS_APART) else None
