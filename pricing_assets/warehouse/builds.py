"""`meta.builds`: which inputs each step's stored tables were built from."""

from collections.abc import Mapping

from pricing_assets.warehouse.connection import Connection
from pricing_assets.warehouse.schema import Partition

CREATE = """
    CREATE TABLE store.meta.builds (
        partition_column VARCHAR, partition_name VARCHAR, step VARCHAR,
        fingerprint VARCHAR, run_id VARCHAR, built_at_utc TIMESTAMP, details VARCHAR
    );
    COMMENT ON TABLE store.meta.builds IS 'When, and by which run, each step was last built.';
"""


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
        "unnest($fingerprints::VARCHAR[]), $run_id, make_timestamp(epoch_us(now())), NULL",
        where | {"fingerprints": list(built.values()), "run_id": run_id},
    )


def erase(connection: Connection, partition: Partition) -> None:
    connection.execute(
        "DELETE FROM store.meta.builds WHERE partition_column = ? AND partition_name = ?",
        [partition.column, partition.name],
    )
