"""What the UI shows for a table and for a check."""

import base64
import json
import math
import re
from typing import Any

import dagster as dg

from pricing_assets.errors import UserError
from pricing_assets.pipeline.checks import Outcome
from pricing_assets.pipeline.fingerprints import table_versions
from pricing_assets.pipeline.painter import Image, Paint
from pricing_assets.pipeline.subject import Subject
from pricing_assets.pipeline.update import Update, folder_checks
from pricing_assets.warehouse.reader import Reader
from pricing_assets.warehouse.schema import Table, identifier, partition_column

DATA_VERSION = "dagster/data_version"
_PREVIEW_ROWS = 10
_PREVIEW_CHARACTERS = 60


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


class Plots:
    """A run's plots, which are drawn as soon as the day for their footer is known."""

    def __init__(self, update: Update, paint: Paint):
        self._update, self._paint = update, paint
        self._images: dict[Table, list[Image]] = {}

    def begin(self) -> None:
        update, tables = self._update, self._update.draft
        plots = {table: rewrite.report.plots for table, rewrite in update.rewrites.items()}
        if not (new := [table for table in plots if plots[table] and table not in self._images]):
            return
        from pricing_assets.pipeline.charts import stamp

        with tables.limited_to(update.subject.tables, []):
            day = tables.value(update.subject.date_sql)
        labels = (getattr(settings, "currency", None) for settings in update.settings.values())
        currency = next(filter(None, labels), "the files' currency")
        for table in new:
            for figure in plots[table]:
                stamp(figure, tables.partition.name, day, currency)
            self._images[table] = [self._paint(figure) for figure in plots[table]]

    def markdown(self) -> dict[Table, str]:
        self.begin()
        # From the last, which is the farthest from being drawn by the other process.
        return {
            table: "\n\n".join(
                f"![plot](data:image/png;base64,{base64.b64encode(image()).decode()})"
                for image in images
            )
            for table, images in reversed(self._images.items())
        }


def materializations(update: Update, plots: Plots) -> dict[Table, dg.AssetMaterialization]:
    """An event for each table that the run has rewritten."""
    with update.draft.limited_to(update.subject.tables, []):
        entries = {table: _entries(table, update) for table in update.rewrites}
    for table, markdown in plots.markdown().items():
        entries[table] = {"plots": dg.MetadataValue.md(markdown)} | entries[table]
    name, versions = update.draft.partition.name, table_versions(update.builds)
    return {
        table: dg.AssetMaterialization(
            table.name, None, entries[table], name, tags={DATA_VERSION: versions[table.name]}
        )
        for table in entries
    }


def refusal(table: Table, update: Update, error: UserError) -> dg.AssetObservation:
    """Puts the reason why a run stopped on the page of the table that it stopped at."""
    name = update.draft.partition.name
    entries = {
        "refused": dg.MetadataValue.text(str(error)),
        "folder": dg.MetadataValue.text(f"{update.subject.name}/{name}"),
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


def as_text(text: str) -> str:
    """Markdown that shows `text` as it is: a code span, where not even a bare URL is a link."""
    text = " ".join(text.split())
    if re.fullmatch(r"[\w ,:;%()'/+=-]*(\.(?![^\W\d])[\w ,:;%()'/+=-]*)*", text) and not re.search(
        r"://|\b_|_\b", text
    ):
        return text
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}"


def _entries(table: Table, update: Update) -> dict[str, Any]:
    rewrite, entries = update.rewrites[table], dict[str, Any]()
    if not table.internal:
        entries["preview"] = dg.MetadataValue.md(_preview(table, update.draft, rewrite.n_rows))
    if rewrite.report.notes:
        entries["note"] = dg.MetadataValue.text(" ".join(rewrite.report.notes))
    overrides = update.overrides_behind(rewrite.step)
    listed = ", ".join(f"{name} = {json.dumps(value)}" for name, value in overrides.items())
    entries["overrides"] = dg.MetadataValue.text(listed or "none: all is as in pricing.toml")
    entries["dagster/row_count"] = rewrite.n_rows
    for name, value in rewrite.report.figures.items():
        if math.isfinite(value):
            entries[name] = value if isinstance(value, int) else float(f"{value:.6g}")
    return entries | {"step_seconds": round(rewrite.seconds, 2)}


def _preview(table: Table, tables: Reader, n_rows: int) -> str:
    cells = ", ".join(_cell(column.name, column.type) for column in table.columns)
    limit = n_rows if n_rows <= 2 * _PREVIEW_ROWS else _PREVIEW_ROWS  # a short table whole
    chosen = f"FROM (FROM {table.name} {table.preview}\n) LIMIT {limit}"
    rows = tables.rows(f"SELECT {cells} FROM ({chosen})")
    shown = [[as_text(cell or "").replace("|", r"\|") for cell in row] for row in rows]
    return "\n".join(
        f"| {' | '.join(row)} |" for row in (table.names, ["---"] * len(table.names), *shown)
    )


def _cell(name: str, column_type: str) -> str:
    name = identifier(name)
    if column_type == "BLOB":
        return f"octet_length({name}) || ' bytes'"
    if column_type in ("FLOAT", "DOUBLE"):
        return f"format('{{:.7g}}', {name})"
    return f"left({name}::VARCHAR, {_PREVIEW_CHARACTERS})"
