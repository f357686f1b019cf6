"""What the UI shows for a table and for a check."""

import base64
import math
import re
from typing import Any

import dagster as dg

from pricing_assets.pipeline.checks import Outcome
from pricing_assets.pipeline.step import Report
from pricing_assets.warehouse.reader import Reader
from pricing_assets.warehouse.schema import Table, identifier, partition_column

_PREVIEW_ROWS = 5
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


def materialization_metadata(table: Table, report: Report, tables: Reader) -> dict[str, Any]:
    entries: dict[str, Any] = {}
    if report.plots:
        entries["plots"] = dg.MetadataValue.md(_plots(report))
    if report.notes:
        entries["note"] = dg.MetadataValue.text(" ".join(report.notes))
    entries["dagster/row_count"] = tables.value(f"SELECT count(*) FROM {table.name}")
    for name, value in report.figures.items():
        if math.isfinite(value):
            entries[name] = value if isinstance(value, int) else float(f"{value:.6g}")
    return entries | {"preview": dg.MetadataValue.md(_preview(table, tables))}


def check_result(outcome: Outcome) -> dg.AssetCheckResult:
    check, severity = outcome.check, dg.AssetCheckSeverity
    return dg.AssetCheckResult(
        asset_key=check.table.name,
        check_name=check.name,
        passed=outcome.passed,
        severity=severity.ERROR if check.blocking else severity.WARN,
        description=as_text(str(outcome)),
        metadata={"value": outcome.value, "at_most": float(check.at_most)},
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


def _plots(report: Report) -> str:
    from pricing_assets.pipeline.charts import png

    images = (base64.b64encode(png(figure)).decode() for figure in report.plots)
    return "\n\n".join(f"![plot](data:image/png;base64,{image})" for image in images)


def _preview(table: Table, tables: Reader) -> str:
    cells = ", ".join(_cell(column.name, column.type) for column in table.columns)
    rows = tables.rows(f"SELECT {cells} FROM (FROM {table.name} LIMIT {_PREVIEW_ROWS})")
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
