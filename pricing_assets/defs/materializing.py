"""The body of a run: build, commit, and then tell Dagster what was published."""

import json
import signal
import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from pathlib import Path

import dagster as dg
import duckdb

from pricing_assets.algorithms import cores
from pricing_assets.defs import history, metadata, tags
from pricing_assets.defs.reporting import Context, Result, latest_record, progress, report
from pricing_assets.errors import UserError
from pricing_assets.home import Home
from pricing_assets.pipeline import running
from pricing_assets.pipeline.fingerprints import table_versions
from pricing_assets.pipeline.head_start import take_over
from pricing_assets.pipeline.painter import Image, Paint, painter
from pricing_assets.pipeline.project import Project
from pricing_assets.pipeline.subject import Subject
from pricing_assets.pipeline.summary import Summary
from pricing_assets.pipeline.update import CheckFailedError, Request
from pricing_assets.warehouse.builds import Build
from pricing_assets.warehouse.schema import Table

_RETRY_SECONDS = (10, 120, 1800)


def materialize(
    context: Context, subject: Subject, subjects: Sequence[Subject], scratch: Path
) -> Iterator[Result]:
    """Runs of one partition take turns, reports included, so events come in commit order."""
    cores.keep_blas_to_one_thread()
    run, name, project = context.run, context.partition_key, Project(Home.find(), subjects)
    request = Request(
        context.op_execution_context.op_config or {},
        tags.FORCED in run.tags,
        tuple(json.loads(run.tags.get(tags.FORGOTTEN, "[]"))),
    )
    context.instance.add_run_tags(run.run_id, {tags.SUBJECT: subject.name})
    with (
        _explained(context, subject, request),
        project.lock(subject.partition(name)),
        painter() as paint,
    ):
        project.shown_file(subject.partition(name)).unlink(missing_ok=True)
        inputs_digest = _tag_start(context, project, subject)
        builds = project.builds(subject, name)
        backlog = history.backlog(context.instance, subject, name, builds)
        request = replace(request, wanted=_wanted(context, subject, backlog, builds))
        news = take_over(request, inputs_digest)
        news = news or running.run(project, subject, name, request, scratch)
        with closing(news):
            summary, images = _follow(context, subject, news, paint)
            repeated = _repeated(context, subject, backlog, summary)
            _stop_if_canceled(context)
            with _uninterrupted(), suppress(StopIteration):
                news.send(run.run_id)
        yield from report(context, subject, summary, images, repeated, all_checks=bool(backlog))


def _selected(context: Context, subject: Subject) -> set[Table]:
    return {t for t in subject.tables if dg.AssetKey(t.name) in context.selected_asset_keys}


def _wanted(
    context: Context, subject: Subject, backlog: history.Backlog, builds: dict[str, Build]
) -> frozenset[Table]:
    """The tables to rewrite even if they are current."""
    if tags.FORGOTTEN in context.run.tags:  # the earlier events, previews and all, will be erased
        return frozenset(subject.tables)
    asked = set() if tags.TRIGGER in context.run.tags else _selected(context, subject)
    doubtful = subject.tables if backlog.is_behind else backlog.failed
    return frozenset(asked | {t for t in doubtful if not _last_report(context, builds, t)})


def _follow(
    context: Context, subject: Subject, news: running.News, paint: Paint
) -> tuple[Summary, dict[Table, list[Image]]]:
    """Log the steps and have their plots drawn, until all is ready to commit."""
    name, images = context.partition_key, defaultdict[Table, list[Image]](list)
    under_way: Sequence[Table] = ()
    try:
        while not isinstance(item := next(news), Summary):
            if isinstance(item, running.Plotted):
                images[item.table].append(paint(item.packed))
            elif isinstance(item, running.Begun):
                _stop_if_canceled(context)
                under_way = item.tables
            else:
                under_way, line = (), f"{name}: {item.step} ({item.seconds:.1f} s)"
                context.log.info(line)
                for text in (line, *(f"{name}: {note}" for note in item.notes)):
                    progress.info(text)
    except UserError as error:
        for table in [table for table in under_way if not table.internal][:1]:
            context.log_event(metadata.refusal(table, subject, name, error))
        raise
    return item, images


def _repeated(
    context: Context, subject: Subject, backlog: history.Backlog, summary: Summary
) -> dict[Table, dg.AssetMaterialization]:
    """The earlier events of unchanged tables that Dagster must hear of again."""
    rewritten = set(summary.entries)
    awaited = _also_awaited(context, subject, rewritten) & _selected(context, subject)
    return {
        table: earlier
        for table in (backlog.failed | awaited) - rewritten
        if (earlier := _last_report(context, summary.builds, table))
    }


def _last_report(
    context: Context, builds: dict[str, Build], table: Table
) -> dg.AssetMaterialization | None:
    """The table's latest materialization, if it describes the rows that are stored."""
    record = latest_record(context, table)
    event = record.asset_materialization if record else None
    version = table_versions(builds).get(table.name)
    shown = (event.tags or {}).get(metadata.DATA_VERSION) if event else None
    return event if version and shown == version else None


def _also_awaited(context: Context, subject: Subject, rewritten: set[Table]) -> set[Table]:
    """Dagster skips a user's asset unless all its selected inputs arrive, changed or not."""
    graph, awaited = context.job_def.asset_layer.asset_graph, set()
    ours = {dg.AssetKey(table.name): table for table in subject.tables}
    for key in graph.executable_asset_keys - set(ours):
        parents = graph.get(key).parent_keys
        if any(parent not in ours or ours[parent] in rewritten for parent in parents):
            awaited |= {ours[parent] for parent in parents if parent in ours}
    return awaited


def _tag_start(context: Context, project: Project, subject: Subject) -> str:
    """Returns the digest of the inputs."""
    run, name = context.run, context.partition_key
    found = history.state_tags(project, subject, name)
    inputs_digest = found[tags.INPUTS]
    if run.tags.get(tags.TRIGGER) == tags.AUTOMATION and not run.parent_run_id:
        # The sensor's digest stays: a worker with another release would never satisfy it.
        del found[tags.INPUTS]
    context.instance.add_run_tags(run.run_id, found)
    return inputs_digest


@contextmanager
def _explained(context: Context, subject: Subject, request: Request) -> Iterator[None]:
    """Turn a user's mistake into a plain failure, and have Dagster retry a full disk."""
    try:
        yield
    except UserError as error:
        if isinstance(error, CheckFailedError):
            context.log_event(metadata.check_evaluation(error.outcome, context.partition_key))
        if not (request.overrides or request.forgotten):
            context.instance.add_run_tags(context.run.run_id, {tags.REFUSED: context.run.run_id})
            context.log_event(metadata.refusal_check(subject, context.partition_key, error))
        gap = "\n" if "\n" in str(error) else " "  # keeps a setting to paste on its own line
        raise dg.Failure(f"{error}{gap}Nothing was published.", allow_retries=False) from None
    except (running.StorageError, OSError, MemoryError, duckdb.OperationalError) as error:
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
