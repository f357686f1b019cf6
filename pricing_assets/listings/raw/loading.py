"""Bringing a city's stored snapshots into line with its folder, reading as little as possible."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import cache

import pyarrow as pa

from pricing_assets.errors import UserError
from pricing_assets.inputs.contents import Contents
from pricing_assets.inputs.dates import date_in_name
from pricing_assets.inputs.files import InputFile
from pricing_assets.inputs.options import Options
from pricing_assets.listings.raw.snapshot import BY_FIRST_LOAD, BY_NAME
from pricing_assets.listings.raw.tables import LISTING_FILES, RAW_LISTINGS, REJECTED_LISTINGS
from pricing_assets.listings.raw.vetting import read_city_file
from pricing_assets.warehouse.draft import Draft
from pricing_assets.warehouse.schema import Table


@dataclass(frozen=True)
class Stored:
    day: date
    dated_by: str
    name: str
    digest: str
    read_with: str


def load_snapshots(
    tables: Draft, files: Sequence[InputFile], options: Options, forced: bool
) -> int:
    """Store the snapshots that are new or changed. Returns how many files had to be read."""
    stored = [
        Stored(*row)
        for row in tables.rows(
            "SELECT snapshot_date, dated_by, source_file, digest, read_with FROM listing_files"
        )
    ]
    current = [] if forced else [known for known in stored if known.read_with == options.read_with]

    @cache
    def read(file: InputFile) -> Contents:
        return read_city_file(file.path, options)

    def day_of(file: InputFile) -> date:
        dated = (s.day for s in current if s.digest == file.digest and s.dated_by != BY_NAME)
        first = (s.day for s in stored if s.digest == file.digest and s.dated_by == BY_FIRST_LOAD)
        known = date_in_name(file.name) or next(dated, None)
        return known or read(file).snapshot_date or next(first, date.today())

    by_day: dict[date, list[InputFile]] = {}
    for file in files:
        by_day.setdefault(day_of(file), []).append(file)
    _refuse_rivals(by_day)

    loaded = {(known.day, known.name, known.digest) for known in current}
    fresh = {
        day: copies[0]
        for day, copies in by_day.items()
        if not any((day, copy.name, copy.digest) in loaded for copy in copies)
    }
    seen = {(known.day, known.name, known.digest) for known in stored}
    moved = {
        file.digest for day, file in fresh.items() if (day, file.name, file.digest) not in seen
    }
    replaced = [known.day for known in stored if _is_replaced(known, by_day, moved)]
    if replaced:
        for table in (RAW_LISTINGS, REJECTED_LISTINGS, LISTING_FILES):
            tables.write(table, f"FROM {table.name} LIMIT 0", replacing=("snapshot_date", replaced))
    for day, file in fresh.items():
        _write(tables, day, read(file), read(file).record(file.digest, options.read_with))
    return read.cache_info().misses


def _refuse_rivals(by_day: dict[date, list[InputFile]]) -> None:
    for day, (first, *others) in by_day.items():
        for other in others:
            if other.digest != first.digest:
                raise UserError(
                    f"{first.name} and {other.name} are different files for the same snapshot "
                    f"date, {day}. Remove one, or put each one's date in its name as YYYY-MM-DD."
                )


def _is_replaced(known: Stored, by_day: dict[date, list[InputFile]], moved: set[str]) -> bool:
    """Whether a snapshot's file was renamed, or overwritten by one that is no later.

    A file that was merely removed, or overwritten by a later one, leaves its snapshot behind.
    """
    if known.day in by_day:
        return False
    earlier = (file for day, copies in by_day.items() if day < known.day for file in copies)
    return known.digest in moved or any(file.name == known.name for file in earlier)


def _write(tables: Draft, day: date, snapshot: Contents, record: dict[str, object]) -> None:
    about = record | {
        "dated_by": snapshot.dated_by,
        "n_usable": snapshot.n_usable,
        "n_rounded_ids": snapshot.n_rounded_ids,
        "prices_are_quotes": False,
        "is_trusted": True,
    }
    contents: dict[Table, pa.Table] = {
        RAW_LISTINGS: snapshot.table,
        REJECTED_LISTINGS: snapshot.rejected,
        LISTING_FILES: pa.Table.from_pylist([about]),
    }
    for table, rows in contents.items():
        dated = rows.append_column("snapshot_date", pa.repeat(day, len(rows)))
        tables.write(table, dated.select(table.names), replacing=("snapshot_date", [day]))
