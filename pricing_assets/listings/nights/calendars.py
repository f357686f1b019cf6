"""The newest calendar, as arrays with a row for each listing and a column for each night."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from pricing_assets.algorithms.arrays import Floats, Integers, Singles
from pricing_assets.listings.attributes.hosts import host_numbers
from pricing_assets.listings.attributes.lets import MONTHLY_NIGHTS
from pricing_assets.listings.geography.areas import with_areas
from pricing_assets.listings.nights import segments
from pricing_assets.listings.nights.tables import COVERAGE_SQL, LEAST_COVERAGE
from pricing_assets.listings.raw.tables import NEIGHBOURHOOD_SHAPES, PRICE_REASONS
from pricing_assets.warehouse.reader import Reader, sql_beside

Flags = NDArray[np.bool_]

_PLACE = ("latitude", "longitude", "neighbourhood_group")
_COLUMNS = ", ".join(("listing_id", "host_id", "first_review", *_PLACE, *segments.COLUMNS))
# A scrape takes some days, so listings' calendars start and end on different nights.
_SCRAPE_DAYS = 31
_MOST_NIGHTS = 2 * 366


@dataclass(frozen=True)
class Calendar:
    snapshot_date: date
    dates: pd.DatetimeIndex
    listings: pd.DataFrame
    is_open: Flags
    is_closed: Flags
    """A night that a listing's calendar lacks is neither open nor closed."""
    log_prices: Singles | None
    """NaN unless the night is open and priced; None if no night is."""

    @cached_property
    def hosts(self) -> Integers:
        return host_numbers(self.listings)

    @cached_property
    def closed_runs(self) -> tuple[Integers, Integers, Integers]:
        """As `runs_of`, without each calendar's closed end, which is only not yet on sale."""
        rows, starts, stops = runs_of(self.is_closed)
        ends = len(self.dates) - self.is_open[:, ::-1].argmax(axis=1)
        reopens = (stops < ends[rows]) & np.asarray(self.is_open.any(axis=1))[rows]
        return rows[reopens], starts[reopens], stops[reopens]

    @cached_property
    def looks_booked(self) -> Flags:
        """Closed in a run short enough to be guests' stays rather than the host's block."""
        rows, starts, stops = self.closed_runs
        short = stops - starts < MONTHLY_NIGHTS
        return label_runs(self.is_open.shape, rows[short], starts[short], stops[short]) > 0


def read_calendar(tables: Reader) -> Calendar | None:
    """The newest calendar that covers enough of its snapshot, for all of that one's listings.

    Where none does, the newest gives its dates, and no night is open or closed.
    """
    found = tables.rows(f"SELECT coverage >= {LEAST_COVERAGE}, snapshot_date FROM ({COVERAGE_SQL})")
    if not found:
        return None
    is_wide, day = max(found)
    select = sql_beside(__file__, "calendar_listings")
    listings = tables.frame(select.format(columns=_COLUMNS, price_reasons=PRICE_REASONS), day=day)
    runs = tables.frame(
        sql_beside(__file__, "calendar_runs"),
        day=day,
        numbered=listings[["listing_id"]].assign(position=np.arange(len(listings), dtype=np.int32)),
    )
    if runs.empty:
        return None
    rows, starts, stops = (runs[name].to_numpy() for name in ("position", "start", "stop"))
    # A stray date must not stretch the year.
    usual_start = int(pd.Series(starts).groupby(rows).min().quantile(0.5, "lower"))
    usual_stop = int(pd.Series(stops).groupby(rows).max().quantile(0.5, "lower"))
    first = int(starts[starts >= usual_start - _SCRAPE_DAYS].min())
    stop = min(int(stops[stops <= usual_stop + _SCRAPE_DAYS].max()), first + _MOST_NIGHTS)
    starts, stops = (days.clip(first, stop) - first for days in (starts, stops))
    kept = (starts < stops) & is_wide
    run_of_night = label_runs((len(listings), stop - first), rows[kept], starts[kept], stops[kept])

    def by_night(column: str, missing: np.generic) -> NDArray[np.generic]:
        return np.concatenate([[missing], runs[column].to_numpy()[kept]])[run_of_night]

    has_prices = is_wide and runs["log_price"].notna().any()
    return Calendar(
        day,
        pd.date_range(pd.Timestamp(day) + pd.Timedelta(days=first), periods=stop - first),
        with_areas(listings, shapes=tables.read(NEIGHBOURHOOD_SHAPES)),
        np.asarray(by_night("is_open", np.False_), bool),
        np.asarray(by_night("is_closed", np.False_), bool),
        np.asarray(by_night("log_price", np.float32("nan")), np.float32) if has_prices else None,
    )


def runs_of(flags: Flags) -> tuple[Integers, Integers, Integers]:
    """The row, first column and column after the last, of each run of true values."""
    edges = np.diff(flags, axis=1, prepend=False, append=False)
    rows, columns = np.divmod(np.flatnonzero(edges), edges.shape[1])
    return rows[::2], columns[::2], columns[1::2]


def label_runs(
    shape: tuple[int, ...], rows: Integers, starts: Integers, stops: Integers
) -> NDArray[np.int32]:
    """In each cell the number, from 1, of the run that covers it, or 0. Runs must not overlap."""
    numbers = np.arange(1, len(rows) + 1, dtype=np.int32)
    steps = np.zeros((shape[0], shape[1] + 1), np.int32)
    steps[rows, starts] = numbers
    steps[rows, stops] -= numbers
    return steps.cumsum(axis=1, out=steps)[:, :-1]


def host_weights(hosts: Integers) -> Floats:
    """A host of n listings counts as √n of them, since one hand sets all their calendars."""
    return np.asarray(np.bincount(hosts)[hosts] ** -0.5)


def sum_by_host(hosts: Integers, weights: Floats, values: Flags | Singles) -> Singles:
    """Weighted sums with a row for each host number."""
    members = sparse.csr_array((weights.astype(np.float32), (hosts, np.arange(len(hosts)))))
    return np.asarray(members @ values)
