"""The Dagster instance of a home: its configuration and its partitions."""

import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import dagster as dg
import yaml
from filelock import FileLock

from pricing_assets.algorithms import cores
from pricing_assets.errors import UserError
from pricing_assets.home import HOME_VARIABLE, Home
from pricing_assets.inputs.files import replace_text
from pricing_assets.pipeline.fingerprints import digest
from pricing_assets.pipeline.project import Project
from pricing_assets.pipeline.scratch import is_held


def open_instance(home: Home) -> dg.DagsterInstance:
    """Point this process, and those that it starts, at the home and its run history."""
    folder = _instance_folder(home)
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
    settings: dict[str, Any] = {
        "concurrency": {"runs": {"max_concurrent_runs": cores.concurrent_runs()}}
    }
    for file in filter(Path.exists, files):
        try:
            settings = _merged(settings, yaml.safe_load(file.read_bytes()) or {})
        except yaml.YAMLError as error:
            raise UserError(f"{file} is not valid YAML: {error}") from error
    return settings


@contextmanager
def temporary_settings(home: Home, settings: dict[str, Any]) -> Iterator[None]:
    """Instance settings for every process of the home, for as long as this one lives."""
    replace_text(_temporary_file(home), yaml.safe_dump(settings))
    with FileLock(_temporary_file(home).with_suffix(".lock")):
        yield


@contextmanager
def event_log_open(instance: dg.DagsterInstance, run_id: str) -> Iterator[None]:
    """Keep an idle connection to each SQLite file that a run's events go to.

    Dagster connects anew for every event, and SQLite folds and deletes its write-ahead log
    whenever the last connection closes. That would take longer than a small market's models.
    """
    index = Path(instance.root_directory, "history", "runs", "index.db")
    with ExitStack() as stack:
        for file in (index, index.with_stem(run_id)) if index.exists() else ():
            connection = stack.enter_context(closing(sqlite3.connect(file, timeout=60)))
            connection.executescript("PRAGMA journal_mode = WAL; SELECT * FROM sqlite_master")
        yield


def _instance_folder(home: Home) -> Path:
    """Dagster puts this path into database URLs unescaped, so an awkward one goes by a link."""
    folder = home.private / "dagster"
    if not any(sign in str(folder) for sign in "%?"):
        return folder
    folder.mkdir(parents=True, exist_ok=True)
    link = Path.home() / ".cache" / "pricing-assets" / digest(str(folder))
    link.parent.mkdir(parents=True, exist_ok=True)
    with suppress(FileExistsError):
        link.symlink_to(folder)
    return link


def _merged(under: Any, over: Any) -> Any:
    if not (isinstance(under, dict) and isinstance(over, dict)):
        return over
    return under | {key: _merged(under.get(key), value) for key, value in over.items()}


def _setup_lock(home: Home) -> FileLock:
    """Two runs would otherwise both create Dagster's tables, or both add a partition."""
    return FileLock(home.private / "dagster.lock")


def _temporary_file(home: Home) -> Path:
    return home.private / "cluster.yaml"


def sync_partitions(instance: dg.DagsterInstance, project: Project) -> None:
    """Other code locations may share the `city` and `market` keys, so we remove only our own."""
    for subject in project.subjects:
        column, names = subject.partition_column, set(project.names(subject))
        record = project.home.private / "partitions" / f"added-{column}.json"
        with _setup_lock(project.home):
            known = set(instance.get_dynamic_partitions(column))
            added = set(json.loads(record.read_bytes() or "[]")) if record.exists() else names
            if names - known:
                instance.add_dynamic_partitions(column, sorted(names - known))
            for name in (added & known) - names:
                instance.delete_dynamic_partition(column, name)
            ours = (added & names) | (names - known)
            if ours != added or not record.exists():
                replace_text(record, json.dumps(sorted(ours)))
