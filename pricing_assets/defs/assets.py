"""Each subject as one Dagster multi-asset, with an asset for each of its tables."""

import warnings
from collections.abc import Iterator, Sequence
from datetime import timedelta

import dagster as dg

from pricing_assets.defs import launchpad, metadata
from pricing_assets.defs.catalog import CORE_TABLES, MAIN_RESULTS, is_listed, slug, stage_of
from pricing_assets.defs.materializing import materialize
from pricing_assets.defs.reporting import Result
from pricing_assets.defs.resources import scratch_folder, stored_tables
from pricing_assets.pipeline.checks import checks_of
from pricing_assets.pipeline.configuration import Automation
from pricing_assets.pipeline.fingerprints import code_version
from pricing_assets.pipeline.step import Step
from pricing_assets.pipeline.subject import Subject
from pricing_assets.pipeline.update import folder_checks
from pricing_assets.warehouse.schema import Table

# Without partitioned checks, one city's result would stand for all.
warnings.filterwarnings("ignore", "Specifying a partitions_def on an AssetCheckSpec")


def partitions_of(subject: Subject) -> dg.DynamicPartitionsDefinition:
    return dg.DynamicPartitionsDefinition(name=subject.partition_column)


def assets_of(
    subject: Subject, subjects: Sequence[Subject], automation: Automation
) -> dg.AssetsDefinition:
    """One op builds on a draft, commits and only then reports, so Dagster sees nothing else."""
    window = timedelta(days=automation.overdue_days(subject))
    freshness = dg.FreshnessPolicy.time_window(fail_window=2 * window, warn_window=window)
    checks = [check for step in subject.steps for check in checks_of(step) if is_listed(check)]

    @dg.multi_asset(
        name=subject.name,
        description=f"Brings one {subject.partition_column}'s tables up to date, all or none.",
        specs=[
            _spec(subject, step, table, freshness)
            for step in subject.steps
            for table in step.writes
        ],
        check_specs=[
            dg.AssetCheckSpec(
                check.name,
                asset=check.table.name,
                description=check.description,
                blocking=check.blocking,
                partitions_def=partitions_of(subject),
            )
            for check in (*checks, *folder_checks(subject))
        ],
        config_schema=launchpad.config_schema(subject),
        required_resource_keys={"pricing_scratch"},
        can_subset=True,
    )
    def tables(context: dg.AssetExecutionContext) -> Iterator[Result]:
        yield from materialize(context, subject, subjects, context.resources.pricing_scratch)

    resources = {"pricing_scratch": scratch_folder, "pricing_tables": stored_tables}
    return dg.with_resources([tables], resources)[0]


def _spec(subject: Subject, step: Step, table: Table, policy: dg.FreshnessPolicy) -> dg.AssetSpec:
    is_core = table.name in CORE_TABLES
    labels = {"core": ""} if is_core else {}
    labels |= {"start_here": ""} if table.name in MAIN_RESULTS else {}
    labels |= {"result": slug(table.title)} if table.title else {}
    spec = dg.AssetSpec(
        table.name,
        description=f"{table.title}. {table.summary}" if table.title else table.summary,
        deps=[source.name for source in step.sources_of(table)],
        group_name=f"{subject.name}/{stage_of(step, table)}",
        partitions_def=partitions_of(subject),
        code_version=code_version(step),
        freshness_policy=policy if is_core or table == subject.arrivals else None,
        kinds={"duckdb"},
        tags=labels,
        metadata=metadata.definition_metadata(table, subject.partition_column),
        skippable=True,
    )
    return spec.with_io_manager_key("pricing_tables")
