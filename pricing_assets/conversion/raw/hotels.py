"""Working out raw_hotels from the ledger."""

from pricing_assets.conversion.raw.settings import MarketReading
from pricing_assets.conversion.raw.tables import (
    HOTEL_ENTRIES,
    HOTEL_FILES,
    HOTEL_REJECTIONS,
    RAW_HOTELS,
    REJECTED_HOTELS,
)
from pricing_assets.ledger.deliveries import Delivery
from pricing_assets.ledger.loading import Ledger, Source, as_table, write_rows
from pricing_assets.warehouse.reader import sql_beside


def derive_hotels(ledger: Ledger, settings: MarketReading) -> None:
    if not ledger.read and not ledger.forgot:
        return
    tables, copies = ledger.tables, _copies(ledger)
    counted = [delivery for delivery in ledger.deliveries.live() if delivery not in copies]
    tables.write(RAW_HOTELS, sql_beside(__file__, "raw_hotels"), deliveries=as_table(counted))
    tables.write(
        REJECTED_HOTELS,
        "SELECT source_file, source_row, reason, detail "
        "FROM hotel_rejections JOIN deliveries USING (content)",
        deliveries=as_table(counted[-1:]),
    )
    write_rows(tables, HOTEL_FILES, map(vars, counted[-1:]))


def _copies(ledger: Ledger) -> set[Delivery]:
    """New names for earlier rows, in any format. To overwrite a file is always meant."""
    select = (
        f"SELECT content, sum(hash(hash({', '.join(RAW_HOTELS.names)}))) "
        "FROM hotel_entries GROUP BY content"
    )
    digests = dict(ledger.tables.rows(select))
    alike = ledger.deliveries.copies(lambda delivery: digests.get(delivery.content))
    # Formats 1 and 2 knew a copy only by its bytes, and their figures stay.
    return {d for d in alike if d.series is None} | ledger.deliveries.copies()


HOTELS = Source(
    kind="hotels",
    entries={
        HOTEL_ENTRIES: f"SELECT {', '.join(RAW_HOTELS.names)} FROM parsed",
        HOTEL_REJECTIONS: "SELECT source_row, reason, detail FROM rejected",
    },
    derive=derive_hotels,
)
