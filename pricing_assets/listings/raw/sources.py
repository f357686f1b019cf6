"""The kinds of file in a city's folder, in the order in which their raw tables are derived."""

from pricing_assets.ledger.loading import Source
from pricing_assets.listings.bookings.files import order_files
from pricing_assets.listings.bookings.tables import RESERVATION_ENTRIES
from pricing_assets.listings.raw.companions import choose_shapes, link_calendars, link_reviews
from pricing_assets.listings.raw.listing_files import choose_files
from pricing_assets.listings.raw.tables import (
    CALENDAR_ENTRIES,
    LISTING_ENTRIES,
    REVIEW_ENTRIES,
    SHAPE_ENTRIES,
)

SOURCES = (
    Source(
        kind="listings",
        entries={
            LISTING_ENTRIES: """
                SELECT parsed.* EXCLUDE (source_file), reason, detail
                FROM parsed LEFT JOIN rejected USING (source_row) ORDER BY source_row
            """
        },
        derive=choose_files,
        facts=("snapshot_date", "dated_by", "n_rounded_ids", "prices_are_quotes"),
    ),
    Source(
        kind="calendar",
        entries={
            CALENDAR_ENTRIES: """
                SELECT listing_id, list(struct_pack(
                    first_date, last_date, is_available, price,
                    minimum_nights := TRY_CAST(minimum_nights AS INTEGER)
                )) AS runs
                FROM parsed GROUP BY listing_id
            """
        },
        derive=link_calendars,
        facts=("snapshot_date", "first_date"),
        rows_at_a_time=1_000_000,
    ),
    Source(
        kind="reviews",
        # Sorted, they compress best.
        entries={REVIEW_ENTRIES: "FROM parsed ORDER BY listing_id, date"},
        derive=link_reviews,
    ),
    Source(kind="shapes", entries={SHAPE_ENTRIES: "FROM parsed"}, derive=choose_shapes),
    Source(
        kind="reservations",
        entries={RESERVATION_ENTRIES: "FROM parsed"},
        derive=order_files,
        facts=("snapshot_date", "dated_by", "producer", "currency"),
    ),
)
