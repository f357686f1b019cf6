"""Working out raw_metrics from the ledger. Only days whose deliveries changed are redone.

A file's rows for one day are a page, stored once under their hash however many files have them:
in raw_metrics itself if it is the day's only one, and otherwise in metric_entries.
"""

import json
from datetime import date
from typing import Any

from pricing_assets.conversion.raw.ambiguity import refuse_ambiguous_files
from pricing_assets.conversion.raw.layout import FACTS
from pricing_assets.conversion.raw.settings import MetricsLoading
from pricing_assets.conversion.raw.stray_days import stray_days
from pricing_assets.conversion.raw.tables import (
    METRIC_DAY_STATES,
    METRIC_DAYS,
    METRIC_DELIVERIES,
    METRIC_ENTRIES,
    METRIC_FILES,
    METRIC_PAGES,
    METRIC_REJECTIONS,
    OPTIONAL_METRICS,
    RAW_METRICS,
    STRAY_DAY,
    SUPERSEDED,
    UNUSED_FIGURES,
)
from pricing_assets.ledger.loading import (
    Ledger,
    Source,
    as_table,
    staged,
    write_changed,
    write_rows,
)
from pricing_assets.ledger.remedies import trust_or_forget
from pricing_assets.warehouse.draft import Draft
from pricing_assets.warehouse.reader import sql_beside

_LAST_NEW_VALUE = (
    "last_value(if(has_new_counts OR figure.{0} IS DISTINCT FROM before.{0}, figure.{0}, NULL) "
    "IGNORE NULLS) OVER so_far AS {0}"
)


def derive_metrics(ledger: Ledger, settings: MetricsLoading) -> None:
    tables, live, copies = ledger.tables, ledger.deliveries.live(), ledger.deliveries.copies()
    refuse_ambiguous_files(ledger, settings)
    rules: dict[str, Any] = {
        "is_summed": settings.overlapping_files == "sum",
        "replace_days": settings.replace_days,
        "stray_days": _set_stray_days_aside(ledger, settings),
    }
    counted = as_table(delivery for delivery in live if delivery not in copies)
    _create(tables, "mentions", deliveries=counted, **rules)
    _redo_changed_days(ledger, rules)

    select = sql_beside(__file__, "metric_deliveries")
    write_changed(tables, METRIC_DELIVERIES, select, deliveries=as_table(live), **rules)
    newest = {d.source_file: d for d in sorted(live, key=lambda delivery: delivery.version)}
    write_rows(tables, METRIC_FILES, (vars(d) | json.loads(d.facts) for d in newest.values()))


def replacements(ledger: Ledger, settings: MetricsLoading) -> tuple[int, list[str]]:
    """How many figures this run's files replaced, and sentences that say so."""
    live = ledger.deliveries.live()
    new = {d.arrival: d.source_file for d in live if d.batch == ledger.deliveries.batch}
    counts = ledger.tables.rows(
        "SELECT replaced_by, count(*) AS n FROM unused_figures WHERE replaced_by >= $first "
        "GROUP BY replaced_by ORDER BY n DESC, replaced_by",
        first=min(new, default=None),
    )
    total, sentences = sum(n for _, n in counts), []
    if total:
        most = ", ".join(f"{n:,} by {new[arrival]}" for arrival, n in counts[:3])
        sentences.append(
            f"Replaced {total:,} earlier figure{'s' * (total > 1)} ({most}), which "
            "rejected_metrics keeps as superseded."
        )
    if settings.overlapping_files == "sum":
        parts = sorted({delivery.series for delivery in live})
        sentences.append(f"The parts that are added up are: {', '.join(parts)}.")
    return total, sentences


