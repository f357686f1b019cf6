"""Reading one file as a run would, and storing nothing."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pricing_assets.conversion.raw.layout import HOTELS, METRICS
from pricing_assets.conversion.raw.vetting import vet_hotels, vet_metrics
from pricing_assets.inputs.layout import Layout
from pricing_assets.inputs.options import Options
from pricing_assets.inputs.rows import Rows, read_rows
from pricing_assets.listings.raw.layout import LISTINGS
from pricing_assets.listings.raw.snapshot import snapshot_of


@dataclass(frozen=True)
class Checkup:
    kind: str
    """listings, hotels or metrics."""
    rows: int
    usable_rows: int
    rejected: Mapping[str, int]
    """How many rows were rejected for each reason."""
    warnings: list[str]
    columns: list[str]
    """The known columns that the file has."""
    median_price: float | None = None
    snapshot_date: date | None = None
    """None also for listings that will be dated by the day they are first loaded."""
    first_date: date | None = None
    last_date: date | None = None


def check_file(path: Path, settings: Options | None = None) -> Checkup:
    """What a run would make of a file, given a city's or market's settings for reading.

    Raises the UserError with which a run would refuse it.
    """
    rows = read_rows(path, _layouts(path.name.lower()), settings or Options())
    particulars: dict[str, Any] = {}
    if rows.layout is LISTINGS:
        snapshot = snapshot_of(rows)
        prices = snapshot.usable_prices.to_numpy()
        median = float(np.median(prices)) if len(prices) else None
        particulars = {"median_price": median, "snapshot_date": snapshot.day}
    elif rows.layout is METRICS:
        particulars = _look_over_metrics(rows, vet_metrics(rows))
    else:
        vet_hotels(rows)
    return Checkup(
        kind=rows.layout.kind,
        rows=len(rows),
        usable_rows=int((~rows.is_rejected).sum()),
        rejected=rows.reasons(),
        warnings=rows.warnings,
        columns=list(rows.columns),
        **particulars,
    )


def _layouts(name: str) -> list[Layout]:
    """The header decides. Where it fits several kinds equally, the name does."""
    return sorted([LISTINGS, METRICS, HOTELS], key=lambda layout: not name.startswith(layout.kind))


def _look_over_metrics(rows: Rows, table: pa.Table) -> dict[str, Any]:
    clickouts, bookings = table["n_clickouts"].to_numpy(), table["n_bookings"].to_numpy()
    oddities = {
        "no clickouts": clickouts == 0,
        "more bookings than clickouts": bookings > clickouts,
    }
    rows.warnings += [
        f"{n:,} rows have {what}." for what, at in oddities.items() if (n := at.sum())
    ]
    span = pc.min_max(table["date"].filter(~rows.is_rejected)).as_py()
    return {"first_date": span["min"], "last_date": span["max"]}
