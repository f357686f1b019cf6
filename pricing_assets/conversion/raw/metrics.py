"""Loading metrics files. Only new or changed files are read, and only their days are rewritten."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from pricing_assets.algorithms import cores
from pricing_assets.conversion.raw.tables import (
    METRIC_DAYS,
    METRIC_FILES,
    RAW_METRICS,
    REJECTED_METRICS,
    SUPERSEDED,
)
from pricing_assets.conversion.raw.vetting import read_market_file
from pricing_assets.errors import UserError
from pricing_assets.inputs.files import InputFile
from pricing_assets.inputs.options import Options
from pricing_assets.warehouse.draft import Draft
from pricing_assets.warehouse.reader import sql_beside


@dataclass(frozen=True)
class Fresh:
    """A file that has just been read."""

    file: InputFile
    usable: pa.Table
    unusable: pa.Table
    record: dict[str, Any]


def load_files(tables: Draft, files: Sequence[InputFile], options: Options, forced: bool) -> int:
    """Returns how many files had to be read."""
    loaded = set(tables.rows("SELECT source_file, digest, read_with FROM metric_files"))
    changed = [f for f in files if forced or (f.name, f.digest, options.read_with) not in loaded]
    if not changed:
        return 0
    fresh = cores.in_parallel(lambda file: _read(file, options), changed)

    present = {(file.name, file.digest) for file in files}
    seen = {(name, digest) for name, digest, _ in loaded}
    moved = {digest for _, digest in present - seen}
    renamed = [name for name, digest in seen - present if digest in moved]
    again = [file.name for file in changed if (file.name, file.digest) in seen]
    names = {name for name, _ in seen}
    is_overwriting = bool(renamed) or any(file.name in names for file in changed)
    _merge(tables, fresh, renamed, again, is_overwriting)
    records = pa.Table.from_pylist([new.record for new in fresh])
    tables.write(METRIC_FILES, records, replacing=("source_file", renamed))
    del fresh
    pa.default_memory_pool().release_unused()  # gigabytes that the models will need
    return len(changed)


def refuse_stray_days(tables: Draft) -> None:
    """A mistyped date far ahead would become the last day, and the forecast would follow it."""
    if stray := tables.rows(sql_beside(__file__, "stray_row")):
        [(file, row, day, gap)] = stray
        raise UserError(
            f"{file}, row {row}: {day} is {gap:,} days after the other metrics, and has few rows. "
            "Correct the date, or add the days between."
        )


def _read(file: InputFile, options: Options) -> Fresh:
    rows = read_market_file(file.path, options)
    extras = ["cost", "revenue", "impressions"]
    usable = rows.table.drop_columns([*extras, "signals"])
    span = pc.min_max(usable["date"]).as_py()
    record = rows.record(file.digest, options.read_with) | {
        "first_date": span["min"],
        "last_date": span["max"],
    }
    return Fresh(file, usable, rows.rejected.drop_columns(extras), record)


def _merge(
    tables: Draft,
    fresh: Sequence[Fresh],
    renamed: list[str],
    again: list[str],
    is_overwriting: bool,
) -> None:
    usable = pa.concat_tables([new.usable for new in fresh])
    unusable = pa.concat_tables([new.unusable for new in fresh])
    touched = {None, *pc.unique(usable["date"]).to_pylist(), *unusable["date"].unique().to_pylist()}
    given = {"usable": usable, "unusable": unusable, "superseded": SUPERSEDED}
    tables.execute(
        f"CREATE TEMP TABLE retired AS {sql_beside(__file__, 'retired_spans')}",
        usable=usable,
        changed=[new.file.name for new in fresh],
        renamed=renamed,
        again=again,
        superseded=SUPERSEDED,
        earliest=pc.min(usable["date"]).as_py(),
    )
    if is_overwriting:
        touched |= {day for (day,) in tables.rows(sql_beside(__file__, "retired_days"), **given)}
    days = sorted(filter(None, touched))
    given |= {"days": days, "first": min(days, default=None), "last": max(days, default=None)}

    for name in ("earlier_rows", "superseded_rows"):
        tables.execute(f"CREATE TEMP TABLE {name} AS {sql_beside(__file__, name)}", **given)
    for table in (RAW_METRICS, REJECTED_METRICS, METRIC_DAYS):
        tables.write(table, sql_beside(__file__, table.name), ("date", touched), **given)
