"""The backtest and its scores."""

from pricing_assets.conversion.forecast.tables import FORECAST_COLUMNS, percent
from pricing_assets.conversion.history.tables import N_BOOKINGS, N_CLICKOUTS
from pricing_assets.conversion.lag.tables import KNOWN_SHARE
from pricing_assets.warehouse.schema import Column, Table

CONVERSION_BACKTEST = Table(
    name="conversion_backtest",
    description=(
        "Recent days, each forecast by a hurdle tuned and fitted on the days before it only, "
        "beside simpler forecasts and what happened."
    ),
    grain="backtested day and pair with clicks",
    key=("forecast_date", "hotel_id", "advertiser_id"),
    preview="ORDER BY forecast_date DESC, n_clickouts DESC",
    columns=(
        *FORECAST_COLUMNS,
        Column("clickouts_if_any", "FLOAT", "Clickouts forecast, given one.", 1, required=True),
        percent("pooled_c2b_pct", "The pooled rate, before the XGBoost stages."),
        percent("shrunk_c2b_pct", "A baseline: the pair's past rate, shrunk to the market's."),
        percent("market_c2b_pct", "A baseline: the market's past rate."),
        Column("is_new_pair", "BOOLEAN", "Whether it had no earlier click.", required=True),
        N_CLICKOUTS,
        N_BOOKINGS,
        KNOWN_SHARE,
    ),
)

BACKTESTED_DAYS = Table(
    name="backtested_days",
    description="What each day of the backtest follows from. A run redoes those that have changed.",
    grain="backtested day",
    key=("date",),
    internal=True,
    columns=(
        Column("date", "DATE", "The day that is forecast.", required=True),
        Column("digest", "VARCHAR", "A hash of its rows, stages and settings.", required=True),
    ),
)

MODEL = Column(
    "model",
    "VARCHAR",
    "`hurdle` (the forecast), `pooled_rate`, or the baselines `shrunk_rate` and `market_rate`.",
    required=True,
)

CONVERSION_SCORES = Table(
    name="conversion_scores",
    description="The backtest's scores.",
    grain="model and metric",
    key=("model", "metric"),
    title="Forecast accuracy",
    preview="ORDER BY metric <> 'log_loss_per_click', metric, value",
    columns=(
        MODEL,
        Column("metric", "VARCHAR", "What is measured.", required=True),
        Column("value", "DOUBLE", "The model's score; null where it is undefined.", 0),
        Column("baseline_value", "DOUBLE", "The score of `shrunk_rate` on the same rows.", 0),
    ),
)

CONVERSION_CALIBRATION = Table(
    name="conversion_calibration",
    description="Forecast against actual rates in the backtest, both weighted by clicks.",
    grain="model and decile of its forecasts",
    key=("model", "decile"),
    preview="WHERE model = 'hurdle' ORDER BY decile",
    columns=(
        MODEL,
        Column("decile", "TINYINT", "1 is lowest. Tied forecasts stay together.", 1, 10, True),
        Column("n_rows", "BIGINT", "Pair-days.", 1, required=True),
        Column("n_clickouts", "BIGINT", "Their clickouts.", 1, required=True),
        percent("forecast_c2b_pct", "The forecast rate."),
        percent("actual_c2b_pct", "The actual rate."),
    ),
)