def _set_stray_days_aside(ledger: Ledger, settings: MetricsLoading) -> list[date]:
    live = ledger.deliveries.live()
    listed = ledger.tables.rows(
        "SELECT date, max(n_rows), list(content) FROM metric_pages GROUP BY date"
    )
    senders = {day: set(contents) for day, _, contents in listed}
    trusted = {d.content for d in live if d.source_file in settings.trusted_files}
    batches = {delivery.content: delivery.batch for delivery in reversed(live)}
    arrived = {day: min(batches[content] for content in senders[day]) for day in senders}
    found = stray_days({day: n_rows for day, n_rows, _ in listed}, date.today(), arrived)
    days = [day for day in found if not senders[day] & trusted]
    for delivery in live:
        own = [day for day in days if delivery.content in senders[day]]
        delivery.set_aside = None
        if own and delivery.is_latest:
            delivery.set_aside = (
                f"{own[0]} is long after the other days, or in the future, so its rows are left "
                f"out. Correct the date. {trust_or_forget(ledger, 'markets', delivery)}"
            )
    return days


def _redo_changed_days(ledger: Ledger, rules: dict[str, Any]) -> None:
    tables = ledger.tables
    tables.execute(
        f"CREATE TEMP TABLE states AS {sql_beside(__file__, 'metric_day_states')}", **rules
    )
    tables.execute(
        "CREATE TEMP TABLE redone_days AS SELECT date, states.only_page "
        "FROM states FULL JOIN metric_day_states AS earlier USING (date) "
        "WHERE states.digest IS DISTINCT FROM earlier.digest"
    )
    days = [day for (day,) in tables.rows("SELECT date FROM redone_days ORDER BY date")]
    if not days:
        return
    given = {"first": days[0], "last": days[-1], "superseded": SUPERSEDED, "stray_day": STRAY_DAY}
    _stage_stored_pages(ledger, given)
    _create(tables, "contested_entries")
    optional = ", ".join(_LAST_NEW_VALUE.format(column.name) for column in OPTIONAL_METRICS)
    _create(tables, "part_figures", {"optional_metrics": optional})
    if rules["is_summed"]:
        _create(tables, "summed_figures")
    figures = "summed_figures" if rules["is_summed"] else "part_figures"
    _create(tables, "contested_figures", {"figures": figures})
    tables.write(METRIC_ENTRIES, "FROM contested_entries", ("date", days))
    for table in (RAW_METRICS, UNUSED_FIGURES, METRIC_DAYS):
        tables.write(table, sql_beside(__file__, table.name), ("date", days), **given)
    tables.write(METRIC_DAY_STATES, "FROM states")
    tables.execute(f"DROP TABLE {staged(METRIC_ENTRIES)}")


def _stage_stored_pages(ledger: Ledger, given: dict[str, Any]) -> None:
    """Put the other pages of the days being redone beside those that this run has read."""
    tables, entries = ledger.tables, staged(METRIC_ENTRIES)
    ledger.stage(METRIC_ENTRIES)
    _create(tables, "page_holders", read=list(ledger.read.get(METRICS.kind, ())))
    select = sql_beside(__file__, "stored_entries")
    n_found = tables.value(f"INSERT INTO {entries} BY NAME (\n{select}\n)", **given)
    n_wanted = tables.value(
        "SELECT coalesce(sum(n_rows), 0) FROM metric_pages "
        "JOIN page_holders USING (date, content) WHERE NOT is_read"
    )
    if n_found != n_wanted:  # those days are about to be replaced, and their files may be gone
        raise RuntimeError(f"The ledger lists {n_wanted:,} stored rows, but has {n_found:,}.")


def _create(tables: Draft, name: str, blanks: dict[str, str] | None = None, **given: Any) -> None:
    """A temporary table from the SQL file of its name."""
    select = sql_beside(__file__, name).format_map(blanks or {})
    tables.execute(f"CREATE TEMP TABLE {name} AS\n{select}", **given)


METRICS = Source(
    kind="metrics",
    entries={
        # While staged, rows have no page, and their offset counts from the top of the file.
        METRIC_ENTRIES: (
            "SELECT * EXCLUDE (source_file) RENAME (source_row AS row_offset) FROM parsed"
        ),
        METRIC_PAGES: sql_beside(__file__, "file_pages"),
        METRIC_REJECTIONS: f"SELECT {', '.join(METRIC_REJECTIONS.names[1:])} FROM rejected",
    },
    derive=derive_metrics,
    facts=FACTS,
)
