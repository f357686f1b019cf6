"""The reference pages that follow from the declarations. `make docs` writes them."""

import sys
import textwrap
from collections.abc import Iterator, Mapping
from pathlib import Path

from pydantic.fields import FieldInfo

from pricing_assets.pipeline.configuration import Automation
from pricing_assets.pipeline.settings import default_text
from pricing_assets.pipeline.step import Step
from pricing_assets.subjects import SUBJECTS
from pricing_assets.warehouse.schema import Column, Table

Fields = Mapping[str, FieldInfo]

MAIN_TABLES = (
    *("price_recommendations", "nightly_prices", "market_calendar", "listing_revenue"),
    *("kriging_grid", "neighbourhood_markets"),
    *("bid_plan", "conversion_alerts", "conversion_forecast", "conversion_outlook"),
)
MAIN_SETTINGS = {
    "automation": ("cron", "timezone", "webhook_url"),
    "cities.NAME": ("currency", "columns", "nightly_floor_pct", "nightly_ceiling_pct"),
    "markets.NAME": (
        "columns",
        "daily_budget",
        "target_roas",
        "max_bid_change_pct",
        "booking_value",
    ),
}
_FEWEST_SHARED = 8  # columns that are worth a reference to the table that explains them

_GENERATED = "<!-- Written by `make docs` from the declarations in the source. -->"
_SETTINGS_INTRODUCTION = """\
# Settings

Settings go in `pricing.toml` in the home folder, and all are optional. `NAME` is a folder's name,
in quotes if it has spaces, dots or accents: `[cities."São Paulo"]`. An unknown or ill-typed setting
is an error that names it. Changing one rebuilds only what it affects. Dagster's Launchpad overrides
city and market settings for one run; see [operating](operating.md#trying-settings)."""
_TABLES_INTRODUCTION = """\
# Tables

These ten tables hold the answers. [Supporting tables](supporting-tables.md) has the inputs, models
and scores behind them.

Each table is a Dagster asset of the same name, and its first column is `city` or `market`. Ids are
text, distances are metres, and prices are per night in the file's currency. A column that ends in
`_pct` is a percentage, and `_low` to `_high` is an 80% range unless the column says otherwise.
Every run checks each key and range. If one of those or a blocking check fails, nothing is
published."""
_SUPPORTING_INTRODUCTION = """\
# Supporting tables

The inputs, models and scores behind [the main tables](tables.md), which has the conventions."""


def settings_template() -> str:
    """Every setting, commented out at its default, with the usual ones first."""
    lines = []
    for heading, fields in _settings().items():
        main, others = _split(heading, fields)
        lines += [f"[{heading}]", *_commented(main), "## Rarely needed", "", *_commented(others)]
    return "\n".join(lines).rstrip()


def settings_page() -> str:
    main = ["", "## The usual ones", "", _heading("Under", "Setting", "Default", "Meaning")]
    rest = []
    for heading, fields in _settings().items():
        usual, others = _split(heading, fields)
        main += [_row(f"`[{heading}]`", *_setting(*item)) for item in usual.items()]
        rest += ["", f"## More under `[{heading}]`", "", _heading("Setting", "Default", "Meaning")]
        rest += [_row(*_setting(*item)) for item in others.items()]
    return _page(_SETTINGS_INTRODUCTION, *main, *rest)


def tables_page() -> str:
    by_name = {t.name: (t, step) for s in SUBJECTS for step in s.steps for t in step.writes}
    chosen = [by_name[name] for name in MAIN_TABLES]
    lines = ["", _heading("Table", "Holds", "One row per")]
    lines += [_row(_link(table), table.title, table.grain) for table, _ in chosen]
    for table, step in chosen:
        lines += _table_section(table, step, "##", [])
    return _page(_TABLES_INTRODUCTION, *lines)


