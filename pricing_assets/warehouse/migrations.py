"""Writing a warehouse anew, in this release's format, with all that an earlier file held.

The earlier file is only read, so a kill at any moment loses nothing. The new file holds no trace
of deleted rows either.
"""

from collections.abc import Collection, Mapping
from pathlib import Path

from pricing_assets.warehouse import builds, versions
from pricing_assets.warehouse.connection import Connection, attached, connect
from pricing_assets.warehouse.reader import sql_beside
from pricing_assets.warehouse.schema import Table, create_statements, identifier, literal

Declared = Mapping[str, Collection[Table]]
"""The tables under each partition column."""

_NEVER_BUILT = 0
"""The version of a table that was declared after the partition's last run."""


def write_anew(file: Path, tables: Declared, previous: Path | None) -> None:
    with connect(file.with_suffix(".spill")) as connection:
        if previous:
            connection.execute(f"ATTACH {literal(previous)} AS previous (READ_ONLY)")
        with attached(connection, file, writable=True):
            connection.execute("USE store; BEGIN")
            _create(connection, tables)
            if previous:
                _carry_over(connection, tables)
            versions.renew_commit_id(connection)
            connection.execute("COMMIT; CHECKPOINT store")


def _create(connection: Connection, tables: Declared) -> None:
    statements = [
        statement
        for column, declared in tables.items()
        for table in sorted(declared, key=_depth)
        for statement in create_statements(table, column)
    ]
    connection.execute(f"CREATE SCHEMA meta; {versions.CREATE} {builds.CREATE}")
    connection.execute(";".join(statements))
    digests = versions.declarations(tables)
    connection.execute(
        "INSERT INTO meta.declarations SELECT unnest(?::VARCHAR[]), unnest(?::VARCHAR[])",
        [list(digests), list(digests.values())],
    )


def _depth(table: Table) -> int:
    return 1 + max(map(_depth, table.sources), default=0)


def _carry_over(connection: Connection, tables: Declared) -> None:
    found = versions.format_version(connection, "previous")
    old, new = _columns(connection, "previous"), _columns(connection, "store")
    views = {f"main.{t.name}" for declared in tables.values() for t in declared if t.view}
    # The rows of a table that has become a view are for its format's SQL to move.
    for name in sorted(old.keys() - views - {"meta.warehouse", "meta.declarations"}):
        if name not in new:
            connection.execute(f"CREATE TABLE store.{name} AS FROM previous.{name}")
            continue
        for column, column_type in old[name].items():  # nothing is dropped on a guess
            if column not in new[name]:
                connection.execute(
                    f"ALTER TABLE store.{name} ADD COLUMN {identifier(column)} {column_type}"
                )
        connection.execute(f"INSERT INTO store.{name} BY NAME FROM previous.{name}")
    for version in range(found + 1, versions.FORMAT_VERSION + 1):
        connection.execute(sql_beside(__file__, f"format_{version}"))
    if found == 1:
        _number_tables(connection, tables, old)


def _number_tables(connection: Connection, tables: Declared, old: Collection[str]) -> None:
    """Format 1 had no table versions."""
    for partition in builds.fingerprints(connection):
        numbers = {
            table.name: 1 if f"main.{table.name}" in old else _NEVER_BUILT
            for table in tables.get(partition.column, ())
        }
        versions.set_table_versions(connection, partition, numbers)


def _columns(connection: Connection, database: str) -> dict[str, dict[str, str]]:
    """The type of each column of each table, views aside."""
    found: dict[str, dict[str, str]] = {}
    for table, column, column_type in connection.execute(
        "SELECT schema_name || '.' || table_name, column_name, data_type FROM duckdb_columns() "
        "SEMI JOIN duckdb_tables() USING (database_name, schema_name, table_name) "
        "WHERE database_name = ? ORDER BY column_index",
        [database],
    ).fetchall():
        found.setdefault(table, {})[column] = column_type
    return found
