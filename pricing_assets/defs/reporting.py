"""Telling Dagster what a run has published, whether the run selected it or not.

Dagster links a selected asset's event to those of its inputs, and a selected check's to its
asset's. For the others we do it, or the UI would show them as unsynced and as not evaluated.
"""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, partial
from typing import get_args, get_type_hints

import dagster as dg

from pricing_assets.defs import metadata, tags
from pricing_assets.pipeline.checks import Outcome
from pricing_assets.pipeline.fingerprints import code_version, table_versions, tables_digest
from pricing_assets.pipeline.painter import Image
from pricing_assets.pipeline.subject import Subject
from pricing_assets.pipeline.summary import Summary
from pricing_assets.warehouse.schema import Table

Context = dg.AssetExecutionContext
Result = dg.MaterializeResult[None] | dg.AssetCheckResult
Latest = Callable[[Table], dg.EventLogRecord | None]

progress = logging.getLogger("pricing_assets.progress")
progress.addHandler(logging.NullHandler())

# Dagster exports the evaluation, but not the type of this field of it.
_Target, _ = get_args(get_type_hints(dg.AssetCheckEvaluation)["target_materialization_data"])


def latest_record(context: Context, table: Table) -> dg.EventLogRecord | None:
    only = dg.AssetRecordsFilter(dg.AssetKey(table.name), [context.partition_key])
    return next(iter(context.instance.fetch_materializations(only, limit=1).records), None)


def report(
    context: Context,
    subject: Subject,
    summary: Summary,
    images: Mapping[Table, Sequence[Image]],
    repeated: Mapping[Table, dg.AssetMaterialization],
    *,
    all_checks: bool,
) -> Iterator[Result]:
    """Sources come first, as Dagster notes the versions of an asset's inputs as it hears of it.

    `repeated` has earlier events to send again, for tables that the run left as they were.
    A failed run may have left any check red, hence `all_checks`.
    """

    def event_for(table: Table) -> dg.AssetMaterialization:
        """Made only when due, so that the last plots are drawn while the first events go out."""
        if table in repeated:
            return repeated[table]
        return metadata.materialization(
            table, context.partition_key, summary, images.get(table, ())
        )

    order, latest = subject.lineage_order, cache(partial(latest_record, context))
    waiting = [table for table in order if table in summary.entries or table in repeated]
    linked = partial(_with_provenance, subject, table_versions(summary.builds), latest)
    try:
        for table in order:
            if has_event := table in waiting:
                event = event_for(table)
                if event.asset_key in context.selected_asset_keys:
                    version = dg.DataVersion((event.tags or {})[metadata.DATA_VERSION])
                    waiting.remove(table)  # Dagster holds interrupts back while it stores this
                    yield dg.MaterializeResult(
                        asset_key=event.asset_key, metadata=event.metadata, data_version=version
                    )
                else:
                    context.log_event(linked(table, event))
                    waiting.remove(table)
            for outcome, is_new in summary.outcomes:
                if outcome.check.table.name == table.name:
                    # A new event clears its asset's checks, so their stored results go with it.
                    is_due = all_checks or is_new or has_event
                    yield from _check(context, outcome, latest, is_due=is_due)
                    if is_new and not outcome.passed:
                        progress.warning("%s: warning: %s", context.partition_key, outcome)
    finally:  # terminated after the commit: the tables are published all the same
        for table in waiting:
            context.instance.report_runless_asset_event(linked(table, event_for(table)))
    done = {tags.REPORTED: context.run.run_id, tags.TABLES: tables_digest(summary.builds)}
    context.instance.add_run_tags(context.run.run_id, done)


def _with_provenance(
    subject: Subject,
    versions: dict[str, str],
    latest: Latest,
    table: Table,
    event: dg.AssetMaterialization,
) -> dg.AssetMaterialization:
    step = subject.writer(table)
    provenance = {
        metadata.DATA_VERSION: versions[table.name],
        "dagster/data_version_is_user_provided": "true",
        "dagster/code_version": code_version(step),
    }
    for source in step.sources_of(table):
        if record := latest(source):
            provenance[f"dagster/input_data_version/{source.name}"] = versions[source.name]
            provenance[f"dagster/input_event_pointer/{source.name}"] = str(record.storage_id)
    return dg.AssetMaterialization(table.name, None, event.metadata, event.partition, provenance)


def _check(context: Context, outcome: Outcome, latest: Latest, *, is_due: bool) -> Iterator[Result]:
    """A selected check gets its stored result again, as Dagster would show it as skipped."""
    result = metadata.check_evaluation(outcome, context.partition_key)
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
        record = latest(outcome.check.table)
        target = record and _Target(
            storage_id=record.storage_id, run_id=record.run_id, timestamp=record.timestamp
        )
        context.log_event(metadata.check_evaluation(outcome, context.partition_key, target))
