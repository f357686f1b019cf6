"""The steps that load a market's hotels and metrics."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

from pricing_assets.algorithms import cores
from pricing_assets.conversion.raw.settings import MarketReading, MetricsLoading
from pricing_assets.conversion.raw.tables import (
    HOTEL_ENTRIES,
    HOTEL_FILES,
    HOTEL_LEDGER,
    HOTEL_REJECTIONS,
    METRIC_DAY_STATES,
    METRIC_DAYS,
    METRIC_DELIVERIES,
    METRIC_ENTRIES,
    METRIC_FIGURES,
    METRIC_FILE_DAYS,
    METRIC_FILES,
    METRIC_LEDGER,
    METRIC_REJECTIONS,
    RAW_HOTELS,
    RAW_METRICS,
    REJECTED_HOTELS,
    REJECTED_METRICS,
    RENAMED_IDS,
    STRAY_DAY,
    SUPERSEDED,
    UNUSED_FIGURES,
)
from pricing_assets.errors import UserError
from pricing_assets.inputs.files import TEXT_ENDINGS, InputFile, tables_among
from pricing_assets.inputs.layout import CONFLICT, DUPLICATE, TOTALS
from pricing_assets.ledger.checks import rejections_sql, set_aside_sql, warnings_sql
from pricing_assets.pipeline.step import Check, Run, step
from pricing_assets.warehouse.reader import sql_beside
from pricing_assets.warehouse.schema import Table

if TYPE_CHECKING:
    from pricing_assets.inputs.contents import Contents
    from pricing_assets.ledger.loading import Ledger, Source

_REPEATS = f"reason IN {DUPLICATE, CONFLICT}"


def _oddity_sql(count: str, condition: str) -> str:
    """Counts rows as their files have them, so duplicates too."""
    return f"""
        SELECT kept + repeated, CASE WHEN repeated > 0 THEN
            format('{{:,}} are in raw_metrics; the others are duplicates.', kept) END
        FROM
            (SELECT sum({count})::BIGINT AS kept FROM metric_days),
            (SELECT count(*) AS repeated FROM rejected_metrics WHERE {_REPEATS} AND {condition})
    """


HOTEL_CHECKS = (
    Check(
        name="hotels_file_read_cleanly",
        table=RAW_HOTELS,
        description="Warnings from reading the hotels file",
        sql=warnings_sql(HOTEL_LEDGER),
    ),
    Check(
        name="hotels_rows_usable",
        table=REJECTED_HOTELS,
        description="Rows of the hotels file that are unreadable or repeated",
        sql=rejections_sql(REJECTED_HOTELS),
    ),
)

METRIC_CHECKS = (
    Check(
        name="metrics_files_read_cleanly",
        table=RAW_METRICS,
        description="Warnings from reading the metrics files",
        sql=warnings_sql(METRIC_LEDGER),
    ),
    Check(
        name="days_set_aside",
        table=RAW_METRICS,
        description="Files that are held back, or have a day that looks mistyped",
        sql=set_aside_sql(METRIC_LEDGER),
    ),
    Check(
        name="files_replaced_whole",
        table=RAW_METRICS,
        description="Files that another file has mostly replaced",
        sql=sql_beside(__file__, "files_replaced_whole"),
    ),
    Check(
        name="days_counted_twice",
        table=RAW_METRICS,
        description="Days that one file has under the id `all`, and another split up",
        sql="""
            SELECT
                count(*),
                'The first is ' || min(date) || '. Take one file back with `pricing forget '
                || '--file`, or set replace_days = true so that the later file replaces those days.'
            FROM metric_days
            WHERE is_counted_twice
        """,
    ),
    Check(
        name="rows_without_clicks",
        table=RAW_METRICS,
        description="Rows without clickouts, which are kept but have no rate",
        sql=_oddity_sql("n_without_clicks", "n_clickouts = 0"),
    ),
    Check(
        name="bookings_above_clicks",
        table=RAW_METRICS,
        description="Rows with more bookings than clickouts, which are capped for modelling",
        sql=_oddity_sql("n_overbooked", "n_bookings > n_clickouts"),
    ),
    Check(
        name="hotels_missing_from_hotels_file",
        table=RAW_METRICS,
        description="Hotels in the last year of metrics that the hotels file lacks",
        sql="""
            SELECT count(*), 'Such as ' || array_to_string(min(hotel_id, 5), ', ')
            FROM (
                SELECT DISTINCT hotel_id FROM raw_metrics
                WHERE date > (
                    SELECT max(date) - 365 FROM metric_days WHERE EXISTS (FROM raw_hotels)
                )
            )
            ANTI JOIN raw_hotels USING (hotel_id)
        """,
    ),
    Check(
        name="duplicate_rows",
        table=REJECTED_METRICS,
        description="Rows that repeat a day and pair within one file",
        sql=rejections_sql(REJECTED_METRICS, _REPEATS),
    ),
    Check(
        name="unreadable_rows",
        table=REJECTED_METRICS,
        description="Rows of metrics files that cannot be read",
        sql=rejections_sql(
            REJECTED_METRICS, f"reason NOT IN {DUPLICATE, CONFLICT, TOTALS, SUPERSEDED, STRAY_DAY}"
        ),
    ),
)


_HOTEL_LINEAGE = {
    RAW_HOTELS: [HOTEL_LEDGER, HOTEL_ENTRIES],
    REJECTED_HOTELS: [HOTEL_LEDGER, HOTEL_REJECTIONS],
    HOTEL_FILES: [HOTEL_LEDGER],
    HOTEL_ENTRIES: [HOTEL_LEDGER],
    HOTEL_REJECTIONS: [HOTEL_LEDGER],
    HOTEL_LEDGER: [],
}

_METRIC_LINEAGE = {
    RAW_METRICS: [METRIC_LEDGER, METRIC_FILE_DAYS, METRIC_ENTRIES, RENAMED_IDS],
    UNUSED_FIGURES: [METRIC_LEDGER, METRIC_FILE_DAYS, METRIC_ENTRIES],
    RENAMED_IDS: [METRIC_LEDGER, METRIC_FILE_DAYS, METRIC_ENTRIES],
    METRIC_DAYS: [RAW_METRICS],
    METRIC_FILES: [METRIC_LEDGER],
    METRIC_DELIVERIES: [METRIC_LEDGER, METRIC_FILE_DAYS],
    METRIC_DAY_STATES: [METRIC_LEDGER, METRIC_FILE_DAYS],
    METRIC_FILE_DAYS: [METRIC_LEDGER],
    METRIC_ENTRIES: [METRIC_LEDGER],
    METRIC_REJECTIONS: [METRIC_LEDGER],
    METRIC_LEDGER: [],
}


@step(writes=list(_HOTEL_LINEAGE), checks=HOTEL_CHECKS, files="hotels.*", lineage=_HOTEL_LINEAGE)
def load_hotels(run: Run, settings: MarketReading) -> None:
    """Read the hotels file, if there is one and it has changed."""
    from pricing_assets.conversion.raw.hotels import HOTELS

    files, passed_over = tables_among([f for f in run.files if "/" not in f.name], TEXT_ENDINGS)
    ledger = _load(run, HOTEL_LEDGER, HOTELS, files, settings)
    notes = [*ledger.notes(), passed_over]
    if not ledger.deliveries.live():
        notes.insert(0, "The folder has no hotels file.")
    run.report(RAW_HOTELS, note=" ".join(notes).strip())


# It reads raw_hotels only for a check, so no table follows from that.
@step(
    reads=[RAW_HOTELS],
    writes=[*_METRIC_LINEAGE, REJECTED_METRICS, METRIC_FIGURES],
    checks=METRIC_CHECKS,
    files="*",
    lineage=_METRIC_LINEAGE,
)
def load_metrics(run: Run, settings: MetricsLoading) -> None:
    """Read the metrics files that are new or changed, and work out the days that they touch."""
    from pricing_assets.conversion.raw.metrics import METRICS
    from pricing_assets.conversion.raw.notes import replacements
    from pricing_assets.conversion.raw.passed_over import hold_back
    from pricing_assets.conversion.raw.selection import metrics_files

    loaded = {name for (name,) in run.tables.rows("SELECT source_file FROM metric_ledger")}
    files, passed_over = metrics_files(run.files, loaded, settings)
    held = partial(hold_back, trusted_files=settings.trusted_files)
    ledger = _load(run, METRIC_LEDGER, METRICS, files, settings, hold_back=held)
    notes = [*ledger.notes(), passed_over]
    [(n_days, first, last)] = run.tables.rows(
        "SELECT count(*), min(date), max(date) FROM metric_days"
    )
    run.is_empty = not n_days
    if run.is_empty and not ledger.had_forgotten:
        absence = f"conversion/{run.partition} has no metrics file that has rows."
        raise UserError(" ".join([absence, *notes]).strip())
    n_replaced, summary = replacements(ledger)
    span = [f"Metrics run from {first} to {last}."] if n_days else []
    figures = {"days": n_days, "files_read": ledger.n_read, "figures_replaced": n_replaced}
    run.report(RAW_METRICS, figures, note=" ".join([*span, *summary, *notes]).strip())


def _load(
    run: Run,
    table: Table,
    source: Source,
    files: list[InputFile],
    settings: MarketReading,
    **how: Any,
) -> Ledger:
    from pricing_assets.conversion.raw.selection import is_named
    from pricing_assets.conversion.raw.vetting import read_market_file
    from pricing_assets.ledger.loading import load

    def read(file: InputFile) -> Contents:
        try:
            contents = read_market_file(file.path, settings, file.name, run.partition)
        except UserError as error:
            if table is HOTEL_LEDGER or is_named(file.name):
                raise
            remedy = "If it is not meant to be loaded, move it to a subfolder such as archive/."
            raise UserError(f"{error}\n{remedy}") from error
        if contents.kind != source.kind:
            raise UserError(
                f"{file.name} has the columns of a {contents.kind} file, not of a {source.kind} "
                "file. Hotels go in hotels.csv, and `pricing check` shows the headers found."
            )
        return contents

    return load(run, table, [source], files, read, settings, files_at_once=cores.available(), **how)


STEPS = (load_hotels, load_metrics)
