"""The days that the replay goes through, and their rows by pair code."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np

from pricing_assets.algorithms.arrays import Floats, Integers
from pricing_assets.conversion.day_digests import digest_of
from pricing_assets.warehouse.draft import Draft
from pricing_assets.warehouse.schema import literal

_MOST_SIGNALS = 12
_LARGEST_SIGNAL = 1e30  # XGBoost works in single precision, and refuses infinity


@dataclass(frozen=True)
class Day:
    date: date
    n_rows: int
    known_share: float
    is_partial: bool
    digest: str
    """Of all that the replay reads up to the end of the day."""


@dataclass(frozen=True)
class DayRows:
    pairs: Integers
    clicks: Floats
    booked: Floats
    cost: Floats
    signals: Floats


@dataclass(frozen=True)
class BidChanges:
    pairs: Integers
    bid_ratio: Floats
    click_factor: Floats


def signal_names(tables: Draft) -> list[str]:
    """Where a file has very many, those that most rows have."""
    found = tables.rows(
        """
        SELECT key
        FROM (SELECT unnest(map_entries(signal_rows), recursive := true) FROM window_days)
        GROUP BY key ORDER BY sum(value) DESC, key LIMIT $most
        """,
        most=_MOST_SIGNALS,
    )
    return sorted(name for (name,) in found)


def calendar(tables: Draft, *terms: object) -> list[Day]:
    """The window's days and then the forecast day, which like a partial one teaches nothing.

    `terms` are whatever else the features depend on.
    """
    hotels = tables.value("SELECT sum(hash(hash(*COLUMNS(*)))) FROM raw_hotels")
    # Hashed twice, as a sum of plain row hashes can miss values that trade places.
    rows = tables.rows("""
        WITH bids AS (
            SELECT date, sum(hash(hash(hotel_id, advertiser_id, bid_ratio, click_factor))) AS bids
            FROM bid_changes
            GROUP BY date
        )

        SELECT date, n_rows, known_share, is_partial, digest, bids
        FROM conversion_days JOIN window_days USING (date) LEFT JOIN bids USING (date)
        ORDER BY date
    """)
    days, digest = [], digest_of(*terms, hotels)
    for day, n_rows, share, is_partial, *contents in rows:
        digest = digest_of(digest, day, share, is_partial, *contents)
        days.append(Day(day, n_rows, share, is_partial, digest))
    n_pairs = tables.value("SELECT count(*) FROM pairs")
    return [*days, Day(days[-1].date + timedelta(1), n_pairs, 1.0, True, digest_of(digest))]


def read_days(
    tables: Draft, batches: Sequence[Sequence[date]], signals: list[str]
) -> Iterator[list[tuple[date, DayRows, BidChanges]]]:
    """Batch by batch, each day's metrics and changes of bids, in order of pair code."""
    values = "".join(f", signals[{literal(name)}] AS _{n}" for n, name in enumerate(signals))
    for table, columns in (
        ("conversion_history", f"n_clickouts, n_bookings, cost{values}"),
        ("bid_changes", "bid_ratio, click_factor"),
    ):
        tables.execute(
            f"""
            CREATE TEMP TABLE coded_{table} AS
            SELECT date, pair, {columns} FROM {table} JOIN pairs USING (hotel_id, advertiser_id)
            WHERE date >= $first
            """,
            first=batches[0][0],
        )
    for days in batches:
        metrics = _by_day(tables, "coded_conversion_history", days)
        changes = _by_day(tables, "coded_bid_changes", days)
        yield [
            (day, _day_rows(*rows), BidChanges(changed, *bids))
            for day, rows, (changed, bids) in zip(days, metrics, changes, strict=True)
        ]


def _day_rows(pairs: Integers, figures: Floats) -> DayRows:
    clicks, booked, cost = figures[:3]
    signals = np.ascontiguousarray(figures[3:].T).clip(-_LARGEST_SIGNAL, _LARGEST_SIGNAL)
    return DayRows(pairs, clicks, booked, cost, signals)


def _by_day(tables: Draft, table: str, days: Sequence[date]) -> Iterator[tuple[Integers, Floats]]:
    """For each day, the pairs and a row of values for each further column."""
    select = f"FROM {table} WHERE date BETWEEN $first AND $last ORDER BY date, pair"
    rows = tables.arrow(select, first=days[0], last=days[-1])
    dates, pairs, *values = (column.to_numpy() for column in rows.columns)
    for day in days:
        own = slice(*np.searchsorted(dates, np.datetime64(day) + np.arange(2)))
        yield pairs[own].astype(np.int64), np.array([column[own] for column in values], float)