def supporting_tables_page() -> str:
    lines: list[str] = []
    for subject in SUBJECTS:
        tables = [t for t in subject.tables if t.name not in MAIN_TABLES and not t.internal]
        lines += ["", f"## {subject.name.title()}", "", ", ".join(map(_link, tables))]
        for step in subject.steps:
            for table in (table for table in step.writes if table in tables):
                lines += _table_section(table, step, "###", tables[: tables.index(table)])
    lines += [
        "",
        "## Bookkeeping",
        "",
        "`DESCRIBE name` and Dagster give these tables' columns.",
        "",
    ]
    lines += [_heading("Table", "Holds", "Checks")]
    lines += [
        _row(table.name, table.summary, ", ".join(c.name for c in step.checks if c.table == table))
        for subject in SUBJECTS
        for step in subject.steps
        for table in step.writes
        if table.internal
    ]
    return _page(_SUPPORTING_INTRODUCTION, *lines)


PAGES = {
    "settings.md": settings_page,
    "tables.md": tables_page,
    "supporting-tables.md": supporting_tables_page,
}


def _settings() -> dict[str, Fields]:
    return {"automation": Automation.model_fields} | {
        f"{subject.section}.NAME": {
            name: field
            for step in subject.steps
            for name, field in step.settings.model_fields.items()
        }
        for subject in SUBJECTS
    }


def _split(heading: str, fields: Fields) -> tuple[Fields, Fields]:
    main = {name: fields[name] for name in MAIN_SETTINGS[heading]}
    return main, {name: field for name, field in fields.items() if name not in main}


def _commented(fields: Fields) -> Iterator[str]:
    for name, field in fields.items():
        yield from (f"# {line}" for line in textwrap.wrap(field.description or "", 96))
        yield from (f"# {name} = {default_text(field)}", "")


def _setting(name: str, field: FieldInfo) -> tuple[str, str, str]:
    return f"`{name}`", f"`{default_text(field)}`", field.description or ""


def _table_section(table: Table, step: Step, level: str, earlier: list[Table]) -> Iterator[str]:
    sources = ", ".join(source.name for source in step.sources_of(table)) or "the input files"
    key = f" Key: {', '.join(table.key)}." if table.key else ""
    yield from ("", f"{level} {table.name}", "", f"{table.summary}{key} Built from {sources}.")
    own = table.columns
    twin = max(earlier, key=lambda other: len(_shared(table, other)), default=None)
    if twin and len(shared := _shared(table, twin)) >= _FEWEST_SHARED:
        own = tuple(column for column in own if column.name not in shared)
        lacking = ", ".join(name for name in twin.names if name not in table.names)
        but = f" except {lacking}" if lacking else ""
        yield from ("", f"It has the columns of {_link(twin)}{but}{', and these' * bool(own)}.")
    if own:
        yield from ("", _heading("Column", "Type", "Meaning"))
        yield from (_row(c.name, c.type + _bounds(c), c.description) for c in own)
    if checks := [check for check in step.checks if check.table == table]:
        yield from ("", _heading("Check", "At most", "If over", "Counts"))
        for check in checks:
            effect = "blocks" if check.blocking else "warns"
            yield _row(check.name, f"{check.at_most:g}", effect, check.description)


def _shared(table: Table, other: Table) -> set[str]:
    meanings = {(column.name, column.description) for column in other.columns}
    return {c.name for c in table.columns if (c.name, c.description) in meanings}


def _bounds(column: Column) -> str:
    limits = (("≥", column.low), ("≤", column.high))
    return "".join(f", {sign} {limit:g}" for sign, limit in limits if limit is not None)


def _link(table: Table) -> str:
    return f"[{table.name}](#{table.name})"


def _row(*cells: str) -> str:
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def _heading(*cells: str) -> str:
    return f"{_row(*cells)}\n{'|---' * len(cells)}|"


def _page(*lines: str) -> str:
    return "\n".join((_GENERATED, *lines, ""))


if __name__ == "__main__":
    for file_name, page in PAGES.items():
        Path(sys.argv[1], file_name).write_text(page(), encoding="utf-8")
