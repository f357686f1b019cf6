"""Reading any file of a city's folder. Its columns say what it is."""

from datetime import date, timedelta
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pricing_assets.inputs.contents import Contents
from pricing_assets.inputs.dates import date_in_name
from pricing_assets.inputs.files import CALENDAR_ENDINGS, SHAPE_ENDINGS
from pricing_assets.inputs.options import Options
from pricing_assets.inputs.parsed_file import ParsedFile
from pricing_assets.inputs.reading import naming, parse_file
from pricing_assets.listings.bookings.vetting import vet_reservations
from pricing_assets.listings.raw.calendar_runs import runs_of_nights
from pricing_assets.listings.raw.geojson import read_shapes
from pricing_assets.listings.raw.layout import CITY_LAYOUTS
from pricing_assets.listings.raw.snapshot import BY_NAME, vet_listings


def read_city_file(
    path: Path, options: Options, name: str | None = None, city: str | None = None
) -> Contents:
    """`name` is what to call the file, and may hold the snapshot's date."""
    name = name or path.name
    with naming(path, name):
        if path.name.lower().endswith(SHAPE_ENDINGS):
            return read_shapes(path, name, options, city)
        if path.name.lower().endswith(CALENDAR_ENDINGS):
            from pricing_assets.listings.bookings.feeds import read_feed  # icalendar loads slowly

            return read_feed(path, name)
        return vet_city_file(parse_file(path, CITY_LAYOUTS, options, name, city))


def vet_city_file(file: ParsedFile) -> Contents:
    vet = {
        "listings": vet_listings,
        "calendar": _vet_calendar,
        "reviews": _vet_reviews,
        "reservations": vet_reservations,
    }
    return vet[file.layout.kind](file) if file.layout.kind in vet else file.contents(file.table())


def _vet_calendar(file: ParsedFile) -> Contents:
    _require(file, "listing_id", "date", "is_available")
    file.warn_of_unreadable_cells()
    runs = runs_of_nights(file)
    span = _span(runs["first_date"], runs["last_date"])
    named = date_in_name(file.name)
    return file.contents(
        runs,
        snapshot_date=named or span["first_date"],
        dated_by=BY_NAME if named else "first night",
        **span,
    )


def _vet_reviews(file: ParsedFile) -> Contents:
    """Two rows of one listing and day are two reviews: the summary file has no review ids."""
    dates, tomorrow = file.columns["date"], date.today() + timedelta(days=1)
    is_future = dates.rows_where([bool(day and day > tomorrow) for day in dates.values])
    file.reject_cells("date", is_future, "date in the future")
    _require(file, "listing_id", "date")
    reviews = file.table(np.flatnonzero(~file.is_rejected))
    days = reviews.group_by(["listing_id", "date"], use_threads=False).aggregate(
        [([], "count_all")]
    )
    days = days.rename_columns({"count_all": "n_reviews"})
    return file.contents(days, **_span(days["date"], days["date"]))


def _require(file: ParsedFile, *names: str) -> None:
    if not len(file):
        file.warnings.append("It has a header but no rows.")
    file.require(*names)
    is_rounded = file.columns["listing_id"].is_rounded_id()
    file.reject_cells("listing_id", is_rounded, "id rounded by a spreadsheet")
    file.refuse_if_mostly_rejected()


def _span(firsts: pa.ChunkedArray, lasts: pa.ChunkedArray) -> dict[str, Any]:
    return {"first_date": pc.min(firsts).as_py(), "last_date": pc.max(lasts).as_py()}
