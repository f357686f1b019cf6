"""How late bookings arrive, and how complete each day therefore is."""

from pricing_assets.conversion.raw.tables import DATE
from pricing_assets.warehouse.schema import Column, Table

AGE_DAYS = Column(
    "age_days", "INTEGER", "Days between a day and the last day of its export.", 0, required=True
)
KNOWN_SHARE = Column(
    "known_share",
    "DOUBLE",
    "The bookings that are in ÷ those that the day will end with; over 1 before cancellations.",
    0,
    required=True,
)

BOOKING_LAG = Table(
    name="booking_lag",
    title="Late bookings and cancellations",
    description="The share of a day's bookings that an export has, by the day's age.",
    grain="age, up to the first at which a day is complete",
    key=("age_days",),
    preview="ORDER BY age_days",
    columns=(
        AGE_DAYS,
        KNOWN_SHARE,
        Column(
            "source",
            "VARCHAR",
            "`exports` (learned from days sent again), `setting`, `guess` (the last days convert "
            "too poorly to be complete) or `assumed` (nothing suggests a lag).",
            required=True,
        ),
    ),
)

CONVERSION_DAYS = Table(
    name="conversion_days",
    description="The window's daily totals, and how complete each day is.",
    grain="day with metrics",
    key=("date",),
    preview="ORDER BY date DESC",
    columns=(
        DATE,
        Column("n_clickouts", "BIGINT", "The market's clickouts.", 0, required=True),
        Column("n_bookings", "DOUBLE", "Its bookings, capped at clickouts.", 0, required=True),
        AGE_DAYS,
        KNOWN_SHARE,
        Column(
            "is_partial",
            "BOOLEAN",
            "Whether most of the day's clickouts are missing, so that no model learns from it.",
            required=True,
        ),
    ),
)
