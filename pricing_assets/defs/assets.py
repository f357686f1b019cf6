"""Each step as a Dagster multi-asset: one asset for each table that it writes."""

import logging
import time
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import dagster as dg

from pricing_assets.defs import launchpad, metadata, tags
from pricing_assets.defs.executor import update_for
from pricing_assets.errors import UserError
from pricing_assets.pipeline.checks import checks_of
from pricing_assets.pipeline.execution import Built
from pricing_assets.pipeline.step import Step
from pricing_assets.pipeline.subject import Subject
from pricing_assets.pipeline.update import Update, arrivals_step, folder_checks

progress = logging.getLogger("pricing_assets.progress")
progress.addHandler(logging.NullHandler())

# Without partitioned checks, one city's result would stand for all.
warnings.filterwarnings("ignore", "Specifying a partitions_def on an AssetCheckSpec")


def partitions_of(subject: Subject) -> dg.DynamicPartitionsDefinition:
    return dg.DynamicPartitionsDefinition(name=subject.partition_column)


def asset_keys(steps: Iterable[Step]) -> list[dg.AssetKey]:
    return [dg.AssetKey(table.name) for step in steps for table in step.writes]


def assets_of(subject: Subject, step: Step) -> dg.AssetsDefinition:
    @dg.multi_asset(
        name=step.name,
        description=step.description,
        specs=_asset_specs(subject, step),
        check_specs=_check_specs(subject, step),
        config_schema=launchpad.config_schema(step.settings),
        can_subset=True,
    )
    def materialize(
        context: dg.AssetExecutionContext,
    ) -> Iterator[dg.MaterializeResult[None] | dg.AssetCheckResult]:
        with _reported(context, step):
            update = update_for(context, subject)
            built = update.build(step, context.op_execution_context.op_config)
            yield from _results(context, update, step, built)

    return materialize


def _asset_specs(subject: Subject, step: Step) -> list[dg.AssetSpec]:
    return [
        dg.AssetSpec(
            table.name,
            description=table.summary,
            deps=[read.name for read in step.reads],
            group_name=subject.name,
            partitions_def=partitions_of(subject),
            kinds={"duckdb"},
            metadata=metadata.definition_metadata(table, subject.partition_column),
            skippable=True,
        )
        for table in step.writes
    ]


def _check_specs(subject: Subject, step: Step) -> list[dg.AssetCheckSpec]:
    checks = checks_of(step) + (folder_checks(step) if step == arrivals_step(subject) else [])
    return [
        dg.AssetCheckSpec(
            check.name,
            asset=check.table.name,
            description=check.description,
            blocking=check.blocking,
            partitions_def=partitions_of(subject),
        )
        for check in checks
    ]


@contextmanager
def _reported(context: dg.AssetExecutionContext, step: Step) -> Iterator[None]:
    """Show progress, and turn a user's mistake into a failure that is not retried."""
    start, run_id = time.perf_counter(), context.run.run_id
    if context.op_execution_context.op_config:
        context.instance.add_run_tags(run_id, {tags.OVERRIDDEN: "true"})
    try:
        yield
    except UserError as error:
        context.instance.add_run_tags(run_id, {tags.REFUSED: "true"})
        raise dg.Failure(str(error), allow_retries=False) from None
    progress.info("%s: %s (%.1f s)", context.partition_key, step.name, time.perf_counter() - start)


def _results(
    context: dg.AssetExecutionContext, update: Update, step: Step, built: Built
) -> Iterator[dg.MaterializeResult[None] | dg.AssetCheckResult]:
    """A step builds all of its tables. Dagster hears of those that the run selected."""
    with update.draft.limited_to(step.writes, []):
        for table, report in built.reports.items():
            if dg.AssetKey(table.name) in context.selected_asset_keys:
                yield dg.MaterializeResult(
                    asset_key=table.name,
                    metadata=metadata.materialization_metadata(table, report, update.draft),
                    data_version=dg.DataVersion(update.built[step.name]),
                )
            for note in report.notes:
                progress.info("%s: %s", context.partition_key, note)
    for outcome in built.outcomes:
        check = outcome.check
        if (
            dg.AssetCheckKey(dg.AssetKey(check.table.name), check.name)
            in context.selected_asset_check_keys
        ):
            yield metadata.check_result(outcome)
        if not outcome.passed:
            if check.blocking:
                raise UserError(f"{check.table.name} failed its check. {outcome}")
            progress.warning("%s: warning: %s", context.partition_key, outcome)
