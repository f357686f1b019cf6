"""Keeping each day's plan, and what came of it."""

from datetime import date

import pandas as pd

from pricing_assets.conversion.bids.tables import BID_HISTORY, OUTCOME_COLUMNS
from pricing_assets.warehouse.draft import Draft
from pricing_assets.warehouse.reader import sql_beside

_EXPECTATIONS = (
    "current_clickouts",
    "expected_cost",
    "expected_profit",
    "added_cost",
    "added_profit",
)


def record_outcomes(tables: Draft) -> None:
    """Fill in the window's days whose metrics are new, or have changed."""
    changed = tables.rows("""
        SELECT date
        FROM (SELECT date, min(metrics_digest) AS seen FROM bid_history GROUP BY date)
        JOIN metric_days USING (date)
        SEMI JOIN conversion_days USING (date)
        WHERE seen IS DISTINCT FROM digest
    """)
    if days := [day for (day,) in changed]:
        select = sql_beside(__file__, "bid_outcomes")
        tables.write(BID_HISTORY, select, replacing=("date", []), days=days, first_day=min(days))


def record_plan(tables: Draft, day: date, plan: pd.DataFrame) -> None:
    """Replace the day's advice unless it is final, and drop later advice whose metrics are gone."""
    days = dict(
        tables.rows(
            "SELECT date, count(n_clickouts) > 0 FROM bid_history WHERE date >= $day GROUP BY date",
            day=day,
        )
    )
    has_advice = plan["bid"].notna().any() and not days.get(day)
    rows = plan.assign(date=day, **{column.name: None for column in OUTCOME_COLUMNS})
    tables.write(
        BID_HISTORY,
        rows[BID_HISTORY.names][: None if has_advice else 0],
        replacing=("date", [each for each, is_final in days.items() if not is_final]),
    )


def follow_renames(tables: Draft) -> None:
    """Move advice to the ids under which the metrics now have its days."""
    for (arrival,) in tables.rows("SELECT DISTINCT arrival FROM renamed_ids ORDER BY arrival"):
        has_rows = tables.value(
            """
            SELECT true FROM bid_history JOIN renamed_ids ON hotel_id = old_hotel_id
            WHERE arrival = $arrival AND coalesce(advertiser_id = old_advertiser_id, true)
                AND date <= last_date + 1
            LIMIT 1
            """,
            arrival=arrival,
        )
        if has_rows:
            tables.write(BID_HISTORY, sql_beside(__file__, "renamed_history"), arrival=arrival)


def drop_forgotten(tables: Draft) -> None:
    """Drop the pairs that no file has any more. A day whose metrics changed keeps only its advice.

    Left in place, what it expected would make the remaining clicks look like a followed plan.
    """
    figures = ", ".join(
        f"CASE WHEN metrics_digest = digest THEN {name} END AS {name}"
        for name in (*(column.name for column in OUTCOME_COLUMNS), *_EXPECTATIONS)
    )
    tables.write(
        BID_HISTORY,
        f"""
        SELECT bid_history.* REPLACE ({figures})
        FROM bid_history
        LEFT JOIN metric_days USING (date)
        SEMI JOIN raw_metrics USING (hotel_id, advertiser_id)
        """,
    )
