"""The body of a run: build, commit, and then tell Dagster what was published."""

import json
import signal
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from graphlib import TopologicalSorter
from pathlib import Path

import dagster as dg
import duckdb

from pricing_assets.algorithms import cores
from pricing_assets.defs import history, metadata, tags
from pricing_assets.defs.reporting import Context, Result, latest_record, progress, report
from pricing_assets.errors import UserError
from pricing_assets.home import Home
from pricing_assets.pipeline.fingerprints import table_versions
from pricing_assets.pipeline.painter import painter
from pricing_assets.pipeline.project import Project
from pricing_assets.pipeline.step import Step
from pricing_assets.pipeline.subject import Subject
from pricing_assets.pipeline.update import CheckFailedError, Request, Update, updating
from pricing_assets.warehouse.schema import Table

_RETRY_SECONDS = (10, 120, 1800)


class _StorageError(Exception):
    """The warehouse could not be written, which says nothing against the input."""


def materialize(
    context: Context, subject: Subject, subjects: Sequence[Subject], scratch: Path
) -> Iterator[Result]:
    """Runs of one partition take turns, reports included, so events come in commit order."""
    cores.keep_blas_to_one_thread()
    run, name, project = context.run, context.partition_key, Project(Home.find(), subjects)
    request = Request(
        run.run_id,
        context.op_execution_context.op_config or {},
        tags.FORCED in run.tags,
        json.loads(run.tags.get(tags.FORGOTTEN, "[]")),
    )
    context.instance.add_run_tags(run.run_id, {tags.SUBJECT: subject.name})
    with _explained(context, subject, request), project.lock(subject.partition(name)):
        project.shown_file(subject.partition(name)).unlink(missing_ok=True)
        _tag_start(context, project, subject)
        with updating(project, subject, name, request, scratch) as update, painter() as paint:
            project.warehouse.catch_up()
            backlog = history.backlog(context.instance, subject, name, update.builds)
            events = _build(context, update, backlog, metadata.Plots(update, paint))
            _stop_if_canceled(context)
            try:
                with _uninterrupted():
                    update.commit()
            except UserError as error:
                raise _StorageError(str(error)) from error
            yield from report(context, update, events, all_checks=bool(backlog))


def _build(
    context: Context, update: Update, backlog: history.Backlog, plots: metadata.Plots
) -> dict[Table, dg.AssetMaterialization]:
    """Build what is stale or asked for, and return the events to send once it is published."""
    subject = update.subject
    selected = {t for t in subject.tables if dg.AssetKey(t.name) in context.selected_asset_keys}
    wanted = set() if tags.TRIGGER in context.run.tags else set(selected)
    if tags.FORGOTTEN in context.run.tags:  # the earlier events, previews and all, will be erased
        wanted = set(subject.tables)
    doubtful = subject.tables if backlog.is_behind else backlog.failed
    wanted |= {table for table in doubtful if not _last_report(context, update, table)}
    is_dated = False
    for step in subject.steps:
        if update.needs(step) or not wanted.isdisjoint(step.writes):
            _stop_if_canceled(context)
            _build_step(context, update, step, wanted)
        is_dated |= any(table.name in subject.date_sql.split() for table in step.writes)
        if is_dated:
            plots.begin()

    events = metadata.materializations(update, plots)
    for table in (backlog.failed | _also_awaited(context, update) & selected) - set(events):
        if earlier := _last_report(context, update, table):
            events[table] = earlier
    # Dagster notes the versions of an asset's inputs as it hears of it, so they come first.
    sources = {table: step.sources_of(table) for step in subject.steps for table in step.writes}
    return {t: events[t] for t in TopologicalSorter(sources).static_order() if t in events}


def _build_step(context: Context, update: Update, step: Step, wanted: set[Table]) -> None:
    name, start = context.partition_key, time.perf_counter()
    try:
        update.build(step, wanted)
    except UserError as error:
        for table in [table for table in step.writes if not table.internal][:1]:
            context.log_event(metadata.refusal(table, update, error))
        raise
    line = f"{name}: {step.name} ({time.perf_counter() - start:.1f} s)"
    context.log.info(line)
    progress.info(line)
    reports = [update.rewrites[table].report for table in step.writes if table in update.rewrites]
    for note in dict.fromkeys(note for each in reports for note in each.notes):
        progress.info("%s: %s", name, note)


def _last_report(context: Context, update: Update, table: Table) -> dg.AssetMaterialization | None:
    """The table's latest materialization, if it describes the rows that are stored."""
    record = latest_record(context, table)
    event = record.asset_materialization if record else None
    version = table_versions(update.builds).get(table.name)
    shown = (event.tags or {}).get(metadata.DATA_VERSION) if event else None
    return event if version and shown == version else None


def _also_awaited(context: Context, update: Update) -> set[Table]:
    """Dagster skips a user's asset unless all its selected inputs arrive, changed or not."""
    graph, awaited = context.job_def.asset_layer.asset_graph, set()
    ours = {dg.AssetKey(table.name): table for table in update.subject.tables}
    for key in graph.executable_asset_keys - set(ours):
        parents = graph.get(key).parent_keys
        if any(parent not in ours or ours[parent] in update.rewrites for parent in parents):
            awaited |= {ours[parent] for parent in parents if parent in ours}
    return awaited


def _tag_start(context: Context, project: Project, subject: Subject) -> None:
    run, name = context.run, context.partition_key
    found = history.state_tags(project, subject, name)
    if run.tags.get(tags.TRIGGER) == tags.AUTOMATION and not run.parent_run_id:
        # The sensor's digest stays: a worker with another release would never satisfy it.
        del found[tags.INPUTS]
    context.instance.add_run_tags(run.run_id, found)


@contextmanager
def _explained(context: Context, subject: Subject, request: Request) -> Iterator[None]:
    """Turn a user's mistake into a plain failure, and have Dagster retry a full disk."""
    try:
        yield
    except UserError as error:
        if isinstance(error, CheckFailedError):
            context.log_event(metadata.check_evaluation(error.outcome, context.partition_key))
        if not (request.overrides or request.forgotten):
            context.instance.add_run_tags(request.run_id, {tags.REFUSED: request.run_id})
            context.log_event(metadata.refusal_check(subject, context.partition_key, error))
        gap = "\n" if "\n" in str(error) else " "  # keeps a setting to paste on its own line
        raise dg.Failure(f"{error}{gap}Nothing was published.", allow_retries=False) from None
    except (_StorageError, OSError, MemoryError, duckdb.OperationalError) as error:
        is_unattended = context.run.tags.get(tags.TRIGGER) == tags.AUTOMATION
        if is_unattended and (tries := context.retry_number) < len(_RETRY_SECONDS):
            raise dg.RetryRequested(len(_RETRY_SECONDS), _RETRY_SECONDS[tries]) from error
        raise dg.Failure(str(error) or "The run ran out of memory.") from error


def _stop_if_canceled(context: Context) -> None:
    """Dagster cancels by interrupting, and a library that is being imported can swallow that."""
    run = context.instance.get_run_by_id(context.run.run_id)
    if run is None or run.status != dg.DagsterRunStatus.STARTED:
        raise dg.DagsterExecutionInterruptedError


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Once the commit has begun it is too late to terminate, so the run finishes and reports."""
    is_main = threading.current_thread() is threading.main_thread()  # no other gets signals
    stops = [signal.SIGINT, signal.SIGTERM] if is_main else []
    handlers = {stop: signal.signal(stop, signal.SIG_IGN) for stop in stops}
    try:
        yield
    finally:
        for stop, handler in handlers.items():
            signal.signal(stop, handler)
