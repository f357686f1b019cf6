"""Which rows of one hotels or metrics file can be used."""

from collections.abc import Sequence

import pyarrow as pa

from pricing_assets.conversion.raw.tables import RAW_HOTELS, RAW_METRICS
from pricing_assets.errors import UserError
from pricing_assets.inputs.repeats import reject_repeats
from pricing_assets.inputs.rows import Rows


def vet_hotels(rows: Rows) -> pa.Table:
    """Reject what cannot be used, and return all rows. A hotel's most reviewed row stays."""
    table = _vet(rows, RAW_HOTELS.key, prefer=["n_reviews"])
    rows.warn_of_unreadable_cells()
    if absent := [name for name in RAW_HOTELS.names if name not in rows.columns]:
        rows.warnings.append(f"It has no column {' or '.join(absent)}.")
    return table


def vet_metrics(rows: Rows) -> pa.Table:
    """Likewise. Counts only grow as late events arrive, so of a key's rows the highest stays."""
    return _vet(rows, RAW_METRICS.key, prefer=["n_clickouts", "n_bookings"])


def _vet(rows: Rows, key: Sequence[str], prefer: Sequence[str]) -> pa.Table:
    if not len(rows):
        rows.warnings.append("It has a header but no rows.")
    for name, column in rows.columns.items():
        header = column.field.headers[0]
        if column.field.is_needed:
            rows.reject_cells(name, column.is_unreadable(), f"unreadable {header}")
            rows.reject_cells(name, column.is_null(), f"no {header}")
        if (
            column.field.kind == "id"
            and (rounded := column.is_rounded_id() & ~rows.is_rejected).any()
        ):
            raise UserError(
                f"{rows.name}: a spreadsheet has rounded its ids ({rows.place(name, rounded)}), so "
                "rows can no longer be told apart. Export it again with the ids as text."
            )
    rows.refuse_if_mostly_rejected()
    table = rows.table()
    n_clashing = reject_repeats(rows, table, key, prefer)
    # So many that the file must be split by something more, such as device or hour.
    if n_clashing > max(len(rows) / 2, 10):
        raise UserError(
            f"{rows.name}: {n_clashing:,} of its {len(rows):,} rows share their {', '.join(key)} "
            "with a row that has other values. Combine them into one row each."
        )
    return table
