"""The `meta` schema: the format version, and which inputs each stored table was built from."""

from collections.abc import Mapping
from uuid import uuid4

from pricing_assets.errors import UserError
from pricing_assets.warehouse.connection import Connection
from pricing_assets.warehouse.schema import Partition

# Raise this, and migrate older files, whenever a released table declaration changes.
FORMAT_VERSION = 1


def create(connection: Connection) -> None:
    connection.execute(f"""
        CREATE SCHEMA store.meta;
        CREATE TABLE store.meta.warehouse AS
            SELECT {FORMAT_VERSION} AS format_version, '{uuid4().hex}' AS commit_id;
        COMMENT ON TABLE store.meta.warehouse IS 'The format of this file and its latest commit.';
        CREATE TABLE store.meta.builds (
            partition_column VARCHAR, partition_name VARCHAR, step VARCHAR,
            fingerprint VARCHAR, run_id VARCHAR, built_at_utc TIMESTAMP
        );
        COMMENT ON TABLE store.meta.builds IS 'When, and by which run, each step was last built.';
    """)


def require_known_format(connection: Connection) -> None:
    [(found,)] = connection.execute("SELECT format_version FROM store.meta.warehouse").fetchall()
    if found > FORMAT_VERSION:
        raise UserError(
            f"This warehouse has format version {found}, and this release of pricing-assets reads "
            f"up to version {FORMAT_VERSION}. Upgrade pricing-assets. Nothing was changed."
        )


def commit_id(connection: Connection) -> str:
    return str(connection.execute("SELECT commit_id FROM store.meta.warehouse").fetchall()[0][0])


def renew_commit_id(connection: Connection) -> None:
    connection.execute(f"UPDATE store.meta.warehouse SET commit_id = '{uuid4().hex}'")


def fingerprints(connection: Connection) -> dict[Partition, dict[str, str]]:
    """For each stored partition, the fingerprint of each step."""
    found: dict[Partition, dict[str, str]] = {}
    for column, name, step, fingerprint in connection.execute(
        "SELECT partition_column, partition_name, step, fingerprint FROM store.meta.builds"
    ).fetchall():
        found.setdefault(Partition(column, name), {})[step] = fingerprint
    return found


def partitions(connection: Connection, column: str) -> list[str]:
    return sorted(found.name for found in fingerprints(connection) if found.column == column)


def record(
    connection: Connection, partition: Partition, built: Mapping[str, str], run_id: str
) -> None:
    where = {"column": partition.column, "name": partition.name, "steps": list(built)}
    connection.execute(
        "DELETE FROM store.meta.builds "
        "WHERE partition_column = $column AND partition_name = $name AND step IN $steps",
        where,
    )
    connection.execute(
        "INSERT INTO store.meta.builds SELECT $column, $name, unnest($steps::VARCHAR[]), "
        "unnest($fingerprints::VARCHAR[]), $run_id, make_timestamp(epoch_us(now()))",
        where | {"fingerprints": list(built.values()), "run_id": run_id},
    )


def erase(connection: Connection, partition: Partition) -> None:
    connection.execute(
        "DELETE FROM store.meta.builds WHERE partition_column = ? AND partition_name = ?",
        [partition.column, partition.name],
    )
