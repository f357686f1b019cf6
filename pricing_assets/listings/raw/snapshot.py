"""One listings file as a snapshot: its rows, which of them are unusable, and its date."""

import json
import math
import re
from dataclasses import replace
from datetime import date, timedelta

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pricing_assets.errors import UserError
from pricing_assets.inputs.contents import Contents
from pricing_assets.inputs.dates import date_in_name
from pricing_assets.inputs.layout import simplified
from pricing_assets.inputs.parsed_file import ParsedFile
from pricing_assets.inputs.repeats import reject_repeats
from pricing_assets.listings.raw.identity import identified
from pricing_assets.listings.raw.tables import PRICE_REASONS

BY_NAME, BY_LAST_REVIEW, BY_FIRST_LOAD = "file name", "last_review", "first load"

_LOGARITHM = re.compile(r"(?:^|[\W_])(?:log|ln)(?:10|1p)?(?:$|[\W_]|price)", re.IGNORECASE)
# A date is a stray if it is among the latest few, and the rest end long before it.
_MOST_STRAYS = 0.02
_STRAY_GAP = timedelta(days=180)
_FEWEST_TO_JUDGE = 20


def vet_listings(file: ParsedFile) -> Contents:
    if not len(file):
        raise UserError("it has a header but no rows.")
    _undo_logarithm(file)
    _drop_stray_dates(file)
    if quotes := file.columns.get("quoted_discount"):
        file.columns["quoted_discount"] = replace(quotes, values=[*map(_discount, quotes.values)])
    table, n_rounded_ids = identified(file)
    unreadable, missing, not_positive = PRICE_REASONS
    price = file.columns["price"]
    is_priced = price.rows_where([bool(value and value > 0) for value in price.values])

    reject_bad_locations(file, table)
    file.refuse_if_mostly_rejected()
    if 2 * (price.is_unreadable() | file.is_rejected).sum() > len(file):
        file.reject_cells("price", price.is_unreadable(), unreadable)
        file.refuse_if_mostly_rejected()
    day, dated_by = _date(file, table)
    # Duplicates come before prices: an unpriced duplicate must not pass for an unpriced listing.
    ranked = table.append_column("is_priced", pa.array(is_priced))
    n_clashing = reject_repeats(file, ranked, "listing_id", prefer=["is_priced", "last_scraped"])
    file.warn_of_unreadable_cells()
    file.reject_cells("price", price.is_unreadable(), unreadable)
    file.reject_cells("price", price.is_null(), missing)
    file.reject_cells("price", ~is_priced, not_positive)
    _warn(file, n_rounded_ids, n_clashing)

    contents = file.contents(
        table,
        snapshot_date=day,
        dated_by=dated_by,
        n_rounded_ids=n_rounded_ids,
        prices_are_quotes=any(simplified(h).startswith("pricequote") for h in file.header.cells),
    )
    # Rejected rows go by the ids that they were given.
    rows = np.searchsorted(file.row_numbers, contents.rejected["source_row"].to_numpy())
    rejected = contents.rejected.drop_columns("listing_id")
    return replace(
        contents, rejected=rejected.append_column("listing_id", table["listing_id"].take(rows))
    )


def reject_bad_locations(file: ParsedFile, table: pa.Table) -> None:
    file.require("latitude", "longitude")
    # Exports write 0, 0 for a place that could not be found.
    at_zero = (table["latitude"].to_numpy() == 0) & (table["longitude"].to_numpy() == 0)
    file.reject_cells("latitude", at_zero, "location is 0, 0")


def _undo_logarithm(file: ParsedFile) -> None:
    """Prepared data sets hold log_price. The right base is the one that gives whole prices."""
    header = file.header.cells[file.header.places["price"][0]]
    price = file.columns["price"]
    logs = np.array(price.values, float)
    if not _LOGARITHM.search(header) or not (logs < 25).any():
        return
    for base in (math.e, 10):
        prices = base ** np.where(logs < 25, logs, np.nan) - ("1p" in header)
        if np.nanmedian(abs(prices - prices.round())) < 0.02:
            values = [None if math.isnan(value) else round(value, 2) for value in prices.tolist()]
            file.columns["price"] = replace(price, values=values)
            file.warnings.append(f"{header} holds logarithms, which were turned back into prices.")
            return
    raise UserError(
        f"{header} holds logarithms, such as {np.nanmedian(logs):.3g}, and does not show their "
        "base. Add a price column with the prices per night."
    )


def _discount(quote: str | None) -> float | None:
    """Empty cells aside, a quote that does not state one has none."""
    if quote is None:
        return None
    try:
        amount = abs(float(json.loads(quote)["quote"]["discount_amount"]))
    except (ValueError, LookupError, TypeError, RecursionError):
        return 0
    return amount if math.isfinite(amount) else 0


def _drop_stray_dates(file: ParsedFile) -> None:
    """A review dated 2058 must neither date the snapshot nor make a listing look just reviewed."""
    for name in ("last_scraped", "last_review"):
        if not (column := file.columns.get(name)):
            continue
        days = np.sort(column.array().drop_null().to_numpy(zero_copy_only=False))
        latest = date.today() + timedelta(days=1)
        # A file that was all scraped in the future keeps its date, and is set aside for it.
        if name == "last_scraped" and len(days) and days[len(days) // 2] > latest:
            continue
        days = days[days <= latest]
        if len(days) >= _FEWEST_TO_JUDGE:
            last_few = days[-math.ceil(_MOST_STRAYS * len(days)) - 1 :]
            before_gaps = last_few[:-1][np.diff(last_few) > _STRAY_GAP]
            latest = before_gaps[0].item() if len(before_gaps) else latest
        is_stray = column.rows_where([bool(day and day > latest) for day in column.values])
        if is_stray.any():
            file.columns[name] = column.without(is_stray)


def _date(file: ParsedFile, table: pa.Table) -> tuple[date | None, str]:
    if day := date_in_name(file.name):
        return day, BY_NAME
    for name in ("last_scraped", "last_review"):
        if day := pc.max(table[name].filter(~file.is_rejected)).as_py():
            return day, name
    return None, BY_FIRST_LOAD


def _warn(file: ParsedFile, n_rounded_ids: int, n_clashing: int) -> None:
    if file.is_rejected.all():
        file.warnings.append("No row has a price, so no model can use this snapshot.")
    if n_rounded_ids:
        file.warnings.append(
            f"A spreadsheet has rounded {n_rounded_ids:,} listing ids "
            f"({file.place('listing_id', file.columns['listing_id'].is_rounded_id())}). "
            "Each was made unique, but will not match the true id in another file."
        )
    if "host_id" in file.columns and np.any(rounded := file.columns["host_id"].is_rounded_id()):
        file.warnings.append(
            f"A spreadsheet has rounded {rounded.sum():,} host ids "
            f"({file.place('host_id', rounded)}). Hosts that now share one count as one host."
        )
    if n_clashing:
        file.warnings.append(f"{n_clashing:,} rows share an id with a row that differs from them.")
