"""The versions in the `meta` schema: of the file's format, its tables and each partition's rows."""

import hashlib
from collections.abc import Collection, Mapping
from uuid import uuid4

from pricing_assets.errors import UserError
from pricing_assets.warehouse.connection import Connection
from pricing_assets.warehouse.schema import Partition, Table, create_statements

# Raise this whenever a released table's columns change, so that older releases leave the file
# alone. If rows must move too, add `sql/format_<n>.sql`.
FORMAT_VERSION = 3

CREATE = f"""
    CREATE TABLE store.meta.warehouse AS
        SELECT {FORMAT_VERSION} AS format_version, '' AS commit_id, false AS must_be_wiped;
    COMMENT ON TABLE store.meta.warehouse IS 'The format of this file and its latest commit.';
    CREATE TABLE store.meta.declarations (table_name VARCHAR, digest VARCHAR);
    COMMENT ON TABLE store.meta.declarations IS 'The declaration that each table was made from.';
    CREATE TABLE store.meta.table_versions (
        partition_column VARCHAR, partition_name VARCHAR, table_name VARCHAR, version INTEGER
    );
    COMMENT ON TABLE store.meta.table_versions IS 'The form of each stored model or other table.';
"""


def format_version(connection: Connection, database: str = "store") -> int:
    """Refuses a format that is newer than this release's."""
    [(found,)] = connection.execute(
        f"SELECT format_version FROM {database}.meta.warehouse"
    ).fetchall()
    if found > FORMAT_VERSION:
        raise UserError(
            f"This warehouse has format version {found}, and this release of pricing-assets reads "
            f"up to version {FORMAT_VERSION}. Upgrade pricing-assets. Nothing was changed."
        )
    return int(found)


def commit_id(connection: Connection) -> str:
    return str(connection.execute("SELECT commit_id FROM store.meta.warehouse").fetchall()[0][0])


def renew_commit_id(connection: Connection) -> None:
    connection.execute(f"UPDATE store.meta.warehouse SET commit_id = '{uuid4().hex}'")


def ask_for_wipe(connection: Connection) -> None:
    """Deleted rows linger in free space. Committed with the deletion, this outlives a crash."""
    connection.execute("UPDATE store.meta.warehouse SET must_be_wiped = true")


def declarations(tables: Mapping[str, Collection[Table]]) -> dict[str, str]:
    return {
        table.name: hashlib.sha256(str(create_statements(table, column)).encode()).hexdigest()[:16]
        for column, declared in tables.items()
        for table in declared
    }


def is_current(connection: Connection, tables: Mapping[str, Collection[Table]]) -> bool:
    """Whether the file can be used as it is, without being written anew."""
    if format_version(connection) < FORMAT_VERSION:
        return False
    stored = connection.execute(
        "SELECT table_name, digest FROM store.meta.declarations, store.meta.warehouse "
        "WHERE NOT must_be_wiped"
    ).fetchall()
    return declarations(tables).items() <= set(stored)


def table_versions(connection: Connection, partition: Partition) -> dict[str, int]:
    return dict(
        connection.execute(
            "SELECT table_name, version FROM store.meta.table_versions "
            "WHERE partition_column = ? AND partition_name = ?",
            [partition.column, partition.name],
        ).fetchall()
    )


def set_table_versions(
    connection: Connection, partition: Partition, numbers: Mapping[str, int]
) -> None:
    """Replace all of the partition's."""
    where = [partition.column, partition.name]
    connection.execute(
        "DELETE FROM store.meta.table_versions WHERE partition_column = ? AND partition_name = ?",
        where,
    )
    connection.execute(
        "INSERT INTO store.meta.table_versions "
        "SELECT ?, ?, unnest(?::VARCHAR[]), unnest(?::INTEGER[])",
        [*where, list(numbers), list(numbers.values())],
    )
