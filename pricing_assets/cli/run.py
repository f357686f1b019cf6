"""`pricing run`: bring each partition up to date, and print the headlines."""

import logging
import os
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from multiprocessing import get_context
from typing import Any

from pricing_assets.algorithms import cores
from pricing_assets.cli.process import prepare_worker
from pricing_assets.cli.terminal import printable, show, tell
from pricing_assets.errors import UserError, in_words
from pricing_assets.home import Home
from pricing_assets.pipeline.project import Project
from pricing_assets.pipeline.subject import Subject
from pricing_assets.subjects import BY_COLUMN, SUBJECTS, open_project
from pricing_assets.warehouse import published
from pricing_assets.warehouse.builds import trial_notice
from pricing_assets.warehouse.schema import Partition

_KILLED = (
    "Its process was killed, perhaps for lack of memory. The tables hold all of its work or none."
)


def refresh(
    home: Home, only: Mapping[str, Sequence[str]], force: bool, overrides: Mapping[str, Any]
) -> bool:
    """Whether every partition succeeded. `only` has the chosen names by partition column."""
    project = open_project(home)
    try:
        webhook_url = project.configuration.automation.webhook_url
    except UserError:
        if (home.private / "webhook.json").exists():  # it has the last address that was read
            _notify(home, None)
        raise
    chosen = _chosen(project, only)
    project.warehouse.catch_up()
    task = partial(_refresh_one, home, overrides, force)
    stale = [s.partition(n) for s, n in chosen if force or project.stale_steps(s, n, overrides)]
    reasons = _in_processes(task, stale) if len(stale) > 1 else {}
    # The rest are current, though Dagster may not know it, or there is only one to build.
    for partition in (subject.partition(name) for subject, name in chosen):
        if partition not in reasons:
            reasons[partition] = task(partition)

    for subject, name in chosen:
        if not reasons[subject.partition(name)]:
            _show_headlines(home, subject, name)
    for partition, reason in reasons.items():
        if reason:
            tell(f"Error: {partition} failed. {reason}")
    if fault := _fault_of_own_assets(home):
        tell(f"Warning: {fault}")
    if webhook_url:
        _notify(home, fault)
    return not any(reasons.values())


@cache
def show_progress() -> None:
    """On a copy of standard error, since Dagster takes that over during a run to keep its logs."""
    handler = logging.StreamHandler(os.fdopen(os.dup(2), "w", errors="backslashreplace"))
    handler.setFormatter(_Printable())
    progress = logging.getLogger("pricing_assets.progress")
    progress.handlers, progress.propagate = [handler], False
    progress.setLevel(logging.INFO)


class _Printable(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return printable(record.getMessage())


def _fault_of_own_assets(home: Home) -> str | None:
    if not home.own_assets.exists():
        return None
    from pricing_assets.defs import launch

    return launch.location_of(str(home.root)).fault


def _notify(home: Home, fault: str | None) -> None:
    """For homes that cron refreshes, with no daemon to do it."""
    from pricing_assets.defs import webhook
    from pricing_assets.defs.instance import open_instance

    try:
        with open_instance(home) as instance:
            webhook.deliver(instance, open_project(home), fault)
    except Exception as error:  # a full disk, say, which the runs have reported
        tell(f"Warning: {in_words(error)}")


def _refresh_one(
    home: Home, overrides: Mapping[str, Any], force: bool, partition: Partition
) -> str | None:
    """The reason if it fails."""
    from pricing_assets.defs import launch

    show_progress()
    try:
        launch.refresh(home, BY_COLUMN[partition.column], partition.name, overrides, force)
    except Exception as error:  # whatever it is, the other partitions go on
        return in_words(error)
    return None


def _in_processes(
    task: Callable[[Partition], str | None], partitions: Sequence[Partition]
) -> dict[Partition, str | None]:
    """Unlike in the standard library's pools, a worker that is killed fails only its own task."""
    from pebble import ProcessExpired, ProcessPool

    n_workers = min(cores.concurrent_runs(), len(partitions))
    with ProcessPool(n_workers, initializer=prepare_worker, context=get_context("spawn")) as pool:
        try:
            futures = {partition: pool.schedule(task, [partition]) for partition in partitions}
            return {
                partition: _KILLED
                if isinstance(done.exception(), ProcessExpired)
                else done.result()
                for partition, done in futures.items()
            }
        finally:
            pool.stop()  # type: ignore[no-untyped-call]


def _chosen(project: Project, only: Mapping[str, Sequence[str]]) -> list[tuple[Subject, str]]:
    chosen, everything = [], not any(only.values())
    for subject in SUBJECTS:
        for message in project.overlooked(subject):
            tell(f"Warning: {message}")
        folders = project.names(subject)
        for name in folders if everything else dict.fromkeys(only[subject.partition_column]):
            if name not in folders:
                raise UserError(
                    f"There are no files in {subject.folder(project.home, name)}. "
                    f"Choose from: {', '.join(folders) or 'none'}."
                )
            chosen.append((subject, name))
    if not chosen:
        tell(f"{project.home.root} has no files in listings/<city>/ or conversion/<market>/ yet.")
    return chosen


def _show_headlines(home: Home, subject: Subject, name: str) -> None:
    try:
        with published.reading(home, subject.partition(name), subject.tables) as tables:
            lines = [f"  {line}" for (line,) in tables.rows(subject.headline_sql) if line]
            if notice := trial_notice(tables.partition, tables.trial()):
                lines.append(f"  {notice}")
    except UserError as error:  # a reader that holds the file for writing must not fail the run
        tell(str(error))
    else:
        show("\n".join([str(subject.partition(name)), *lines]))
