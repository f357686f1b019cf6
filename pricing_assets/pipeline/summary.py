"""What an update has to tell of its tables and checks, as plain data."""

import math
import re
from dataclasses import dataclass
from typing import Any

from pricing_assets.pipeline import charts
from pricing_assets.pipeline.charts import Plot
from pricing_assets.pipeline.checks import Outcome
from pricing_assets.pipeline.update import Update
from pricing_assets.warehouse.builds import Build, listed, on_trial
from pricing_assets.warehouse.reader import Reader
from pricing_assets.warehouse.schema import Partition, Table, identifier

_PREVIEW_ROWS = 10
_PREVIEW_CHARACTERS = 60


@dataclass(frozen=True)
class Rewritten:
    plots: list[Plot]
    preview: str
    """In Markdown."""
    entries: dict[str, Any]
    """Its note and its figures."""
    is_asked_for: bool


@dataclass(frozen=True)
class Summary:
    partition: Partition
    builds: dict[str, Build]
    tables: dict[Table, Rewritten]
    outcomes: list[tuple[Outcome, bool]]
    """Of every check, with whether this run evaluated it."""
    left_alone: set[Table]
    """By a run that looks back. They may truly be out of step with their sources."""
    footer: str
    """For the plots."""


def summarise(update: Update) -> Summary:
    steps, partition = update.subject.steps, update.draft.partition
    outcomes = [(each, step in update.built) for step in steps for each in update.outcomes(step)]
    outcomes += [(each, True) for each in update.folder_outcomes()]
    tables = {
        table: Rewritten(
            rewrite.report.plots,
            "" if table.internal else _preview(table, update.draft, rewrite.n_rows),
            _entries(table, update),
            rewrite.is_asked_for,
        )
        for table, rewrite in update.rewrites.items()
    }
    labels = [getattr(settings, "currency", None) for settings in update.settings.values()]
    labels.append(update.draft.value(update.subject.currency_sql))
    footer = charts.footer(
        partition.name,
        update.draft.value(update.subject.date_sql),
        next(filter(None, labels), "the files' currency"),
        is_trial=bool(on_trial(update.builds)),
    )
    left_alone = {table for step in steps if step not in update.steps for table in step.writes}
    return Summary(partition, update.builds, tables, outcomes, left_alone, footer)


def as_text(text: str) -> str:
    """Markdown that shows `text` as it is: a code span, where not even a bare URL is a link."""
    text = " ".join(text.split())
    if re.fullmatch(
        r"[\w ,:;%()'/+=…-]*(\.(?![^\W\d])[\w ,:;%()'/+=…-]*)*", text
    ) and not re.search(r"://|\b_|_\b", text):
        return text
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}"


def _entries(table: Table, update: Update) -> dict[str, Any]:
    rewrite, entries = update.rewrites[table], dict[str, Any]()
    if rewrite.report.notes:
        entries["note"] = " ".join(rewrite.report.notes)
    overrides = listed(update.builds[rewrite.step.name].overrides)
    entries["overrides"] = overrides or "none: all is as in pricing.toml"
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
    texts = [[as_text(_shortened(cell or "")).replace("|", r"\|") for cell in row] for row in rows]
    lines = [f"| {' | '.join(row)} |" for row in (table.names, ["---"] * len(table.names), *texts)]
    if len(rows) < n_rows:
        lines += ["", f"{len(rows)} of {n_rows:,} rows. `pricing sql` has them all."]
    return "\n".join(lines)


def _shortened(text: str) -> str:
    """Cut between words, where there is more than one."""
    if len(text) <= _PREVIEW_CHARACTERS:
        return text
    return (text.rpartition(" ")[0] or text[:-1]) + " …"


def _cell(name: str, column_type: str) -> str:
    name = identifier(name)
    if column_type == "BLOB":
        return f"octet_length({name}) || ' bytes'"
    if column_type in ("FLOAT", "DOUBLE"):
        return f"format('{{:.7g}}', {name})"
    return f"left({name}::VARCHAR, {_PREVIEW_CHARACTERS + 1})"
