"""What one run has written and not yet committed."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import TYPE_CHECKING, Any
from uuid import uuid4

from pricing_assets.algorithms import cores
from pricing_assets.warehouse import versions
from pricing_assets.warehouse.connection import Connection
from pricing_assets.warehouse.lease import Lease
from pricing_assets.warehouse.reader import Reader
from pricing_assets.warehouse.schema import (
    FLOAT_TYPES,
    INTEGER_TYPES,
    Column,
    Partition,
    Table,
    identifier,
    literal,
)

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa

Checksum = tuple[int, int]

_MOST_ROWS_HASHED = 2_000_000  # as many as a city can have, whose models are worth sparing a refit


class Draft(Reader):
    """The partition as it will be if this run commits: stored rows under the run's own writes.

    A query that needs stored rows makes commits wait while it runs, so copy them to a
    temporary table before long work. Temporary tables last until the step ends.
    """

    def __init__(self, connection: Connection, partition: Partition, lease: Lease):
        super().__init__(connection, partition, [])
        self.lease = lease
        self._writable: set[str] = set()
        # Each written table, with the column whose values it replaces (None: every row).
        self._written: dict[Table, str | None] = {}
        self._versions: dict[str, int] = {}
        self.leaves_no_trace = False
        """Set it, and the commit also wipes deleted rows from the files' free space."""
        connection.execute("CREATE SCHEMA written; CREATE SCHEMA replaced")

    @contextmanager
    def limited_to(self, reads: Sequence[Table], writes: Sequence[Table]) -> Iterator[None]:
        """Hide every other table, so that the declared lineage is the true one."""
        self.connection.execute(f"SET threads = {cores.available()}")
        before = self._visible
        self.show([*reads, *writes])
        self._writable = {table.name for table in writes}
        self._versions |= {table.name: table.version for table in writes}
        for table in writes:
            columns = ", ".join(f"{identifier(c.name)} {c.type}" for c in table.columns)
            self.execute(f"CREATE TABLE IF NOT EXISTS {new_rows(table)} ({columns})")
        try:
            yield
        finally:
            self._visible, self._writable = before, set()
            for (name,) in self.rows("SELECT table_name FROM duckdb_tables() WHERE temporary"):
                self.connection.execute(f"DROP TABLE temp.{identifier(name)}")

    def show(self, tables: Sequence[Table]) -> None:
        """Let queries read these, and no others."""
        self._visible = {table.name: table for table in tables}

    def has_written(self, table: Table) -> bool:
        return table in self._written

    def execute(self, sql: str, /, **arguments: Any) -> None:
        """Run a statement, such as CREATE TEMP TABLE."""
        self.rows(sql, **arguments)

    def write(
        self,
        table: Table,
        rows: pd.DataFrame | pa.Table | str,
        /,
        replacing: tuple[str, Iterable[Any]] | None = None,
        **arguments: Any,
    ) -> None:
        """Replace the partition's rows with `rows`: data, or a SELECT with its arguments.

        With `replacing=(column, values)`, only the rows with one of those values, or with a value
        that `rows` has, are replaced; a step may then write a table several times.
        Columns are matched by name and must be exactly the declared ones.
        """
        self._send("CREATE OR REPLACE TABLE written.incoming AS", table, rows, arguments)
        adds_to_earlier = table in self._written
        if replacing is None:
            self._written[table] = None
        else:
            self._note_replaced(table, *replacing)
            if adds_to_earlier:
                self.execute(
                    f"DELETE FROM {new_rows(table)} AS earlier USING replaced.incoming AS listed "
                    f"WHERE listed.value IS NOT DISTINCT FROM earlier.{identifier(replacing[0])}"
                )
                self.execute(f"INSERT INTO {new_rows(table)} FROM written.incoming")
                return
        self.execute(f"DROP TABLE {new_rows(table)}")
        self.execute(f"ALTER TABLE written.incoming RENAME TO {_alias(table)}")

    def clear(self, table: Table, only: tuple[str, Iterable[Any]] | None = None) -> None:
        """Leave the partition with no rows in a table, or with none of some values in a column."""
        nothing = ", ".join(f"NULL AS {identifier(name)}" for name in table.names)
        self.write(table, f"SELECT {nothing} LIMIT 0", replacing=only)

    def append(self, table: Table, rows: pd.DataFrame | pa.Table) -> None:
        """Add rows to what has been cleared of a table. This spares `write`'s copy of them."""
        if table not in self._written:
            raise ValueError(f"{table.name} must be cleared before rows are appended.")
        self._send(f"INSERT INTO {new_rows(table)}", table, rows, {})

    def checksum(self, table: Table, stored: Checksum | None = None) -> Checksum:
        """The count and the sum of the hashes of a table's rows, which ignore their order.

        Given that of the stored rows, only the rows that were replaced or written are read. Very
        many get a random sum instead, which counts as a change, and from which later runs go on.
        """
        # Hashed twice, as a sum of plain row hashes can miss values that trade places.
        row = f"hash(hash({', '.join(map(identifier, table.names))}))"
        sums = f"SELECT count(*), coalesce(sum({row}), 0) FROM"
        if table in self._written and self._count(new_rows(table)) > _MOST_ROWS_HASHED:
            return self._count(table.name), uuid4().int
        if stored is None or (column := self._written.get(table)) is None:
            [(count, total)] = self.rows(f"{sums} {table.name}")
            return count, total
        with self.lease.query(needs_store=True):
            replaced = f"{super()._select(table)} AND {_is_replaced(table, column)}"
            [gone] = self.connection.execute(f"{sums} ({replaced})").fetchall()
        [new] = self.rows(f"{sums} {new_rows(table)}")
        return stored[0] - gone[0] + new[0], stored[1] - gone[1] + new[1]

    def apply(self) -> None:
        """Carry the writes over to the attached store, inside the caller's transaction."""
        # DuckDB would use it on stored models, which it takes longer to compress than to copy.
        self.connection.execute("SET disabled_compression_methods = 'zstd'")
        stored = versions.table_versions(self.connection, self.partition)
        if (current := stored | self._versions) != stored:
            versions.set_table_versions(self.connection, self.partition, current)
        for table, column in self._written.items():
            replaced = "true" if column is None else _is_replaced(table, column)
            self.connection.execute(
                f"DELETE FROM store.main.{table.name} AS stored "
                f"WHERE {self.partition.column} = getvariable('partition_name') AND {replaced}"
            )
            self.connection.execute(
                f"INSERT INTO store.main.{table.name} BY NAME SELECT "
                f"getvariable('partition_name') AS {self.partition.column}, * "
                f"FROM {new_rows(table)}"
            )

    def _count(self, name: str) -> int:
        return int(self.value(f"SELECT count(*) FROM {name}"))

    def _send(
        self,
        start: str,
        table: Table,
        rows: pd.DataFrame | pa.Table | str,
        arguments: dict[str, Any],
    ) -> None:
        """Finish a statement with a SELECT of the rows in their declared types, and run it."""
        if table.name not in self._writable:
            raise ValueError(f"This step does not declare that it writes {table.name}.")
        if isinstance(rows, str):
            select = rows.strip().removesuffix(";")
        else:
            select, arguments = "FROM given_rows", {"given_rows": rows}
        with self._bound(select, arguments) as parameters:
            described = self.connection.execute(f"DESCRIBE (\n{select}\n)", parameters).fetchall()
            types = {name: given_type for name, given_type, *_ in described}
            if mismatch := sorted(set(types) ^ set(table.names)):
                raise ValueError(f"{table.name}: missing or undeclared columns {mismatch}")
            casts = ", ".join(_cast(column, types[column.name]) for column in table.columns)
            self.connection.execute(f"{start} SELECT {casts} FROM (\n{select}\n)", parameters)

    def _note_replaced(self, table: Table, column: str, values: Iterable[Any]) -> None:
        """Record which values of the column the staged rows replace."""
        value_type = table.columns[table.names.index(column)].type
        self.execute(
            f"CREATE OR REPLACE TABLE replaced.incoming AS SELECT {identifier(column)} AS value "
            f"FROM written.incoming UNION SELECT unnest($listed::{value_type}[])",
            listed=list(values),
        )
        if self._written.setdefault(table, column) not in (column, None):
            raise ValueError(f"{table.name} is replaced by two different columns in one run.")
        self.execute(f"CREATE TABLE IF NOT EXISTS replaced.{_alias(table)} (value {value_type})")
        self.execute(f"INSERT INTO replaced.{_alias(table)} FROM replaced.incoming")

    def _select(self, table: Table) -> str:
        if table not in self._written:
            return super()._select(table)
        written, column = f"FROM {new_rows(table)}", self._written[table]
        if column is None:
            return written
        return f"{super()._select(table)} AND NOT {_is_replaced(table, column)} UNION ALL {written}"

    def _store_for(self, tables: list[Table]) -> AbstractContextManager[None]:
        all_rewritten = all(self._written.get(table, "") is None for table in tables)
        return self.lease.query(needs_store=not all_rewritten)


def new_rows(table: Table) -> str:
    """What to select from to see only the rows that this run wrote."""
    return f"memory.written.{_alias(table)}"


def _alias(table: Table) -> str:
    """A name that queries can use without being taken for readers of the table itself."""
    return f"rows_of_{table.name}"


def _is_replaced(table: Table, column: str) -> str:
    return (
        f"EXISTS (FROM memory.replaced.{_alias(table)} AS listed "
        f"WHERE listed.value IS NOT DISTINCT FROM stored.{identifier(column)})"
    )


def _cast(column: Column, given_type: str) -> str:
    """Convert to the declared type. NaN becomes NULL, and nothing is rounded to an integer."""
    value = name = identifier(column.name)
    if given_type in FLOAT_TYPES:
        value = f"CASE WHEN NOT isnan({name}) THEN {name} END"
    if column.type in INTEGER_TYPES and given_type.startswith((*FLOAT_TYPES, "DECIMAL")):
        refusal = literal(f"{column.name} must hold whole numbers")
        value = f"CASE WHEN ({value}) <> round({name}) THEN error({refusal}) ELSE {value} END"
    return f"CAST({value} AS {column.type}) AS {name}"
