"""What one input file holds, typed and vetted."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

import pyarrow as pa


@dataclass(frozen=True)
class Contents:
    name: str
    kind: str
    """listings, calendar, reviews, neighbourhoods, shapes, metrics or hotels."""
    table: pa.Table
    """What is to be stored. Of listings that is every row, and of other kinds the usable ones."""
    rejected: pa.Table
    """The unusable rows with their source_file, source_row, reason and detail."""
    n_rows: int
    warnings: list[str]
    columns: list[str]
    """The known columns that the file has."""
    headers: list[str]
    ignored_columns: list[str]
    signals: Sequence[str] = ()
    """The names under which a metrics file's other numeric columns are kept."""
    platform: str | None = None
    """Whose export a metrics file is, if its headers show that."""
    currency: str | None = None
    """The ISO code of a file's money, if it names one."""
    labels: Mapping[str, Any] | None = None
    """What a metrics file calls its ids and bids."""
    first_date: date | None = None
    last_date: date | None = None
    snapshot_date: date | None = None
    """Of listings or a calendar; None if neither the name nor the rows give one."""
    dated_by: str | None = None
    n_rounded_ids: int = 0
    prices_are_quotes: bool = False
    """The listings had price_quote_* columns, so their prices are quotes for a stay."""
    producer: str | None = None
    """Who wrote an iCal feed."""

    @property
    def n_usable(self) -> int:
        return self.n_rows - len(self.rejected)
