"""The week ahead, and its backtest."""

from pricing_assets.conversion.features.tables import HORIZON
from pricing_assets.conversion.forecast.tables import CONVERSION_FORECAST
from pricing_assets.warehouse.schema import Column, Table

_SHARED = (
    *CONVERSION_FORECAST.key,
    "c2b_pct",
    "c2b_low_pct",
    "c2b_high_pct",
    "expected_clickouts",
    "expected_bookings",
)

CONVERSION_OUTLOOK = Table(
    name="conversion_outlook",
    title="The week ahead",
    description=(
        "The next seven days at the bids that stood last, if open breaks stay open. The first "
        "is the day of conversion_forecast. Each run replaces all of it."
    ),
    grain="day of the coming week and pair",
    key=CONVERSION_FORECAST.key,
    preview="""
        JOIN (
            SELECT hotel_id, advertiser_id, expected_bookings AS tomorrow FROM conversion_outlook
            WHERE horizon_days = 1 ORDER BY tomorrow DESC LIMIT 3
        ) USING (hotel_id, advertiser_id)
        ORDER BY tomorrow DESC, hotel_id, advertiser_id, forecast_date
    """,
    columns=(
        *(column for column in CONVERSION_FORECAST.columns if column.name in _SHARED),
        HORIZON,
        Column("expected_cost", "DOUBLE", "What the clickouts should cost; null without costs.", 0),
        Column("expected_revenue", "DOUBLE", "What the bookings should bring; null if unknown.", 0),
    ),
)


def _error(name: str, description: str) -> Column:
    return Column(f"{name}_error_pct", "DOUBLE", description, 0)


OUTLOOK_SCORES = Table(
    name="outlook_scores",
    description=(
        "How far the outlook's market totals were off in the last four weeks, before the XGBoost "
        "stages. An error is the sum of the absolute misses over the sum of what happened."
    ),
    grain="horizon",
    key=("horizon_days",),
    preview="ORDER BY horizon_days",
    columns=(
        HORIZON,
        Column("n_days", "INTEGER", "The days that were scored.", 1, required=True),
        _error("clickouts", "The error in a day's clickouts."),
        _error("baseline_clickouts", "The same for the last known day of that weekday."),
        _error("bookings", "The error in a day's bookings."),
        _error("baseline_bookings", "The same for the last known day of that weekday."),
    ),
)
