"""What the backtest and the stored forecasts are both judged by."""

from pricing_assets.pipeline.step import Check
from pricing_assets.warehouse.schema import Table

# greatest() skips nulls, so without the CASE a missing rate would get the worst possible loss.
LOG_LOSS_MACRO = """
    CREATE OR REPLACE TEMP MACRO log_loss(rate, booked, clicks) AS CASE WHEN rate IS NOT NULL THEN
        -booked * ln(greatest(rate, 1e-9)) - (clicks - booked) * ln(greatest(1 - rate, 1e-9))
    END
"""


def calibration_check(name: str, table: Table, of: str, totals: str) -> Check:
    """`totals` selects the `forecast` and `actual` bookings. Chance alone raises no warning."""
    return Check(
        name=name,
        table=table,
        description=f"The share by which {of} missed the bookings, beyond two standard errors",
        sql=f"""
            SELECT
                greatest(abs(actual - forecast) - 2 * sqrt(forecast + 1), 0) / (forecast + 1),
                printf('Forecast %.0f bookings for the clicks that came; there were %.0f.',
                       forecast::DOUBLE, actual::DOUBLE)
            FROM ({totals})
            WHERE forecast IS NOT NULL
        """,
        at_most=0.1,
    )
