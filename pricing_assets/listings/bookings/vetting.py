"""One reservations file as stays."""

from collections.abc import Callable
from dataclasses import replace
from datetime import date, timedelta
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from pricing_assets.errors import UserError
from pricing_assets.inputs.contents import Contents
from pricing_assets.inputs.currencies import currency_code
from pricing_assets.inputs.dates import date_in_name
from pricing_assets.inputs.parsed_file import ParsedFile
from pricing_assets.inputs.repeats import reject_repeats
from pricing_assets.listings.bookings import statuses
from pricing_assets.listings.bookings.statuses import ADJUSTMENT, BLOCKED, CANCELLED, CONFIRMED
from pricing_assets.listings.bookings.tables import STAY_COLUMNS

BY_NAME, BY_STAMP, BY_LAST_BOOKING = "file name", "time stamp", "last booking"
LONGEST_STAY = timedelta(days=3 * 366)

_STRAY_GAP = timedelta(days=60)
_ARROW = {"VARCHAR": pa.string(), "DATE": pa.date32(), "DOUBLE": pa.float64()}
STAYS = pa.schema([("source_row", pa.int32()), *((c.name, _ARROW[c.type]) for c in STAY_COLUMNS)])


def vet_reservations(file: ParsedFile) -> Contents:
    rows = file.table().to_pandas(date_as_object=False)
    # Airbnb's earnings export has a row for each payment, and no status.
    is_statement = {"row_type", "payout", "paid_on"} <= {*file.columns}
    is_statement &= "status" not in file.columns
    rows["status"] = _statuses(file, rows, is_statement)
    is_other = rows["status"].isin([statuses.REQUESTED, "other"]).to_numpy() & ~file.is_rejected
    _reject_bad_stays(file, rows, is_other)
    file.reject(is_other, "not a confirmed stay")
    if "reservation_id" in file.columns:
        rows.loc[file.columns["reservation_id"].is_rounded_id(), "reservation_id"] = None
    if not is_statement:
        rows["paid_on"] = pd.NaT
        _reject_repeats(file, rows)
    file.warn_of_unreadable_cells()
    if not len(file):
        file.warnings.append("It has a header but no rows.")

    # A booking that is made after its stay was entered late, or has a slip in its date.
    rows["booked_on"] = rows["booked_on"].where(rows["booked_on"] <= rows["check_out"])
    rows = _with_money(rows)[~file.is_rejected]
    day, dated_by = dated(file.name, _last_booking(rows["booked_on"]), BY_LAST_BOOKING)
    table = pa.Table.from_pandas(rows[STAYS.names], preserve_index=False).cast(STAYS)
    contents = file.contents(
        table, snapshot_date=day, dated_by=dated_by, currency=currency_code(file), **span(table)
    )
    return replace(contents, rejected=contents.rejected.select(["source_row", "reason", "detail"]))


def dated(name: str, latest: Any, source: str) -> tuple[date | None, str]:
    """The day that a file speaks as of. A name can also tell of the period that was exported, so
    it counts only if it lies between the file's own latest date and today."""
    own = None if pd.isna(latest) else pd.Timestamp(latest).date()
    named = date_in_name(name)
    if named and (own or named) <= named <= max(date.today(), (own or date.min) + timedelta(31)):
        return named, BY_NAME
    return own, source


def _last_booking(days: pd.Series) -> Any:
    """A slip such as 2058 must not move today there, and with it the first night of the rates."""
    days = days.dropna().sort_values()
    is_stray = (days > pd.Timestamp.today()) & (days.diff() > _STRAY_GAP)
    return days[~is_stray.cummax()].max()


def span(stays: pa.Table) -> dict[str, Any]:
    return {
        "first_date": min(stays["check_in"].unique().to_pylist(), default=None),
        "last_date": max(stays["check_out"].unique().to_pylist(), default=None),
    }


