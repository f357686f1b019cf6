"""Reading one file as a run would, and storing nothing."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pricing_assets.conversion.labels import Labels
from pricing_assets.conversion.raw.layout import MARKET_LAYOUTS
from pricing_assets.conversion.raw.vetting import vet_market_file
from pricing_assets.inputs.contents import Contents
from pricing_assets.inputs.files import CALENDAR_ENDINGS, SHAPE_ENDINGS
from pricing_assets.inputs.layout import TOTALS
from pricing_assets.inputs.options import Options
from pricing_assets.inputs.reading import naming, parse_file
from pricing_assets.listings.bookings.vetting import totals
from pricing_assets.listings.raw.layout import CITY_LAYOUTS
from pricing_assets.listings.raw.vetting import read_city_file, vet_city_file


@dataclass(frozen=True)
class Checkup:
    kind: str
    rows: int
    usable_rows: int
    rejected: Mapping[str, int]
    """How many rows were rejected for each reason."""
    warnings: list[str]
    columns: list[str]
    """The known columns that the file has."""
    headers: list[str]
    ignored_columns: list[str]
    signals: Sequence[str] | None = None
    median_price: float | None = None
    snapshot_date: date | None = None
    """None also for listings that will be dated by the day they are first loaded."""
    first_date: date | None = None
    last_date: date | None = None
    listings: int | None = None
    """How many a calendar or a reviews file covers."""
    stays: int | None = None
    """The confirmed ones, which `nights` and `revenue` are of."""
    nights: int | None = None
    cancelled: int | None = None
    blocks: int | None = None
    platform: str | None = None
    id_columns: Sequence[str] | None = None
    """The headers that a metrics file's ids are made of."""
    currency: str | None = None
    clickouts: int | None = None
    bookings: float | None = None
    cost: float | None = None
    revenue: float | None = None


def check_file(
    path: Path,
    settings: Options | None = None,
    name: str | None = None,
    folder: str | None = None,
    section: str | None = None,
) -> Checkup:
    """What a run would make of a file. Raises the UserError with which a run would refuse it.

    `folder` is its city or market, and `section` says which: `cities` or `markets`.
    """
    contents = _read(path, settings or Options(), name or path.name, folder, section)
    particulars = {
        "listings": _of_listings,
        "calendar": _of_listing_days,
        "reviews": _of_listing_days,
        "metrics": _of_metrics,
        "reservations": totals,
    }.get(contents.kind, lambda _: {})(contents)
    warnings = [*contents.warnings, *particulars.pop("warnings", [])]
    if folder and contents.kind == "hotels" and not path.name.lower().startswith("hotels."):
        warnings.append("A run loads it only if its name begins with 'hotels.'.")
    reasons = pc.value_counts(contents.rejected["reason"]).to_pylist()
    return Checkup(
        kind=contents.kind,
        rows=contents.n_rows,
        usable_rows=contents.n_usable,
        rejected=dict(Counter({r["values"]: r["counts"] for r in reasons}).most_common()),
        warnings=warnings,
        columns=contents.columns,
        headers=contents.headers,
        ignored_columns=contents.ignored_columns,
        snapshot_date=contents.snapshot_date,
        first_date=contents.first_date,
        last_date=contents.last_date,
        **particulars,
    )


def _read(
    path: Path, options: Options, name: str, folder: str | None, section: str | None
) -> Contents:
    if path.name.lower().endswith((*SHAPE_ENDINGS, *CALENDAR_ENDINGS)):
        return read_city_file(path, options, name, folder)
    # Metrics come before calendars and reviews, which have a date too but are seldom renamed.
    layouts = [CITY_LAYOUTS[0], *MARKET_LAYOUTS, *CITY_LAYOUTS[1:]]
    layouts = [layout for layout in layouts if section in (None, layout.section)]
    with naming(path, name):
        file = parse_file(path, layouts, options, name, folder)
        return vet_city_file(file) if file.layout.section == "cities" else vet_market_file(file)


def _of_listings(contents: Contents) -> dict[str, Any]:
    is_rejected = pc.is_in(contents.table["source_row"], contents.rejected["source_row"])
    prices = contents.table["price"].filter(pc.invert(is_rejected)).to_numpy()
    return {"median_price": float(np.median(prices)) if len(prices) else None}


def _of_listing_days(contents: Contents) -> dict[str, Any]:
    return {"listings": len(contents.table["listing_id"].unique())}


def _of_metrics(contents: Contents) -> dict[str, Any]:
    table = contents.table
    counts = ["n_clickouts", "n_bookings"]
    others = contents.rejected.filter(pc.field("reason") != TOTALS)
    every = pa.concat_tables([table.select(counts), others.select(counts)])
    clickouts, bookings = (column.to_numpy() for column in every.columns)
    oddities = {
        "no clickouts": clickouts == 0,
        "more bookings than clickouts": bookings > clickouts,
    }
    amounts = {name: pc.sum(table[name]).as_py() for name in ("cost", "revenue")}
    return {
        "warnings": [
            f"{n:,} rows have {what}." for what, at in oddities.items() if (n := at.sum())
        ],
        "signals": contents.signals,
        "platform": contents.platform,
        "id_columns": Labels(**contents.labels or {}).id_headers,
        "currency": contents.currency,
        "clickouts": pc.sum(table["n_clickouts"], min_count=0).as_py(),
        "bookings": round(pc.sum(table["n_bookings"], min_count=0).as_py(), 6),
        **{name: total and round(total, 6) for name, total in amounts.items()},
    }
