"""The body of every run, whoever starts it: build, commit, and then report to Dagster."""

import signal
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import dagster as dg
import duckdb

from pricing_assets.algorithms import cores
from pricing_assets.defs import erasing, history, metadata, tags
from pricing_assets.defs.catalog import is_listed
from pricing_assets.defs.reporting import Context, Result, progress, report
from pricing_assets.errors import StorageError, UserError, in_words
from pricing_assets.home import Home
from pricing_assets.pipeline.drawing import drawing_executor
from pricing_assets.pipeline.project import Project
from pricing_assets.pipeline.scratch import live_runs
from pricing_assets.pipeline.step import Step
from pricing_assets.pipeline.subject import Subject
from pricing_assets.pipeline.summary import summarise
from pricing_assets.pipeline.update import CheckFailedError, Request, Update, updating
from pricing_assets.warehouse.schema import Table

_RETRY_SECONDS = (10, 120, 1800)


def materialize(
    context: Context, subject: Subject, subjects: Sequence[Subject], scratch: Path
) -> Iterator[Result]:
    """Runs of one partition take turns, reports included, so events come in commit order."""
    cores.keep_blas_to_one_thread()
    run, name, project = context.run, context.partition_key, Project(Home.find(), subjects)
    partition = subject.partition(name)
    context.instance.add_run_tags(run.run_id, {tags.SUBJECT: subject.name})
    with (
        _explained(context, subject),
        project.lock(partition),
        cores.shared_between(lambda: len(live_runs(project.home, this_machine=True))),
        drawing_executor() as executor,
    ):
        project.warehouse.catch_up()
        _tag_start(context, project, subject)
        known = history.Reported(context.instance, subject, name)
        unreported = known.missing(subject.tables, project.builds(subject, name))
        request = Request(
            overrides=_overrides(context),
            forced=tags.FORCED in run.tags,
            forgetting=project.forgetting(partition),
            wanted=frozenset(unreported | _asked_for(context, subject)),
        )
        with updating(project, subject, name, request, scratch) as update:
            for step in update.steps:
                if update.needs(step):
                    _build(context, update, step)
            summary = summarise(update)
            _stop_if_canceled(context)
            with _uninterrupted():
                update.commit(run.run_id)
        if request.forgetting:
            erasing.erase(context.instance, project, subject, name)
            project.finish_forgetting(partition)
            known = history.Reported(context.instance, subject, name)
        yield from report(context, subject, summary, known, executor)


def _overrides(context: Context) -> dict[str, object]:
    return context.op_execution_context.op_config or {}


def _asked_for(context: Context, subject: Subject) -> set[Table]:
    """A person's Materialize or Re-execute rebuilds its selection, stale or not."""
    if tags.TRIGGER in context.run.tags and not context.run.parent_run_id:
        return set()
    return {t for t in subject.tables if dg.AssetKey(t.name) in context.selected_asset_keys}


def _build(context: Context, update: Update, step: Step) -> None:
    _stop_if_canceled(context)
    name = context.partition_key
    try:
        seconds = update.build(step)
    except UserError as error:
        for table in [table for table in step.writes if not table.internal][:1]:
            context.log_event(metadata.refusal(table, update.subject, name, error))
        raise
    line = f"{name}: {step.name} ({seconds:.1f} s)"
    context.log.info(line)
    progress.info(line)
    reports = [update.rewrites[table].report for table in step.writes if table in update.rewrites]
    for note in dict.fromkeys(note for each in reports for note in each.notes):
        progress.info("%s: %s", name, note)


def _tag_start(context: Context, project: Project, subject: Subject) -> None:
    run = context.run
    found = history.state_tags(project, subject, context.partition_key)
    if run.tags.get(tags.TRIGGER) == tags.AUTOMATION and not run.parent_run_id:
        # The sensor's digest stays: a worker with another release would never satisfy it.
        del found[tags.INPUTS]
    context.instance.add_run_tags(run.run_id, found)


@contextmanager
def _explained(context: Context, subject: Subject) -> Iterator[None]:
    """Turn a user's mistake into a plain failure, and have Dagster retry a full disk."""
    name, run = context.partition_key, context.run
    where = {subject.partition_column: name}
    try:
        yield
    except (StorageError, OSError, MemoryError, duckdb.OperationalError) as error:
        is_unattended = run.tags.get(tags.TRIGGER) == tags.AUTOMATION
        if is_unattended and (tries := context.retry_number) < len(_RETRY_SECONDS):
            raise dg.RetryRequested(len(_RETRY_SECONDS), _RETRY_SECONDS[tries]) from error
        raise dg.Failure(in_words(error), where) from error
    except UserError as error:
        if isinstance(error, CheckFailedError) and is_listed(error.outcome.check):
            context.log_event(metadata.check_evaluation(error.outcome, subject, name))
        if not _overrides(context):
            context.instance.add_run_tags(run.run_id, {tags.REFUSED: run.run_id})
            context.log_event(metadata.refusal_check(subject, name, error))
        gap = "\n" if "\n" in str(error) else " "  # keeps a setting to paste on its own line
        raise dg.Failure(f"{error}{gap}Nothing was published.", where, False) from None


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
