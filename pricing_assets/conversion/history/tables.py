"""The table that every conversion model starts from."""

from pricing_assets.conversion.raw.tables import ADVERTISER_ID, DATE, HOTEL_ID
from pricing_assets.warehouse.schema import Column, Table

N_CLICKOUTS = Column("n_clickouts", "BIGINT", "The day's clickouts.", 0, required=True)
N_BOOKINGS = Column(
    "n_bookings", "DOUBLE", "The day's bookings, from zero up to its clickouts.", 0, required=True
)

CONVERSION_HISTORY = Table(
    name="conversion_history",
    description="The recent days of raw_metrics that the models learn from.",
    grain="day and pair",
    key=("date", "hotel_id", "advertiser_id"),
    preview="ORDER BY date DESC, n_clickouts DESC",
    columns=(
        DATE,
        HOTEL_ID,
        ADVERTISER_ID,
        N_CLICKOUTS,
        N_BOOKINGS,
        Column("cost", "DOUBLE", "What the clickouts cost; null if the file does not say."),
        Column("signals", "MAP(VARCHAR, DOUBLE)", "Other numeric columns, impressions included."),
    ),
)

WINDOW_DAYS = Table(
    name="window_days",
    description="Each day of conversion_history in brief, so that a run reads only the new ones.",
    grain="day",
    key=("date",),
    internal=True,
    columns=(
        DATE,
        Column("n_rows", "BIGINT", "Its rows.", 1, required=True),
        N_CLICKOUTS,
        N_BOOKINGS,
        Column("signal_rows", "MAP(VARCHAR, BIGINT)", "How many rows have each signal."),
        Column("digest", "UBIGINT", "A hash of its rows.", required=True),
        Column("metrics_digest", "UBIGINT", "That of its rows in raw_metrics.", required=True),
    ),
)
