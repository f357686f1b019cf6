"""The forecast, and how earlier ones turned out."""

from pricing_assets.conversion.raw.tables import ADVERTISER_ID, HOTEL_ID
from pricing_assets.warehouse.schema import Column, Table


def percent(name: str, description: str) -> Column:
    return Column(name, "DOUBLE", description, 0, 100, required=True)


FORECAST_DATE = Column("forecast_date", "DATE", "The day that is forecast.", required=True)
FORECAST_COLUMNS = (
    FORECAST_DATE,
    HOTEL_ID,
    ADVERTISER_ID,
    Column(
        "booking_probability",
        "DOUBLE",
        "The chance of at least one booking, if the pair gets any click.",
        0,
        1,
        required=True,
    ),
    Column(
        "predicted_class",
        "TINYINT",
        "1 if that chance reaches the booking_threshold setting, else 0.",
        0,
        1,
        required=True,
    ),
    percent("c2b_if_booked_pct", "The day's conversion rate if there is a booking."),
    percent("c2b_pct", "The forecast rate: booking_probability × c2b_if_booked_pct. Never 0."),
    percent("c2b_low_pct", "The lower end of an 80% range for the day's underlying rate."),
    percent("c2b_high_pct", "The upper end of that range."),
    Column("expected_clickouts", "DOUBLE", "Clickouts, silent days included.", 0, required=True),
)

CONVERSION_FORECAST = Table(
    name="conversion_forecast",
    description=(
        "The next day's conversion for every pair in the window. Earlier forecast days stay, so "
        "filter on forecast_date."
    ),
    grain="forecast day and pair",
    key=("forecast_date", "hotel_id", "advertiser_id"),
    title="Tomorrow's conversion forecast",
    preview="ORDER BY forecast_date DESC, expected_bookings DESC",
    columns=(
        *FORECAST_COLUMNS,
        Column("expected_bookings", "DOUBLE", "Expected clickouts × the rate.", 0, required=True),
        Column(
            "max_cpc",
            "DOUBLE",
            "The price per click that breaks even at the booking_value setting; null without it. "
            "bid_plan has each pair's own value.",
            0,
        ),
    ),
)

_TERMS = (
    Column("booking_value", "DOUBLE", "What one booking earns; null if not set.", 0),
    Column("booking_threshold", "DOUBLE", "Where predicted_class turns 1.", 0, 1, required=True),
)
FORECAST_TERMS = Table(
    name="forecast_terms",
    description="The settings behind each day's forecast, which quotes for new pairs also use.",
    grain="forecast day",
    key=("forecast_date",),
    preview="ORDER BY forecast_date DESC",
    columns=(
        FORECAST_DATE,
        *_TERMS,
        Column(
            "is_hindsight",
            "BOOLEAN",
            "Whether it was made with `as_of`, when its day already had metrics.",
        ),
        Column(
            "is_final",
            "BOOLEAN",
            "Whether it was issued before its day had metrics, and that day has had some since. "
            "Only `pricing forget` changes it then.",
        ),
        Column(
            "is_trial",
            "BOOLEAN",
            "Whether it was made with one run's own settings. Such a one is never issued.",
        ),
    ),
)

DISPLACED_FORECAST = Table(
    name="displaced_forecast",
    description="The issued forecast and its terms, while a trial stands in its place.",
    grain=CONVERSION_FORECAST.grain,
    key=CONVERSION_FORECAST.key,
    internal=True,
    columns=(*CONVERSION_FORECAST.columns, *_TERMS),
)

FORECAST_OUTCOMES = Table(
    name="forecast_outcomes",
    description="Stored forecasts against what happened, over the pairs that had clicks.",
    grain="forecast day whose metrics have arrived",
    key=("forecast_date",),
    title="How past forecasts fared",
    preview="ORDER BY forecast_date DESC",
    columns=(
        FORECAST_DATE,
        Column("n_pairs", "BIGINT", "Forecast pairs with clicks.", 1, required=True),
        Column("n_clickouts", "BIGINT", "Their clickouts.", 1, required=True),
        Column("n_bookings", "DOUBLE", "Their bookings, capped at clickouts.", 0, required=True),
        Column(
            "forecast_bookings",
            "DOUBLE",
            "Actual clickouts × forecast rates × the share of bookings known.",
            0,
            required=True,
        ),
        Column("log_loss", "DOUBLE", "Log loss per click.", 0, required=True),
        Column("baseline_log_loss", "DOUBLE", "The same for each pair's past rate, shrunk.", 0),
        Column("known_share", "DOUBLE", "The day's bookings so far ÷ those that will stay.", 0),
    ),
)
