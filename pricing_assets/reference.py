"""The reference pages that follow from the declarations. `make docs` writes them."""

import sys
import textwrap
from collections.abc import Iterator
from pathlib import Path

from pydantic.fields import FieldInfo

from pricing_assets.pipeline.configuration import Automation
from pricing_assets.pipeline.settings import default_text
from pricing_assets.pipeline.step import Step
from pricing_assets.subjects import SUBJECTS
from pricing_assets.warehouse.schema import Column, Table, partition_column

_GENERATED = "<!-- Written by `make docs` from the declarations in the source. -->"
_SETTINGS_INTRODUCTION = """\
# Settings

Settings go in `pricing.toml` in the home folder, and all are optional. `NAME` is a folder's name,
in quotes if it has spaces, dots or accents: `[cities."São Paulo"]`. An unknown or ill-typed setting
is an error that names it. Changing one rebuilds only what it affects. Dagster's Launchpad overrides
city and market settings for one run; see [operating](operating.md#trying-settings)."""
_TABLES_INTRODUCTION = """\
# Tables

Each table is a Dagster asset of the same name. Ids are text, distances are metres, prices are per
night in the file's currency, `_pct` runs from 0 to 100, and `_low` to `_high` is an 80% interval
unless the column says otherwise. Every run checks each key and range; a failure there, or of a
blocking check, publishes nothing."""


def settings_template() -> str:
    """Every setting, commented out at its default."""
    lines = []
    for heading, fields in _settings().items():
        lines += [f"[{heading}]"]
        for name, field in fields.items():
            lines += [f"# {line}" for line in textwrap.wrap(field.description or "", 96)]
            lines += [f"# {name} = {default_text(field)}", ""]
    return "\n".join(lines).rstrip()


def settings_page() -> str:
    lines = [_GENERATED, _SETTINGS_INTRODUCTION]
    for heading, fields in _settings().items():
        lines += ["", f"## `[{heading}]`", "", "| Setting | Default | Meaning |", "|---|---|---|"]
        lines += [
            _row(f"`{name}`", f"`{default_text(f)}`", f.description or "")
            for name, f in fields.items()
        ]
    return "\n".join(lines) + "\n"


def tables_page() -> str:
    lines = [_GENERATED, _TABLES_INTRODUCTION]
    for subject in SUBJECTS:
        links = ", ".join(f"[{table.name}](#{table.name})" for table in subject.tables)
        lines += ["", f"## {subject.name.title()}", "", links]
        for step in subject.steps:
            for table in step.writes:
                lines += _table_section(table, step, subject.partition_column)
    return "\n".join(lines) + "\n"


PAGES = {"settings.md": settings_page, "tables.md": tables_page}


def _settings() -> dict[str, dict[str, FieldInfo]]:
    return {"automation": Automation.model_fields} | {
        f"{subject.section}.NAME": {
            name: field
            for step in subject.steps
            for name, field in step.settings.model_fields.items()
        }
        for subject in SUBJECTS
    }


def _table_section(table: Table, step: Step, partitioned_by: str) -> Iterator[str]:
    sources = ", ".join(read.name for read in step.reads) or "the input files"
    key = ", ".join((partitioned_by, *table.key))
    yield from ("", f"### {table.name}", "", f"{table.summary} Key: {key}. Built from {sources}.")
    yield from ("", "| Column | Type | Meaning |", "|---|---|---|")
    for column in (partition_column(partitioned_by), *table.columns):
        yield _row(column.name, column.type + _bounds(column), column.description)
    if checks := [check for check in step.checks if check.table == table]:
        yield from ("", "| Check | At most | If over | Counts |", "|---|---|---|---|")
        for check in checks:
            effect = "blocks" if check.blocking else "warns"
            yield _row(check.name, f"{check.at_most:g}", effect, check.description)


def _bounds(column: Column) -> str:
    limits = (("≥", column.low), ("≤", column.high))
    return "".join(f", {sign} {limit:g}" for sign, limit in limits if limit is not None)


def _row(*cells: str) -> str:
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


if __name__ == "__main__":
    for file_name, page in PAGES.items():
        Path(sys.argv[1], file_name).write_text(page(), encoding="utf-8")
