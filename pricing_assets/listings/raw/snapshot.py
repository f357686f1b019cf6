"""One listings file as a snapshot: its rows, which of them are unusable, and its date."""

from dataclasses import dataclass
from datetime import date

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pricing_assets.errors import UserError
from pricing_assets.inputs.dates import date_in_name
from pricing_assets.inputs.repeats import reject_repeats
from pricing_assets.inputs.rows import Rows
from pricing_assets.listings.raw.identity import identified
from pricing_assets.listings.raw.tables import PRICE_REASONS

BY_NAME, BY_FIRST_LOAD = "file name", "first load"


@dataclass(frozen=True)
class Snapshot:
    rows: Rows
    table: pa.Table
    n_rounded_ids: int
    day: date | None
    """None if neither the file's name nor its rows give one."""
    dated_by: str

    @property
    def usable_prices(self) -> pa.ChunkedArray:
        return self.table["price"].filter(~self.rows.is_rejected)


def snapshot_of(rows: Rows) -> Snapshot:
    if not len(rows):
        raise UserError(f"{rows.name}: it has a header but no rows.")
    table, n_rounded_ids = identified(rows)
    unreadable, missing, not_positive = PRICE_REASONS
    price = rows.columns["price"]
    is_priced = price.rows_where([bool(value and value > 0) for value in price.values])

    reject_bad_locations(rows, table)
    rows.refuse_if_mostly_rejected()
    if 2 * (price.is_unreadable() | rows.is_rejected).sum() > len(rows):
        rows.reject_cells("price", price.is_unreadable(), unreadable)
        rows.refuse_if_mostly_rejected()
    day, dated_by = _date(rows, table)
    # Duplicates come before prices: an unpriced duplicate must not pass for an unpriced listing.
    ranked = table.append_column("is_priced", pa.array(is_priced))
    n_clashing = reject_repeats(rows, ranked, ["listing_id"], prefer=["is_priced", "last_scraped"])
    rows.warn_of_unreadable_cells()
    rows.reject_cells("price", price.is_unreadable(), unreadable)
    rows.reject_cells("price", price.is_null(), missing)
    rows.reject_cells("price", ~is_priced, not_positive)

    _warn(rows, n_rounded_ids, n_clashing)
    return Snapshot(rows, table, n_rounded_ids, day, dated_by)


def reject_bad_locations(rows: Rows, table: pa.Table) -> None:
    for name in ("latitude", "longitude"):
        rows.reject_cells(name, rows.columns[name].is_unreadable(), f"unreadable {name}")
        rows.reject_cells(name, rows.columns[name].is_null(), f"no {name}")
    # Exports write 0, 0 for a place that could not be found.
    at_zero = (table["latitude"].to_numpy() == 0) & (table["longitude"].to_numpy() == 0)
    rows.reject_cells("latitude", at_zero, "location is 0, 0")


def _date(rows: Rows, table: pa.Table) -> tuple[date | None, str]:
    if day := date_in_name(rows.name):
        return day, BY_NAME
    for name in ("last_scraped", "last_review"):
        if day := pc.max(table[name].filter(~rows.is_rejected)).as_py():
            return day, name
    return None, BY_FIRST_LOAD


def _warn(rows: Rows, n_rounded_ids: int, n_clashing: int) -> None:
    if rows.is_rejected.all():
        rows.warnings.append("No row has a price, so no model can use this snapshot.")
    if n_rounded_ids:
        rows.warnings.append(
            f"A spreadsheet has rounded {n_rounded_ids:,} listing ids "
            f"({rows.place('listing_id', rows.columns['listing_id'].is_rounded_id())}). "
            "Each was made unique, but will not match the true id in another file."
        )
    if "host_id" in rows.columns and np.any(rounded := rows.columns["host_id"].is_rounded_id()):
        rows.warnings.append(
            f"A spreadsheet has rounded {rounded.sum():,} host ids "
            f"({rows.place('host_id', rounded)}). Hosts that now share one count as one host."
        )
    if n_clashing:
        rows.warnings.append(f"{n_clashing:,} rows share an id with a row that differs from them.")
