"""Finding the days whose rows have changed, and working through days a few at a time."""

import hashlib
from collections.abc import Iterator, Mapping
from datetime import date

_ROWS_AT_ONCE = 250_000  # bounds a large market's memory, and spares a small one many queries


def digest_of(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def changed_days(before: Mapping[date, object], after: Mapping[date, object]) -> list[date]:
    """Those that are new, different or gone."""
    return sorted(day for day in {*before, *after} if before.get(day) != after.get(day))


def in_batches(n_rows: Mapping[date, int]) -> Iterator[list[date]]:
    """The days in order, in groups of a bounded number of rows, or else singly."""
    batch, total = list[date](), 0
    for day in sorted(n_rows):
        if batch and total + n_rows[day] > _ROWS_AT_ONCE:
            yield batch
            batch, total = [], 0
        batch.append(day)
        total += n_rows[day]
    if batch:
        yield batch
