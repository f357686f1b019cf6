"""`pricing run`: bring each partition up to date, and print the headlines."""

import logging
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from multiprocessing import get_context
from typing import Any

from pricing_assets.algorithms import cores
from pricing_assets.cli.process import hide_scikit_learn, prepare_process
from pricing_assets.cli.terminal import show, tell
from pricing_assets.errors import UserError
from pricing_assets.home import Home
from pricing_assets.pipeline.head_start import KILLED, exit_with_parent, head_start
from pricing_assets.pipeline.project import Project
from pricing_assets.pipeline.subject import Subject
from pricing_assets.pipeline.update import Request
from pricing_assets.subjects import BY_COLUMN, SUBJECTS, open_project
from pricing_assets.warehouse import published
from pricing_assets.warehouse.schema import Partition

# A fork keeps what is imported. This process has loaded no numerical library to hinder that.
_CAN_FORK = sys.platform == "linux"


def refresh(
    home: Home, only: Mapping[str, Sequence[str]], force: bool, overrides: Mapping[str, Any]
) -> bool:
    """Whether every partition succeeded. `only` has the chosen names by partition column."""
    project = open_project(home)
    try:
        webhook_url = project.configuration.automation.webhook_url
    except UserError:
        if (home.private / "webhook.json").exists():  # it has the last address that was read
            _notify(home)
        raise
    chosen = _chosen(project, only)
    project.warehouse.catch_up()
    due = [s.partition(n) for s, n in chosen if force or project.stale_steps(s, n, overrides)]
    current = [(s, name) for s, name in chosen if s.partition(name) not in due]
    if not all(project.is_shown(*each) for each in current):
        from pricing_assets.defs import launch

        due += launch.shown_wrongly(project, current)
    for subject, name in current:
        if subject.partition(name) not in due:
            tell(f"{name}: up to date")
    task = partial(_refresh_one, home, overrides, force)
    with _head_start(project, due, overrides, force):
        reasons = _in_processes(task, due) if len(due) > 1 else list(map(task, due))
    failures = {each: reason for each, reason in zip(due, reasons, strict=True) if reason}
    for subject, name in chosen:
        if subject.partition(name) not in failures:
            _show_headlines(home, subject, name)
    for partition, reason in failures.items():
        tell(f"Error: {partition} failed. {reason}")
    if webhook_url:
        _notify(home)
    return not failures


def take_back(home: Home, subject: Subject, name: str, files: Sequence[str]) -> None:
    """Run a partition without what some files brought. Its folder may be empty or gone."""
    from pricing_assets.defs import history, launch

    _show_progress()
    run_id = launch.refresh(home, subject, name, {}, forgotten=files)
    history.erase(open_project(home), subject, name, keep=[str(run_id)])


def _notify(home: Home) -> None:
    """For homes that cron refreshes, with no daemon to do it."""
    from pricing_assets.defs import webhook
    from pricing_assets.defs.instance import open_instance

    with open_instance(home) as instance:
        try:
            webhook.deliver(instance, open_project(home))
        except UserError as error:
            tell(f"Warning: {error}")


def _head_start(
    project: Project, due: Sequence[Partition], overrides: Mapping[str, Any], force: bool
) -> AbstractContextManager[None]:
    """Several partitions keep the cores busy as it is."""
    if len(due) != 1 or cores.total() == 1 or not _CAN_FORK or "dagster" in sys.modules:
        return nullcontext()
    subject = BY_COLUMN[due[0].column]
    _hide_unused(project.home)
    return head_start(project, subject, due[0].name, Request(subject.own(overrides), force))


def _hide_unused(home: Home) -> None:
    if not home.own_assets.exists():  # which may well use it
        hide_scikit_learn()


def _refresh_one(
    home: Home, overrides: Mapping[str, Any], force: bool, partition: Partition
) -> str | None:
    """The reason if it fails."""
    from pricing_assets.defs import launch

    _show_progress()
    _hide_unused(home)
    try:
        launch.refresh(home, BY_COLUMN[partition.column], partition.name, overrides, force)
    except Exception as error:  # whatever it is, the other partitions go on
        return str(error) if isinstance(error, UserError) else repr(error)
    return None


def _in_processes(
    task: Callable[[Partition], str | None], partitions: Sequence[Partition]
) -> list[str | None]:
    """Unlike in the standard library's pools, a worker that is killed fails only its own task."""
    from pebble import ProcessExpired, ProcessPool

    n_workers = min(cores.concurrent_runs(), len(partitions))
    context = get_context("fork" if _CAN_FORK else "spawn")
    with ProcessPool(n_workers, initializer=_start_worker, context=context) as pool:
        try:
            futures = [pool.schedule(task, [partition]) for partition in partitions]
            return [
                KILLED if isinstance(future.exception(), ProcessExpired) else future.result()
                for future in futures
            ]
        finally:
            pool.stop()  # type: ignore[no-untyped-call]


def _start_worker() -> None:
    prepare_process()
    exit_with_parent()


def _show_progress() -> None:
    progress = logging.getLogger("pricing_assets.progress")
    progress.handlers, progress.propagate = [_Tell()], False
    progress.setLevel(logging.INFO)


class _Tell(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        tell(record.getMessage())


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
    except UserError as error:  # a reader that holds the file for writing must not fail the run
        tell(str(error))
    else:
        show("\n".join([str(subject.partition(name)), *lines]))
