"""Bringing a ledger up to date with a folder. What is read is stored, and never guessed away."""

import json
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from itertools import islice
from typing import Any

import pyarrow as pa

from pricing_assets.algorithms import cores
from pricing_assets.inputs.contents import Contents
from pricing_assets.inputs.files import InputFile
from pricing_assets.inputs.options import Options
from pricing_assets.ledger.deliveries import Deliveries, Delivery
from pricing_assets.ledger.tables import CONTENT
from pricing_assets.pipeline.step import Run
from pricing_assets.warehouse.draft import Draft
from pricing_assets.warehouse.schema import Table, identifier


@dataclass(frozen=True)
class Source:
    """One kind of input file."""

    kind: str
    entries: Mapping[Table, str]
    """For each table that keeps its rows, a SELECT from the reader's `parsed` and `rejected`.

    The ledger stores the result if the table has a `content` column. Otherwise `derive` does,
    from `staged(table)`.
    """
    derive: Callable[["Ledger", Any], None]
    """Writes the raw tables, given the settings. They follow from the live deliveries alone."""
    facts: Sequence[str] = ()
    """The attributes of `Contents` to keep with each delivery."""
    rows_at_a_time: int | None = None
    """Where `entries` can work on slices of a file, this bounds their memory."""
    is_dated_by_name: bool = False
    """Whether a date in a file's name can be part of its rows, so that copies cannot share them."""


@dataclass
class Ledger:
    """A partition's deliveries, once this run's files have been entered."""

    run: Run
    deliveries: Deliveries
    read: dict[str, set[int]] = field(default_factory=dict)
    """By kind, the contents that this run has read. Their rows are in the `staged` tables."""
    forgot: list[Delivery] = field(default_factory=list)
    had_forgotten: bool = False
    """Whether a file was taken back, now or while it lay in the folder. That may leave nothing."""

    @property
    def tables(self) -> Draft:
        return self.run.tables

    @property
    def n_read(self) -> int:
        return sum(map(len, self.read.values()))

    def stage(self, table: Table) -> None:
        """Make sure that `staged(table)` exists, if only empty."""
        declared = dict.fromkeys((CONTENT, *table.columns))
        columns = ", ".join(f"{identifier(column.name)} {column.type}" for column in declared)
        self.tables.execute(f"CREATE TEMP TABLE IF NOT EXISTS {staged(table)} ({columns})")

    def notes(self) -> list[str]:
        notes = [f"Took back version {d.version} of {d.source_file}." for d in self.forgot]
        if names := [d.source_file for d in self.deliveries.all if d.is_forgotten]:
            notes.append(f"Forgotten, and passed over while unchanged: {', '.join(names)}.")
        return notes


def staged(table: Table) -> str:
    """The temporary table with the entries that this run has read, each with its content."""
    return f"staged_{table.name}"


def load(
    run: Run,
    table: Table,
    sources: Sequence[Source],
    files: Sequence[InputFile],
    read: Callable[[InputFile], Contents],
    settings: Any,
    *,
    files_at_once: int = 1,
    hold_back: Callable[[Ledger], Collection[Delivery]] = lambda _: (),
) -> Ledger:
    """Enter `files` in the ledger `table`, and derive each source's raw tables in turn.

    `hold_back` chooses deliveries that are listed but not read.
    """
    ledger = Ledger(run, Deliveries.read(run.tables, table))
    for wanted in run.forgotten:
        ledger.forgot += ledger.deliveries.forget(wanted, files)
    if ledger.forgot:
        run.tables.leaves_no_trace = True
    ledger.had_forgotten = any(delivery.is_forgotten for delivery in ledger.deliveries.all)
    ledger.deliveries.compare_with(files)
    run.used = [file.name for file in files]

    # The ledger's own settings change what is derived, not what is read.
    read_with = Options(**{n: getattr(settings, n) for n in Options.model_fields}).read_with
    by_name, by_kind = {file.name: file for file in files}, {s.kind: s for s in sources}
    held = hold_back(ledger)
    due = iter(
        delivery
        for delivery in ledger.deliveries.live()
        if delivery.in_folder and delivery not in held
        if run.forced or delivery.read_with != read_with
    )
    days: dict[Delivery, date | None] = {}
    while group := list(islice(due, files_at_once)):
        results = cores.in_parallel(lambda d: read(by_name[d.source_file]), group)
        for delivery in group:
            contents = results.pop(0)
            _enter(ledger, delivery, contents, by_kind.get(contents.kind), read_with)
            days[delivery] = contents.snapshot_date
            del contents
        pa.default_memory_pool().release_unused()  # gigabytes that deriving the tables will need
    ledger.deliveries.order_new(
        lambda d: (d.kind, days.get(d) or date.min, by_name[d.source_file].arrived)
    )

    for source in sources:
        _store(ledger, source)
        source.derive(ledger, settings)
    write_rows(run.tables, table, map(vars, ledger.deliveries.all))
    return ledger


