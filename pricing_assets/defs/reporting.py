"""Telling Dagster what a run has published.

The commands, the sensor and the schedules select all that they will build, and Dagster records its
provenance. A person may select less in the UI, and the run still keeps the partition's tables in
step. It logs the rest as plain materializations, which Dagster compares with their sources by time.
"""

import logging
from collections.abc import Iterator
from concurrent.futures import Executor

import dagster as dg

from pricing_assets.defs import history, metadata, tags
from pricing_assets.defs.catalog import is_listed
from pricing_assets.pipeline.checks import Outcome
from pricing_assets.pipeline.drawing import data_url
from pricing_assets.pipeline.fingerprints import table_versions, tables_digest
from pricing_assets.pipeline.subject import Subject
from pricing_assets.pipeline.summary import Summary
from pricing_assets.warehouse.schema import Table

Context = dg.AssetExecutionContext
Result = dg.MaterializeResult[None] | dg.AssetCheckResult

progress = logging.getLogger("pricing_assets.progress")
progress.addHandler(logging.NullHandler())


def report(
    context: Context,
    subject: Subject,
    summary: Summary,
    known: history.Reported,
    executor: Executor,
) -> Iterator[Result]:
    """Sources come first, as Dagster notes the versions of an asset's inputs as it hears of it."""
    versions, due = table_versions(summary.builds), _due(context, subject, summary, known)
    waiting, logged = list(due), set[Table]()
    earlier = {table: known.describing(table, versions[table.name]) for table in due}
    images = {
        table: [executor.submit(data_url, plot, summary.footer) for plot in rewritten.plots]
        for table in due
        if (rewritten := summary.tables.get(table))
        and (rewritten.is_asked_for or not earlier[table])  # the same rows keep their plots
    }

    def event_of(table: Table) -> dg.AssetMaterialization:
        return metadata.materialization(table, summary, earlier[table], images.get(table, ()))

    try:
        for table in subject.lineage_order:
            if table in due:
                event = event_of(table)
                is_selected = event.asset_key in context.selected_asset_keys
                if is_selected:
                    waiting.remove(table)  # Dagster holds interrupts back while it stores this
                    yield dg.MaterializeResult(
                        asset_key=event.asset_key,
                        metadata=event.metadata,
                        data_version=dg.DataVersion(versions[table.name]),
                    )
                # Dagster read the versions of unselected sources before the op began.
                if not is_selected or logged.intersection(subject.sources_of(table)):
                    context.log_event(event)
                    logged.add(table)
                    waiting = [each for each in waiting if each != table]
            for outcome, is_new in summary.outcomes:
                if outcome.check.table.name == table.name and is_listed(outcome.check):
                    # A new event clears its asset's checks, and a failed run leaves them red.
                    is_due = is_new or table in due or known.follows_a_failure
                    yield from _check(context, subject, outcome, is_due=is_due)
                    if is_new and not outcome.passed:
                        progress.warning("%s: warning: %s", context.partition_key, outcome)
    finally:  # terminated after the commit: the tables are published all the same
        for table in waiting:
            context.instance.report_runless_asset_event(event_of(table))
    context.instance.add_run_tags(context.run.run_id, {tags.TABLES: tables_digest(summary.builds)})


def _due(
    context: Context, subject: Subject, summary: Summary, known: history.Reported
) -> list[Table]:
    """The rewritten tables, and those that Dagster would otherwise take for failed or stale."""
    versions, rewritten = table_versions(summary.builds), set(summary.tables)
    wanted = rewritten | known.failed | _awaited(context, subject, rewritten)
    changed = known.missing(rewritten, summary.builds)
    due: list[Table] = []
    for table in (table for table in subject.lineage_order if table.name in versions):
        sources = set(subject.sources_of(table))
        is_outdated = sources & changed or (sources & set(due) and known.is_plain(table))
        is_due = table in wanted or (is_outdated and table not in summary.left_alone)
        if is_due and (table in rewritten or known.describing(table, versions[table.name])):
            due.append(table)
    return due


def _awaited(context: Context, subject: Subject, rewritten: set[Table]) -> set[Table]:
    """Dagster skips a user's asset unless all its selected inputs arrive, changed or not."""
    graph, awaited = context.job_def.asset_layer.asset_graph, set()
    ours = {dg.AssetKey(table.name): table for table in subject.tables}
    for key in graph.executable_asset_keys - set(ours):
        parents = graph.get(key).parent_keys
        if any(parent not in ours or ours[parent] in rewritten for parent in parents):
            awaited |= {ours[p] for p in parents if p in ours and p in context.selected_asset_keys}
    return awaited


def _check(
    context: Context, subject: Subject, outcome: Outcome, *, is_due: bool
) -> Iterator[Result]:
    """A selected check gets its stored result again, as Dagster would show it as skipped."""
    result = metadata.check_evaluation(outcome, subject, context.partition_key)
    if result.asset_check_key in context.selected_asset_check_keys:
        yield dg.AssetCheckResult(
            asset_key=result.asset_key,
            check_name=result.check_name,
            passed=result.passed,
            severity=result.severity,
            description=result.description,
            metadata=result.metadata,
        )
    elif is_due:
        context.log_event(result)
