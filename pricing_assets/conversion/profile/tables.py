"""The profile of a market."""

from pricing_assets.warehouse.schema import Column, Table


def _mean_and_sd(name: str, words: str) -> tuple[Column, Column]:
    return (
        Column(f"{name}_mean", "DOUBLE", f"The mean of {words}.", 0),
        Column(f"{name}_sd", "DOUBLE", f"The sample standard deviation of {words}.", 0),
    )


CONVERSION_PROFILE = Table(
    name="conversion_profile",
    description="Means, spreads and zero shares of the window's pair-days that have clicks.",
    grain="weekday, date, advertiser or star level, and one for the whole market",
    key=("dimension", "level"),
    preview="WHERE dimension IN ('all', 'advertiser') ORDER BY n_clickouts DESC",
    columns=(
        Column(
            "dimension",
            "VARCHAR",
            "`weekday`, `date`, `advertiser`, `stars` or `all`.",
            required=True,
        ),
        Column("level", "VARCHAR", "Its value, such as `Monday` or `unknown`.", required=True),
        Column("n_rows", "BIGINT", "Pair-days.", 1, required=True),
        Column("n_hotels", "BIGINT", "Distinct hotels.", 1, required=True),
        Column("n_clickouts", "BIGINT", "Total clickouts.", 1, required=True),
        Column("n_bookings", "DOUBLE", "Total bookings, capped at clickouts.", 0, required=True),
        Column("c2b_pct", "DOUBLE", "Total bookings over total clickouts.", 0, 100, required=True),
        *_mean_and_sd("n_clickouts", "a row's clickouts"),
        *_mean_and_sd("n_bookings", "a row's bookings"),
        *_mean_and_sd("c2b_pct", "a row's conversion rate"),
        Column("zero_share", "DOUBLE", "The share of rows with no booking.", 0, 1, required=True),
        Column("rating_mean", "DOUBLE", "The mean rating of the hotels, each counted once.", 0),
        Column("n_reviews_mean", "DOUBLE", "Their mean number of reviews.", 0),
    ),
)
