"""Removing from Dagster's files what `pricing forget` has removed from the warehouse.

Dagster can delete a run, but keeps copies of its events and has no public call to remove those.
This module therefore knows its tables and folders.
"""

import os
import shutil
import sqlite3
from collections.abc import Iterable, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

import dagster as dg
from sqlalchemy import bindparam, text

from pricing_assets.defs import history, tags
from pricing_assets.pipeline.project import Project
from pricing_assets.pipeline.subject import Subject

_COPIES_OF_EVENTS = (
    "DELETE FROM asset_check_executions WHERE run_id = :run_id",
    # Dagster works both of these out again from the events that are left.
    "UPDATE asset_keys SET last_materialization = NULL, cached_status_data = NULL "
    "WHERE last_materialization LIKE '%' || :run_id || '%'",
)
# A run that is terminated after its commit reports its tables with events that belong to no run.
_RUNLESS = "FROM event_logs WHERE run_id = '' AND \"partition\" = :name AND asset_key IN :keys"
_RUNLESS_EVENTS_AND_COPIES = (
    f"DELETE FROM asset_event_tags WHERE event_id IN (SELECT id {_RUNLESS})",
    "UPDATE asset_keys SET last_materialization = NULL, cached_status_data = NULL "
    f"WHERE asset_key IN (SELECT asset_key {_RUNLESS})",
    f"DELETE {_RUNLESS}",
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
    whole = {key for key in own if not _is_by_partition(instance, key, project.names(subject))}
    for key in own:
        stored = _stored_value(instance, key)
        for path in [stored, *stored.glob("*")] if key in whole else [stored / name]:
            if path.is_file():
                path.unlink()
    for run in instance.get_runs() if own else ():
        selected, is_ours = (
            set(run.asset_selection or ()),
            history.subject_of(run, project.subjects),
        )
        if own & selected and not is_ours and run.tags.get(tags.PARTITION, name) == name:
            runs.append(run)
        elif whole & selected and run.is_finished:  # another partition's run, which saw these rows
            _delete_printed(instance, run)
    _delete_runless_events(instance, subject, name)
    _delete_runs(instance, [run for run in runs if run.is_finished])
    _wipe_free_space(Path(instance.root_directory))
    for log in (project.home.private / "logs").glob("*.log"):  # they repeat what runs print
        os.truncate(log, 0)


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


def _stored_value(instance: dg.DagsterInstance, key: dg.AssetKey) -> Path:
    """Dagster's default I/O manager has a file for the asset, or one for each of its partitions."""
    return Path(instance.storage_directory(), *key.path)


def _is_by_partition(instance: dg.DagsterInstance, key: dg.AssetKey, names: Sequence[str]) -> bool:
    return any((_stored_value(instance, key) / name).is_file() for name in names)


def _delete_printed(instance: dg.DagsterInstance, run: dg.DagsterRun) -> None:
    shutil.rmtree(Path(instance.storage_directory(), run.run_id), ignore_errors=True)


def _delete_runless_events(instance: dg.DagsterInstance, subject: Subject, name: str) -> None:
    storage: Any = instance.event_log_storage
    keys = [key.to_string() for key in history.asset_keys(subject.tables)]
    for connect in (storage.index_connection, partial(storage.run_connection, "")):
        with connect() as connection:
            for statement in _RUNLESS_EVENTS_AND_COPIES:
                expanded = text(statement).bindparams(bindparam("keys", expanding=True))
                connection.execute(expanded, {"keys": keys, "name": name})


def _delete_runs(instance: dg.DagsterInstance, runs: Iterable[dg.DagsterRun]) -> None:
    """In an order that lets the next call find whatever a crash has left."""
    storage: Any = instance.event_log_storage
    for run in runs:
        with storage.index_connection() as connection:
            for statement in _COPIES_OF_EVENTS:
                connection.execute(text(statement), {"run_id": run.run_id})
        storage.delete_events(run.run_id)
        _delete_printed(instance, run)
        instance.delete_run(run.run_id)
    files = list(Path(instance.root_directory).glob("history/runs/*-*.db*"))  # one for each run
    living = set(instance.get_run_ids())
    for file in (file for file in files if file.stem not in living):
        file.unlink(missing_ok=True)


def _wipe_free_space(folder: Path) -> None:
    """Deleted rows stay in a SQLite file's bytes until it is written anew."""
    for file in (folder / "history" / name for name in ("runs.db", "runs/index.db", "runs/.db")):
        if file.exists():
            with closing(sqlite3.connect(file, 60)) as connection:
                connection.executescript("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")
