"""Working out raw_hotels from the ledger."""

from pricing_assets.conversion.raw.settings import MarketReading
from pricing_assets.conversion.raw.tables import (
    HOTEL_ENTRIES,
    HOTEL_FILES,
    HOTEL_REJECTIONS,
    RAW_HOTELS,
    REJECTED_HOTELS,
)
from pricing_assets.ledger.loading import Ledger, Source, as_table, write_rows
from pricing_assets.warehouse.reader import sql_beside


def derive_hotels(ledger: Ledger, settings: MarketReading) -> None:
    if not ledger.read and not ledger.forgot:
        return
    tables, copies = ledger.tables, ledger.deliveries.copies()
    counted = [delivery for delivery in ledger.deliveries.live() if delivery not in copies]
    tables.write(RAW_HOTELS, sql_beside(__file__, "raw_hotels"), deliveries=as_table(counted))
    tables.write(
        REJECTED_HOTELS,
        "SELECT source_file, source_row, reason, detail "
        "FROM hotel_rejections JOIN deliveries USING (content)",
        deliveries=as_table(counted[-1:]),
    )
    write_rows(tables, HOTEL_FILES, map(vars, counted[-1:]))


HOTELS = Source(
    kind="hotels",
    entries={
        HOTEL_ENTRIES: f"SELECT {', '.join(RAW_HOTELS.names)} FROM parsed",
        HOTEL_REJECTIONS: "SELECT source_row, reason, detail FROM rejected",
    },
    derive=derive_hotels,
)
