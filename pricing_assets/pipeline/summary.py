"""What an update has to tell of its tables and checks, as plain data."""

import json
import math
import re
from dataclasses import dataclass
from typing import Any

from pricing_assets.pipeline.checks import Outcome
from pricing_assets.pipeline.update import Update
from pricing_assets.warehouse.builds import Build
from pricing_assets.warehouse.reader import Reader
from pricing_assets.warehouse.schema import Table, identifier

_PREVIEW_ROWS = 10
_PREVIEW_CHARACTERS = 60


@dataclass(frozen=True)
class Summary:
    builds: dict[str, Build]
    entries: dict[Table, dict[str, Any]]
    """For each rewritten table, its preview in Markdown, its note and its figures."""
    outcomes: list[tuple[Outcome, bool]]
    """Of every check, with whether this run evaluated it."""


def summarise(update: Update) -> Summary:
    steps = update.subject.steps
    outcomes = [(each, step in update.built) for step in steps for each in update.outcomes(step)]
    outcomes += [(each, True) for each in update.folder_outcomes()]
    return Summary(update.builds, {t: _entries(t, update) for t in update.rewrites}, outcomes)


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
        entries["preview"] = _preview(table, update.draft, rewrite.n_rows)
    if rewrite.report.notes:
        entries["note"] = " ".join(rewrite.report.notes)
    overrides = update.builds[rewrite.step.name].overrides
    listed = ", ".join(f"{name} = {json.dumps(value)}" for name, value in overrides.items())
    entries["overrides"] = listed or "none: all is as in pricing.toml"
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
