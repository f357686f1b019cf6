"""Working out raw_metrics from the ledger. Only days whose deliveries changed are redone."""

import json
from datetime import date
from typing import Any

from pricing_assets.conversion.raw.ambiguity import refuse_ambiguous_files
from pricing_assets.conversion.raw.entries import Entries
from pricing_assets.conversion.raw.layout import FACTS
from pricing_assets.conversion.raw.renames import apply_renames, find_renames
from pricing_assets.conversion.raw.roles import assign_roles, extents_of, order_new_files
from pricing_assets.conversion.raw.set_aside import explain_set_aside, stray_days_of
from pricing_assets.conversion.raw.settings import MetricsLoading
from pricing_assets.conversion.raw.sources import assign_sources
from pricing_assets.conversion.raw.tables import (
    METRIC_DAY_STATES,
    METRIC_DAYS,
    METRIC_DELIVERIES,
    METRIC_ENTRIES,
    METRIC_FILE_DAYS,
    METRIC_FILES,
    METRIC_REJECTIONS,
    RAW_METRICS,
    STRAY_DAY,
    SUPERSEDED,
    UNUSED_FIGURES,
)
from pricing_assets.ledger.loading import Ledger, Source, as_table, write_changed, write_rows
from pricing_assets.warehouse.draft import Draft
from pricing_assets.warehouse.reader import sql_beside


def derive_metrics(ledger: Ledger, settings: MetricsLoading) -> None:
    tables, entries = ledger.tables, Entries(ledger)
    before = {delivery: (delivery.source, delivery.role) for delivery in ledger.deliveries.live()}
    assign_sources(ledger)
    stray_days = stray_days_of(ledger, settings)
    extents = extents_of(ledger, stray_days)
    order_new_files(ledger, extents)
    assign_roles(ledger, extents, settings.trusted_files)
    refuse_ambiguous_files(ledger, extents, entries, settings)
    explain_set_aside(ledger, stray_days)

    live = ledger.deliveries.live()
    given = {
        "deliveries": as_table(live),
        "stray_days": stray_days,
        "replace_days": settings.replace_days,
    }
    write_changed(tables, METRIC_DELIVERIES, sql_beside(__file__, "metric_deliveries"), **given)
    _create(tables, "migrated_days", **given)
    _create(tables, "counted_days", **given)
    read = ledger.read.get(METRICS.kind, ())
    changed = [d for d in live if d.content in read or before[d] != (d.source, d.role)]
    find_renames(ledger, entries, live if ledger.forgot else changed)
    _create(tables, "day_states")
    if days := [day for (day,) in tables.rows(sql_beside(__file__, "changed_days"))]:
        _redo(tables, entries, days, given)
    by_version = sorted(ledger.deliveries.live(METRICS.kind), key=lambda delivery: delivery.version)
    newest = {delivery.source_file: delivery for delivery in by_version}
    write_rows(tables, METRIC_FILES, (vars(d) | json.loads(d.facts) for d in newest.values()))


def _redo(tables: Draft, entries: Entries, days: list[date], given: dict[str, Any]) -> None:
    given = given | {"days": days, "first": days[0], "last": days[-1]}
    given |= {"superseded": SUPERSEDED, "stray_day": STRAY_DAY}
    entries.fetch(days)
    _create(tables, "sent_rows", **given)
    apply_renames(tables)
    for name in (
        "first_rows",
        "restated_pairs",
        "migrated_rows",
        "source_figures",
        "total_figures",
    ):
        _create(tables, name, **given)
    for table in (RAW_METRICS, UNUSED_FIGURES, METRIC_DAYS):
        tables.write(table, sql_beside(__file__, table.name), ("date", days), **given)
    entries.store(days)
    tables.write(METRIC_DAY_STATES, "FROM day_states")


def _create(tables: Draft, name: str, **given: Any) -> None:
    """A temporary table from the SQL file of its name."""
    tables.execute(f"CREATE TEMP TABLE {name} AS\n{sql_beside(__file__, name)}", **given)


def _on_file_rows(name: str) -> str:
    rows, select = (sql_beside(__file__, each) for each in ("file_rows", name))
    return f"WITH file_rows AS NOT MATERIALIZED (\n{rows}\n) FROM (\n{select}\n)"


METRICS = Source(
    kind="metrics",
    entries={
        METRIC_FILE_DAYS: _on_file_rows("file_days"),
        METRIC_ENTRIES: _on_file_rows("new_entries"),
        METRIC_REJECTIONS: f"SELECT {', '.join(METRIC_REJECTIONS.names[1:])} FROM rejected",
    },
    derive=derive_metrics,
    facts=FACTS,
    is_dated_by_name=True,
)
