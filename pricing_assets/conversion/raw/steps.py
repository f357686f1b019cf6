"""The steps that load a market's hotels and metrics."""

from pricing_assets.conversion.raw.layout import MarketReading
from pricing_assets.conversion.raw.tables import (
    HOTEL_FILES,
    METRIC_DAYS,
    METRIC_DELIVERIES,
    METRIC_FIGURES,
    METRIC_FILES,
    RAW_HOTELS,
    RAW_METRICS,
    REJECTED_HOTELS,
    REJECTED_METRICS,
    SUPERSEDED,
)
from pricing_assets.errors import UserError
from pricing_assets.inputs.columns import CONFLICT, DUPLICATE, rejections_sql, warnings_sql
from pricing_assets.inputs.formats import TEXT_ENDINGS, tables_among
from pricing_assets.pipeline.step import Check, Run, step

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
        sql=warnings_sql(HOTEL_FILES),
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
        sql=warnings_sql(METRIC_FILES),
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
        sql=rejections_sql(REJECTED_METRICS, f"reason NOT IN {DUPLICATE, CONFLICT, SUPERSEDED}"),
    ),
)


@step(writes=[RAW_HOTELS, REJECTED_HOTELS, HOTEL_FILES], checks=HOTEL_CHECKS, files="hotels.*")
def load_hotels(run: Run, settings: MarketReading) -> None:
    """Read the hotels file, if there is one and it has changed."""
    from pricing_assets.conversion.raw.hotels import load_file

    files, note = tables_among(run.files, TEXT_ENDINGS)
    if files:
        load_file(run.tables, files, settings, run.forced)
    else:
        note = f"The folder has no hotels file. {note}".strip()
    run.report(RAW_HOTELS, note=note)


@step(
    reads=[RAW_HOTELS],
    writes=[
        RAW_METRICS,
        REJECTED_METRICS,
        METRIC_FILES,
        METRIC_DAYS,
        METRIC_FIGURES,
        METRIC_DELIVERIES,
    ],
    checks=METRIC_CHECKS,
    files="metrics*",
)
def load_metrics(run: Run, settings: MarketReading) -> None:
    """Read the metrics files that are new or changed, and rewrite the days that they touch."""
    from pricing_assets.conversion.raw.metrics import load_files, refuse_stray_days

    files, note = tables_among(run.files, TEXT_ENDINGS)
    n_read = load_files(run.tables, files, settings, run.forced)
    [(n_days, first, last)] = run.tables.rows(
        "SELECT count(*), min(date), max(date) FROM metric_days"
    )
    if not n_days:
        raise UserError(f"The folder has no file named metrics* that has rows. {note}".strip())
    refuse_stray_days(run.tables)
    note = f"Metrics run from {first} to {last}. {note}".strip()
    run.report(RAW_METRICS, {"days": n_days, "files_read": n_read}, note=note)


STEPS = (load_hotels, load_metrics)
