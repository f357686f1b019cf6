"""What the UI shows for a table and for a check."""

import base64
from collections.abc import Sequence
from typing import Any

import dagster as dg

from pricing_assets.errors import UserError
from pricing_assets.pipeline.checks import Outcome
from pricing_assets.pipeline.fingerprints import table_versions
from pricing_assets.pipeline.painter import Image
from pricing_assets.pipeline.subject import Subject
from pricing_assets.pipeline.summary import Summary, as_text
from pricing_assets.pipeline.update import folder_checks
from pricing_assets.warehouse.schema import Table, partition_column

DATA_VERSION = "dagster/data_version"


def definition_metadata(table: Table, partitioned_by: str) -> dict[str, Any]:
    columns = [
        dg.TableColumn(column.name, column.type, column.description)
        for column in (partition_column(partitioned_by), *table.columns)
    ]
    return {
        "dagster/table_name": table.name,
        "dagster/column_schema": dg.TableSchema(columns),
        "key": ", ".join((partitioned_by, *table.key)),
    }


def materialization(
    table: Table, partition: str, summary: Summary, images: Sequence[Image]
) -> dg.AssetMaterialization:
    """The event for a rewritten table. It waits for the table's plots."""
    entries = {"plots": "\n\n".join(map(_embedded, images))} if images else {}
    shown = {
        name: dg.MetadataValue.md(value) if name in ("plots", "preview") else value
        for name, value in (entries | summary.entries[table]).items()
    }
    version = {DATA_VERSION: table_versions(summary.builds)[table.name]}
    return dg.AssetMaterialization(table.name, None, shown, partition, version)


def _embedded(image: Image) -> str:
    try:
        return f"![plot](data:image/png;base64,{base64.b64encode(image()).decode()})"
    except Exception as error:  # the table is published by now, and must be reported
        return as_text(f"This plot could not be drawn: {error!r}")


def refusal(table: Table, subject: Subject, name: str, error: UserError) -> dg.AssetObservation:
    """Puts the reason why a run stopped on the page of the table that it stopped at."""
    entries = {
        "refused": dg.MetadataValue.text(str(error)),
        "folder": dg.MetadataValue.text(f"{subject.name}/{name}"),
    }
    return dg.AssetObservation(
        table.name, "The run was refused. The published rows are unchanged.", entries, name
    )


def refusal_check(subject: Subject, name: str, error: UserError) -> dg.AssetCheckEvaluation:
    """Unlike an observation, this shows at the top of the page, and clears with the next run."""
    *_, accepted = folder_checks(subject)
    return dg.AssetCheckEvaluation(
        asset_key=dg.AssetKey(accepted.table.name),
        check_name=accepted.name,
        passed=False,
        description=as_text(f"{subject.name}/{name}: {error}"),
        metadata={"reason": dg.MetadataValue.text(str(error))},
        partition=name,
    )


def check_evaluation(
    outcome: Outcome, partition: str, target: Any = None
) -> dg.AssetCheckEvaluation:
    check, severity = outcome.check, dg.AssetCheckSeverity
    return dg.AssetCheckEvaluation(
        asset_key=dg.AssetKey(check.table.name),
        check_name=check.name,
        passed=outcome.passed,
        severity=severity.ERROR if check.blocking else severity.WARN,
        description=as_text(str(outcome)),
        metadata={"value": outcome.value, "at_most": float(check.at_most)},
        target_materialization_data=target,
        blocking=check.blocking,
        partition=partition,
    )
