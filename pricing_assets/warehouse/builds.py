"""`meta.builds`: which inputs each step's stored tables were built from."""

import json
from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass, field, fields
from typing import Any

from pricing_assets.warehouse.connection import Connection
from pricing_assets.warehouse.schema import Partition

CREATE = """
    CREATE TABLE store.meta.builds (
        partition_column VARCHAR, partition_name VARCHAR, step VARCHAR,
        fingerprint VARCHAR, run_id VARCHAR, built_at_utc TIMESTAMP, details VARCHAR
    );
    COMMENT ON TABLE store.meta.builds IS 'When, and by which run, each step was last built.';
"""


@dataclass(frozen=True)
class Build:
    """How a step's stored tables were made. All but the fingerprint is stored as `details`."""

    fingerprint: str = ""
    code: str = ""
    versions: dict[str, str] = field(default_factory=dict)
    """A digest of each table's rows."""
    checksums: dict[str, str] = field(default_factory=dict)
    """What each digest was made from, as JSON, so that a change of a few rows can update it."""
    overrides: dict[str, Any] = field(default_factory=dict)
    """A run's own settings, not `pricing.toml`'s, that this step or an earlier one has used."""
    used_files: list[str] = field(default_factory=list)
    is_empty: bool = False
    """Whether a loading step was left with nothing to model."""
    checks: dict[str, tuple[float, str]] = field(default_factory=dict)
    """The value and the explanation of each check."""
    forgetting: str = ""
    """The id of the request to forget files that the run carried out, if any."""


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


def read(connection: Connection) -> dict[Partition, dict[str, Build]]:
    """For each stored partition, the build of each step."""
    found: dict[Partition, dict[str, Build]] = {}
    for column, name, step, fingerprint, details in connection.execute(
        "SELECT partition_column, partition_name, step, fingerprint, details FROM store.meta.builds"
    ).fetchall():
        stored = json.loads(details or "{}")  # another release's may have other fields
        build = Build(
            fingerprint, **{f.name: stored[f.name] for f in fields(Build) if f.name in stored}
        )
        found.setdefault(Partition(column, name), {})[step] = build
    return found


def overrides_behind(builds: Mapping[str, Build], tables: Collection[str]) -> dict[str, Any]:
    """The settings on trial that any of these tables reflect."""
    return on_trial({step: b for step, b in builds.items() if b.versions.keys() & {*tables}})


def on_trial(builds: Mapping[str, Build]) -> dict[str, Any]:
    """The settings on trial that any of a partition's tables reflect."""
    return {name: value for build in builds.values() for name, value in build.overrides.items()}


def listed(overrides: Mapping[str, Any]) -> str:
    return ", ".join(f"{name} = {json.dumps(value)}" for name, value in overrides.items())


def trial_notice(partition: Partition, overrides: Mapping[str, Any]) -> str:
    """What to say wherever a trial is shown. Empty if there is none."""
    if not overrides:
        return ""
    return (
        f"This is a trial: {partition} was last built with {listed(overrides)}, and not with the "
        "settings of pricing.toml. `pricing run` ends the trial."
    )


def record(
    connection: Connection, partition: Partition, built: Mapping[str, Build], run_id: str
) -> None:
    # As one JSON text, because binding a Python list makes DuckDB import pandas.
    rows = json.dumps({step: asdict(build) for step, build in built.items()})
    where = {"column": partition.column, "name": partition.name, "rows": rows}
    connection.execute(
        "DELETE FROM store.meta.builds WHERE partition_column = $column "
        "AND partition_name = $name AND step IN json_keys($rows)",
        where,
    )
    connection.execute(
        "INSERT INTO store.meta.builds SELECT $column, $name, key, value ->> 'fingerprint', "
        "$run_id, make_timestamp(epoch_us(now())), "
        "json_merge_patch(value, '{\"fingerprint\": null}') FROM json_each($rows)",
        where | {"run_id": run_id},
    )


def erase(connection: Connection, partition: Partition) -> None:
    connection.execute(
        "DELETE FROM store.meta.builds WHERE partition_column = ? AND partition_name = ?",
        [partition.column, partition.name],
    )
