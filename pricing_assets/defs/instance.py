"""The Dagster instance of a home: its configuration, its partitions and its dead runs."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import dagster as dg
import yaml
from dagster_shared.merger import deep_merge_dicts
from filelock import FileLock

from pricing_assets.algorithms import cores
from pricing_assets.errors import UserError
from pricing_assets.home import HOME_VARIABLE, Home
from pricing_assets.inputs.files import replace_text
from pricing_assets.pipeline.project import Project
from pricing_assets.pipeline.scratch import is_held, live_runs

Status = dg.DagsterRunStatus

# How long a run may stay in each state with no process behind it.
_GRACE_SECONDS = {
    Status.NOT_STARTED: 300,
    Status.STARTING: 300,
    Status.STARTED: 15,
    Status.CANCELING: 15,
}


def open_instance(home: Home) -> dg.DagsterInstance:
    """Point this process, and those that it starts, at the home and its run history."""
    folder = home.private / "dagster"
    os.environ |= {HOME_VARIABLE: str(home.root), "DAGSTER_HOME": str(folder)}
    with _setup_lock(home):
        replace_text(folder / "dagster.yaml", yaml.safe_dump(instance_settings(home)))
        try:
            instance = dg.DagsterInstance.from_config(str(folder))
        except dg.DagsterInvalidConfigError as error:
            raise UserError(f"{home.root / 'dagster.yaml'}: {error}") from error
        instance.get_runs(limit=1)  # the storage is created on first use
        return instance


def instance_settings(home: Home) -> dict[str, Any]:
    """Ours, under the home's own `dagster.yaml`, under those of a cluster on this machine."""
    files = [Path(__file__).with_name("dagster.yaml"), home.root / "dagster.yaml"]
    if is_held(_temporary_file(home).with_suffix(".lock")):
        files.append(_temporary_file(home))
    settings: dict[str, Any] = {"concurrency": {"runs": {"max_concurrent_runs": cores.total()}}}
    for file in filter(Path.exists, files):
        try:
            settings = deep_merge_dicts(settings, yaml.safe_load(file.read_bytes()) or {})
        except yaml.YAMLError as error:
            raise UserError(f"{file} is not valid YAML: {error}") from error
    return settings


@contextmanager
def temporary_settings(home: Home, settings: dict[str, Any]) -> Iterator[None]:
    """Instance settings for every process of the home, for as long as this one lives."""
    replace_text(_temporary_file(home), yaml.safe_dump(settings))
    with FileLock(_temporary_file(home).with_suffix(".lock")):
        yield


def _setup_lock(home: Home) -> FileLock:
    """Two runs would otherwise both create Dagster's tables, or both add a partition."""
    return FileLock(home.private / "dagster.lock")


def _temporary_file(home: Home) -> Path:
    return home.private / "cluster.yaml"


def sync_partitions(instance: dg.DagsterInstance, project: Project) -> None:
    for subject in project.subjects:
        column, names = subject.partition_column, project.names(subject)
        with _setup_lock(project.home):
            known = set(instance.get_dynamic_partitions(column))
            instance.add_dynamic_partitions(column, [name for name in names if name not in known])
            for name in known.difference(names):
                instance.delete_dynamic_partition(column, name)


def fail_dead_runs(instance: dg.DagsterInstance, home: Home) -> None:
    """A killed run cannot say so itself, and would hold its place in the queue for ever."""
    alive = live_runs(home)
    for record in instance.get_run_records(dg.RunsFilter(statuses=list(_GRACE_SECONDS))):
        run, idle = record.dagster_run, time.time() - record.update_timestamp.timestamp()
        if run.run_id not in alive and idle > _GRACE_SECONDS[run.status]:
            instance.report_run_failed(
                run, "The run's process is gone. The tables hold all of its work or none."
            )
