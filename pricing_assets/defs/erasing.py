"""Removing from Dagster's files what `pricing forget` has removed from the warehouse.

Dagster can delete a run, but keeps copies of its events and has no public call to remove those.
This module therefore knows its tables and folders.
"""

import shutil
import sqlite3
from collections.abc import Iterable, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import dagster as dg
from sqlalchemy import text

from pricing_assets.defs import history, tags
from pricing_assets.pipeline.project import Project
from pricing_assets.pipeline.subject import Subject

_COPIES_OF_EVENTS = (
    "DELETE FROM asset_check_executions WHERE run_id = :run_id",
    # Dagster works both of these out again from the events that are left.
    "UPDATE asset_keys SET last_materialization = NULL, cached_status_data = NULL "
    "WHERE last_materialization LIKE '%' || :run_id || '%'",
)


def erase(
    instance: dg.DagsterInstance,
    project: Project,
    subject: Subject,
    name: str,
    dependants: Iterable[dg.AssetKey] = (),
) -> None:
    """Delete a partition's finished runs, and what users' assets have made of its tables.

    Those assets are the `dependants`, and any that one of the runs selected.
    """
    history.fail_dead_runs(instance, project)  # their scratch folders may hold rows too
    runs = list(history.runs_of(instance, subject, name))
    ours = history.asset_keys(table for each in project.subjects for table in each.tables)
    own = {*dependants, *(key for run in runs for key in run.asset_selection or ())} - set(ours)
    for key in own:
        _delete_stored_value(instance, key, name, project.names(subject))
    runs += [
        run
        for run in (instance.get_runs() if own else ())
        if own & set(run.asset_selection or ())
        and run.tags.get(tags.PARTITION, name) == name
        and not history.subject_of(run, project.subjects)
    ]
    _delete_runs(instance, [run for run in runs if run.is_finished])
    _wipe_free_space(Path(instance.root_directory))


def prune(instance: dg.DagsterInstance, project: Project, subject: Subject, name: str) -> None:
    """Delete a partition's old runs, but for the last and those that describe its tables."""
    days = project.configuration.automation.keep_runs_days
    old = list(history.runs_of(instance, subject, name, days_ago=days))
    if not old:
        return
    known = history.Reported(instance, subject, name)
    kept = {record.run_id for table in subject.tables if (record := known.latest(table))}
    kept.add(next(history.runs_of(instance, subject, name)).run_id)
    _delete_runs(instance, [run for run in old if run.is_finished and run.run_id not in kept])


def _delete_stored_value(
    instance: dg.DagsterInstance, key: dg.AssetKey, name: str, partitions: Sequence[str]
) -> None:
    """Dagster's default I/O manager has a file for each partition, or one for the whole asset."""
    stored = Path(instance.storage_directory(), *key.path)
    is_by_partition = any((stored / each).is_file() for each in partitions)
    for path in [stored / name] if is_by_partition else [stored, *stored.glob("*")]:
        if path.is_file():
            path.unlink()


def _delete_runs(instance: dg.DagsterInstance, runs: Iterable[dg.DagsterRun]) -> None:
    """In an order that lets the next call find whatever a crash has left."""
    storage: Any = instance.event_log_storage
    for run in runs:
        with storage.index_connection() as connection:
            for statement in _COPIES_OF_EVENTS:
                connection.execute(text(statement), {"run_id": run.run_id})
        storage.delete_events(run.run_id)
        shutil.rmtree(Path(instance.storage_directory(), run.run_id), ignore_errors=True)  # stdout
        instance.delete_run(run.run_id)
    files = list(Path(instance.root_directory).glob("history/runs/*-*.db*"))  # one for each run
    living = set(instance.get_run_ids())
    for file in (file for file in files if file.stem not in living):
        file.unlink(missing_ok=True)


def _wipe_free_space(folder: Path) -> None:
    """Deleted rows stay in a SQLite file's bytes until it is written anew."""
    for file in (folder / "history" / "runs.db", folder / "history" / "runs" / "index.db"):
        if file.exists():
            with closing(sqlite3.connect(file, 60)) as connection:
                connection.executescript("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")