def totals(contents: Contents) -> dict[str, Any]:
    """What `pricing check` says of a file."""
    rows = contents.table.to_pandas(date_as_object=False)
    confirmed = rows[rows["status"].fillna(CONFIRMED) == CONFIRMED]
    codes = confirmed["reservation_id"]
    is_repeat = codes.duplicated().where(
        codes.notna(), confirmed.duplicated(["unit", "booked_on", "check_in", "check_out"])
    )
    stays = confirmed[~is_repeat | confirmed["paid_on"].isna()]
    has_revenue = confirmed["revenue"].notna().any()
    return {
        "stays": len(stays),
        "nights": int((stays["check_out"] - stays["check_in"]).dt.days.sum()),
        "cancelled": int((rows["status"] == CANCELLED).sum()),
        "blocks": int((rows["status"] == BLOCKED).sum()),
        "revenue": round(float(confirmed["revenue"].sum()), 2) if has_revenue else None,
    }


def _statuses(file: ParsedFile, rows: pd.DataFrame, is_statement: bool) -> pd.Series:
    """Null where the file does not say, so that another file may."""
    kinds = _meanings(rows["row_type"], statuses.row_type_of)
    if is_statement:
        if len(rows) and kinds.isna().all() and rows["check_out"].notna().any():
            found = file.place("row_type", rows["check_out"].notna().to_numpy())
            raise UserError(f"no row's type is Reservation ({found}). Export it in English.")
        return kinds.fillna("other").mask(kinds == CONFIRMED)
    known = _meanings(rows["status"], statuses.status_of)
    if (is_unknown := (known.isna() & rows["status"].notna()).to_numpy()).any():
        file.warnings.append(
            f"{is_unknown.sum():,} stays have a status that is not known, and count as confirmed "
            f"({file.place('status', is_unknown)})."
        )
    known = known.mask(known.isna() & rows["cancelled_on"].notna(), CANCELLED)
    return known.mask(kinds == BLOCKED, BLOCKED)


def _meanings(texts: pd.Series, meaning: Callable[[str], str | None]) -> pd.Series:
    return texts.map({text: meaning(text) for text in texts.dropna().unique()}).astype(object)


def _reject_bad_stays(file: ParsedFile, rows: pd.DataFrame, is_other: np.ndarray) -> None:
    for name in ("check_in", "check_out"):
        file.reject_cells(name, rows[name].isna().to_numpy() & ~is_other, f"no readable {name}")
    length = (rows["check_out"] - rows["check_in"]).mask(is_other)
    file.reject_cells("check_out", (length < timedelta(0)).to_numpy(), "ends before it begins")
    file.reject_cells("check_out", (length > LONGEST_STAY).to_numpy(), "longer than three years")
    has_unit = rows[["unit", "listing_id"]].notna().any(axis=1).to_numpy()
    if has_unit.any():
        named_by = "unit" if "unit" in file.columns else "listing_id"
        file.reject_cells(named_by, ~has_unit & ~is_other, "no unit")
    file.refuse_if_mostly_rejected()
    if file.is_rejected.any():
        first = file.row_numbers[file.is_rejected.argmax()]
        file.warnings.append(
            f"Rows that are no usable stay were left out: {file.is_rejected.sum():,} (the first is "
            f"row {first}). `pricing check` gives the reasons."
        )
    file.reject_cells("check_out", (length == timedelta(0)).to_numpy(), "no night")


def _reject_repeats(file: ParsedFile, rows: pd.DataFrame) -> None:
    """One id may cover several rooms or periods. Without ids, like rows are like stays."""
    stay = rows.groupby(["reservation_id", "unit", "check_in"], dropna=False).ngroup()
    ranked = file.table().append_column(
        "stay", pa.array(stay.where(rows["reservation_id"].notna(), -rows["source_row"]))
    )
    ranked = ranked.append_column("is_cancelled", pa.array(rows["status"] == CANCELLED))
    reject_repeats(file, ranked, "stay", prefer=["is_cancelled", "check_out"])


def _with_money(rows: pd.DataFrame) -> pd.DataFrame:
    """A cancelled stay's price was never paid, but its payout was."""
    revenue = rows["revenue"].fillna(rows["payout"])
    fees = rows[["cleaning_fee", "pet_fee"]].sum(axis=1)
    return rows.assign(
        revenue=revenue.mask(rows["status"] == ADJUSTMENT),
        rent=(rows["rent"] - rows["discount"].abs().fillna(0))
        .fillna(revenue - fees)
        .mask(rows["status"] == ADJUSTMENT),
        other_revenue=rows["payout"].where(rows["status"].isin([CANCELLED, ADJUSTMENT])),
    )
