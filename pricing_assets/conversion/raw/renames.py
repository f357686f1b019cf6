"""Following a campaign, or any other id, through a change of its name."""

from pricing_assets.conversion.raw.entries import Entries
from pricing_assets.conversion.raw.tables import RENAMED_IDS
from pricing_assets.ledger.deliveries import Delivery
from pricing_assets.ledger.loading import Ledger, write_changed
from pricing_assets.warehouse.draft import Draft
from pricing_assets.warehouse.reader import sql_beside


def find_renames(ledger: Ledger, entries: Entries, deliveries: list[Delivery]) -> None:
    """Compare these deliveries' days with what was exported before. Other findings stay."""
    tables, arrivals = ledger.tables, [delivery.arrival for delivery in deliveries]
    select = sql_beside(__file__, "restated_days")
    tables.execute(f"CREATE TEMP TABLE restated_days AS\n{select}", arrivals=arrivals)
    days = [day for (day,) in tables.rows("SELECT DISTINCT date FROM restated_days")]
    if days or tables.rows("FROM renamed_ids LIMIT 1"):
        entries.fetch(days)
        write_changed(tables, RENAMED_IDS, sql_beside(__file__, "renamed_ids"), arrivals=arrivals)


def apply_renames(tables: Draft) -> None:
    """Give `sent_rows` today's ids, one renaming after another."""
    for (arrival,) in tables.rows(
        "SELECT DISTINCT arrival FROM renamed_ids "
        "WHERE last_date >= (SELECT min(date) FROM sent_rows) ORDER BY arrival"
    ):
        tables.execute(sql_beside(__file__, "rename_sent_rows"), arrival=arrival)
