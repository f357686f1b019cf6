"""What the UI shows for a table and for a check."""

from collections.abc import Sequence
from concurrent.futures import Future
from typing import Any

import dagster as dg

from pricing_assets.errors import UserError, in_words
from pricing_assets.pipeline.checks import Outcome
from pricing_assets.pipeline.fingerprints import table_versions
from pricing_assets.pipeline.subject import Subject
from pricing_assets.pipeline.summary import Summary, as_text
from pricing_assets.pipeline.update import folder_checks
from pricing_assets.warehouse.schema import Table, partition_column

DATA_VERSION = "dagster/data_version"
UNSELECTED = "pricing/unselected"
"""On an event that we logged. One that Dagster makes from a yielded result has its own tags."""
_REMEDY = (
    "Mend or remove the file, or change the setting, that the reason names; `pricing check FILE` "
    "tries a file out. The next run then starts by itself, and until then the tables stay as "
    "they are."
)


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
    table: Table,
    summary: Summary,
    earlier: dg.AssetMaterialization | None,
    images: Sequence[Future[str]],
) -> dg.AssetMaterialization:
    """`earlier` is the latest event, if it is of the same rows. This waits for the images."""
    entries: dict[str, Any] = dict(earlier.metadata) if earlier else {}
    if rewritten := summary.tables.get(table):
        plots = entries.get("plots")
        # An asset's overview has the latest event of any partition, so each one names its own.
        entries = {summary.partition.column: summary.partition.name}
        if images:
            plots = dg.MetadataValue.md("\n\n".join(map(_embedded, images)))
        if plots and rewritten.plots:
            entries["plots"] = plots
        if rewritten.preview:
            entries["preview"] = dg.MetadataValue.md(rewritten.preview)
        entries |= rewritten.entries
    labels = {DATA_VERSION: table_versions(summary.builds)[table.name], UNSELECTED: "true"}
    return dg.AssetMaterialization(table.name, None, entries, summary.partition.name, labels)


def _embedded(image: Future[str]) -> str:
    if error := image.exception():  # the table is published by now, and must be reported
        return as_text(f"This plot could not be drawn. {in_words(error)}")
    return f"![plot]({image.result()})"


def refusal(table: Table, subject: Subject, name: str, error: UserError) -> dg.AssetObservation:
    """Puts the reason why a run stopped on the page of the table that it stopped at."""
    entries = {
        "refused": dg.MetadataValue.text(str(error)),
        "remedy": dg.MetadataValue.text(_REMEDY),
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
        description=as_text(f"{subject.name}/{name}: {error}") + f" {_REMEDY}",
        metadata={subject.partition_column: name, "reason": str(error), "remedy": _REMEDY},
        partition=name,
    )


def check_evaluation(outcome: Outcome, subject: Subject, name: str) -> dg.AssetCheckEvaluation:
    check, severity = outcome.check, dg.AssetCheckSeverity
    return dg.AssetCheckEvaluation(
        asset_key=dg.AssetKey(check.table.name),
        check_name=check.name,
        passed=outcome.passed,
        severity=severity.ERROR if check.blocking else severity.WARN,
        description=as_text(f"{subject.partition(name)}: {outcome}"),
        metadata={"value": outcome.value, "at_most": float(check.at_most)},
        blocking=check.blocking,
        partition=name,
    )