def write_rows(tables: Draft, table: Table, rows: Iterable[Mapping[str, Any]]) -> None:
    """Replace a small table, unless it has these very rows."""
    listed = [{name: row[name] for name in table.names} for row in rows]
    stored = tables.rows(f"FROM {table.name}")
    if sorted(map(repr, stored)) == sorted(repr(tuple(row.values())) for row in listed):
        return
    if listed:
        tables.write(table, pa.Table.from_pylist(listed))
    else:
        tables.clear(table)


def write_changed(tables: Draft, table: Table, select: str, **arguments: Any) -> None:
    """Replace a table with the rows of a query, unless it has these very rows."""
    tables.execute(f"CREATE OR REPLACE TEMP TABLE wanted_rows AS\n{select}", **arguments)
    wanted = f"SELECT {', '.join(map(identifier, table.names))} FROM wanted_rows"
    stored = f"FROM {table.name}"
    if tables.rows(f"({wanted} EXCEPT {stored}) UNION ALL ({stored} EXCEPT {wanted}) LIMIT 1"):
        tables.write(table, wanted)


def as_table(deliveries: Iterable[Delivery]) -> pa.Table:
    """What queries need to know of deliveries."""
    numbers = ("arrival", "batch", "content", "file_id")
    schema = pa.schema(
        [(name, pa.int32()) for name in numbers]
        + [(name, pa.string()) for name in ("source_file", "source", "role", "series")]
    )
    return pa.Table.from_pylist([vars(delivery) for delivery in deliveries], schema)


def _enter(
    ledger: Ledger, delivery: Delivery, contents: Contents, source: Source | None, read_with: str
) -> None:
    """Files of a kind that has no source are listed, so that they are not opened again."""
    delivery.kind, delivery.read_with = contents.kind, read_with
    delivery.n_rows, delivery.n_usable = contents.n_rows, contents.n_usable
    delivery.n_warnings = len(contents.warnings)
    delivery.warnings = "\n".join(contents.warnings) or None
    if source is None:
        return
    delivery.facts = json.dumps({n: getattr(contents, n) for n in source.facts}, default=str)
    if source.is_dated_by_name and delivery.batch == ledger.deliveries.batch:
        delivery.content = delivery.arrival
    done = ledger.read.setdefault(source.kind, set())
    if delivery.content in done:
        return
    n_rows = max(1, len(contents.table))
    size = source.rows_at_a_time or n_rows
    for table, select in source.entries.items():
        ledger.stage(table)
        for start in range(0, n_rows, size):
            ledger.tables.execute(
                f"INSERT INTO {staged(table)} BY NAME "
                f"SELECT $content AS content, * FROM (\n{select}\n)",
                content=delivery.content,
                parsed=contents.table.slice(start, size),
                rejected=contents.rejected,
            )
    done.add(delivery.content)


def _store(ledger: Ledger, source: Source) -> None:
    """Add what was read, and remove the contents that no live delivery has any more."""
    live = {delivery.content for delivery in ledger.deliveries.live(source.kind)}
    # A content that was read again may have turned out to be of another kind.
    suspect = {d.content for d in ledger.forgot}.union(*ledger.read.values()) - live
    read = ledger.read.get(source.kind, set())
    for table in (table for table in source.entries if CONTENT in table.columns):
        among = f"SELECT DISTINCT content FROM {table.name} WHERE content IN (SELECT unnest($ids))"
        gone = {c for (c,) in ledger.tables.rows(among, ids=list(suspect))} if suspect else set()
        if read or gone:
            rows = f"FROM {staged(table)}" if read else f"FROM {table.name} LIMIT 0"
            ledger.tables.write(table, rows, replacing=("content", read | gone))
        if read:
            ledger.tables.execute(f"DROP TABLE {staged(table)}")
