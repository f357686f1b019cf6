"""The rows of the days that a run works on, whether it has just read them or they were stored.

A file's rows for one day are kept once, under their digest, however many files have them: in
raw_metrics itself if they are the day's only version, and otherwise in metric_entries.
"""

from collections.abc import Iterable
from datetime import date

from pricing_assets.conversion.raw.tables import METRIC_ENTRIES
from pricing_assets.ledger.loading import Ledger, staged
from pricing_assets.warehouse.reader import sql_beside


class Entries:
    """Looks after `staged_metric_entries`, which starts with the versions that are new."""

    def __init__(self, ledger: Ledger):
        ledger.stage(METRIC_ENTRIES)
        self._tables = ledger.tables
        self._fetched: set[date] = set()

    def fetch(self, days: Iterable[date]) -> None:
        """Add the stored versions of these days."""
        if due := sorted(set(days) - self._fetched):
            self._tables.execute(
                f"INSERT INTO {staged(METRIC_ENTRIES)} BY NAME (\n"
                f"{sql_beside(__file__, 'stored_entries')}\n)",
                days=due,
                first=due[0],
                last=due[-1],
            )
            self._fetched.update(due)

    def store(self, days: list[date]) -> None:
        """Keep the versions that raw_metrics no longer holds, given `day_states`."""
        tables, span = self._tables, {"days": days, "first": days[0], "last": days[-1]}
        if tables.rows(sql_beside(__file__, "lost_entries"), **span):
            raise RuntimeError("The ledger lists rows that are not stored.")  # files may be gone
        changes = tables.rows(sql_beside(__file__, "entries_to_change"), **span)
        if changes:
            tables.write(
                METRIC_ENTRIES,
                f"SELECT * EXCLUDE (content) FROM {staged(METRIC_ENTRIES)} "
                "WHERE digest IN (SELECT unnest($added::UBIGINT[]))",
                ("digest", [digest for digest, _ in changes]),
                added=[digest for digest, is_wanted in changes if is_wanted],
            )
        tables.execute(f"DROP TABLE {staged(METRIC_ENTRIES)}")
