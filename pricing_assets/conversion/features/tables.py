"""Features per day and pair, and the state of the pooled model behind them."""

from dataclasses import replace

from pricing_assets.conversion.raw.tables import ADVERTISER_ID, DATE, HOTEL_ID, RAW_HOTELS
from pricing_assets.warehouse.schema import Column, Table

HOTEL_ATTRIBUTES = ("stars", "n_reviews", "rating", "city_id")
HORIZON_DAYS = 7
SIGNAL_SUFFIXES = {"_last": "last known", "_vs_usual": "against usual"}
"""The features of each signal: their endings, and their meaning in words."""

_LAGGED = {"n_clickouts": "clickouts", "n_bookings": "bookings", "c2b_pct": "conversion rate"}
_LAGS = {
    "lag_1d": "The pair's {} on the day before; null if unknown.",
    "lag_3d_mean": "The mean of its {} over those of the three days before that are known.",
    "lag_3d_sd": "The sample standard deviation of its {} over the same days.",
    "lag_change": "Its {}: (lag 1 − lag 2) / lag 2; null where undefined.",
}
LAG_COLUMNS = tuple(
    Column(f"{name}_{lag}", "DOUBLE", text.format(words), -1 if lag == "lag_change" else 0)
    for name, words in _LAGGED.items()
    for lag, text in _LAGS.items()
)


def _rate(name: str, description: str) -> Column:
    return Column(name, "FLOAT", description, 0, 100)


# All are null on the window's first day, which has no past.
POOLED_COLUMNS = (
    _rate("pooled_c2b_pct", "The pair's rate by the mixed model of the earlier days."),
    Column("pooled_log_odds_sd", "FLOAT", "The uncertainty of that rate, in log-odds.", 0),
    _rate("hotel_c2b_pct", "The hotel's pooled rate with a typical advertiser."),
    _rate("advertiser_c2b_pct", "The advertiser's pooled rate with a typical hotel."),
    _rate("city_c2b_pct", "The pooled rate of a typical pair in the hotel's city."),
    Column("expected_clickouts", "FLOAT", "Clickouts forecast for the day.", 0),
    Column("clickouts_if_any", "FLOAT", "The same, given that there is at least one.", 1),
    Column("break_factor", "FLOAT", "The share of the rate that open breaks leave.", 0, 1),
)

LAG_FEATURES = Table(
    name="lag_features",
    description=(
        "What was known of a pair before a day. Lags go by calendar day: a pair without a row had "
        "no clicks, and a day that the market lacks, or has only in part, is unknown. Lags of "
        "bookings and rates allow for late bookings. The forecast day has every pair of the window."
    ),
    grain="day and pair",
    key=("date", "hotel_id", "advertiser_id"),
    preview="WHERE date = (SELECT max(date) FROM lag_features) ORDER BY expected_clickouts DESC",
    version=2,
    columns=(
        replace(DATE, description="The day to predict. No feature uses it or a later day."),
        HOTEL_ID,
        ADVERTISER_ID,
        Column("weekday", "TINYINT", "1 is Monday, 7 is Sunday.", 1, 7, required=True),
        *(column for column in RAW_HOTELS.columns if column.name in HOTEL_ATTRIBUTES),
        *LAG_COLUMNS,
        Column("n_active_days", "INTEGER", "The pair's earlier days with clicks.", 0),
        Column("probability_of_booking", "DOUBLE", "The share of those with a booking.", 0, 1),
        _rate(
            "shrunk_c2b_pct",
            "The pair's rate on those days, plus one booking's worth of the market's rate.",
        ),
        *POOLED_COLUMNS,
        Column(
            "signal_features",
            "MAP(VARCHAR, FLOAT)",
            "For each signal, `<name>_last` is its last value before the day. `<name>_vs_usual` is "
            "its forecast less what the pooled rate already reflects, in standard deviations.",
        ),
    ),
)


def _sd(name: str, of: str) -> Column:
    return Column(f"{name}_sd", "DOUBLE", f"The standard deviation of {of}, in log-odds.", 0)


POOLING_DAYS = Table(
    name="pooling_days",
    description="What the pooled model had learned of the whole market before each day.",
    grain="day with metrics, and the forecast day",
    key=("date",),
    preview="ORDER BY date DESC",
    columns=(
        replace(DATE, description="The day to predict."),
        _rate(
            "market_c2b_pct", "The market's (bookings + ½) / (clickouts + 1) on all earlier days."
        ),
        Column(
            "daily_retention",
            "DOUBLE",
            "The share of its weight that a day's evidence keeps per day; 1 never forgets.",
            0,
            1,
        ),
        _sd("city", "city effects"),
        _sd("hotel", "hotel effects"),
        _sd("advertiser", "advertiser effects"),
        _sd("pair", "pair effects"),
        _sd("day", "a pair's rate around its usual value on any one day"),
        Column("market_sd", "DOUBLE", "The uncertainty of the day's level, in log rate.", 0),
        Column("click_dispersion", "DOUBLE", "Variance of clicks beyond Poisson, over mean².", 0),
        Column("new_pair_clickouts", "DOUBLE", "Clickouts expected of a pair not seen yet.", 0),
        Column("new_pair_clickouts_if_any", "DOUBLE", "The same, given at least one.", 1),
    ),
)

POOLED_EFFECTS = Table(
    name="pooled_effects",
    description=(
        "Hotels and advertisers on the forecast day. A new pair's log-odds are the sum of its two."
    ),
    grain="hotel or advertiser",
    key=("kind", "id"),
    preview="WHERE id IS NOT NULL ORDER BY c2b_pct DESC",
    columns=(
        Column("kind", "VARCHAR", "`hotel` or `advertiser`.", required=True),
        Column("id", "VARCHAR", "Its id; null stands for any that has not been seen."),
        Column(
            "log_odds",
            "DOUBLE",
            "Its effect. A hotel's includes the market, its city and its attributes.",
            required=True,
        ),
        Column("variance", "DOUBLE", "The effect's posterior variance.", 0, required=True),
        _rate("c2b_pct", "Its rate with a typical partner."),
        _rate("city_c2b_pct", "For a hotel, the rate of a typical pair in its city."),
    ),
)

HORIZON = Column(
    "horizon_days", "TINYINT", "Days ahead: 1 is the next day.", 1, HORIZON_DAYS, required=True
)

MARKET_OUTLOOK = Table(
    name="market_outlook",
    description="The whole market's week ahead by the pooled model, as seen before recent days.",
    grain="first day of a week and horizon",
    key=("date", "horizon_days"),
    internal=True,
    columns=(
        replace(DATE, description="The week's first day."),
        HORIZON,
        Column("click_factor", "DOUBLE", "Clickouts ÷ the first day's.", 0, required=True),
        Column("rate_shift", "DOUBLE", "The log rate less the first day's.", required=True),
        Column("market_sd", "DOUBLE", "The level's uncertainty, in log rate.", 0, required=True),
        Column("expected_clickouts", "DOUBLE", "Of all known pairs.", 0, required=True),
        Column("expected_bookings", "DOUBLE", "Of all known pairs.", 0, required=True),
    ),
)

CONVERSION_BREAKS = Table(
    name="conversion_breaks",
    description="The breaks that the replay of the window found. conversion_alerts words them.",
    grain="break",
    key=("kind", "hotel_id", "advertiser_id", "opened_on"),
    internal=True,
    columns=(
        Column("kind", "VARCHAR", "`lost_bookings`, `lost_clicks` or `cost_jump`.", required=True),
        Column("hotel_id", "VARCHAR", "The hotel; null for all hotels."),
        Column("advertiser_id", "VARCHAR", "The advertiser; null for all advertisers."),
        Column("since", "DATE", "The break's first day.", required=True),
        Column("opened_on", "DATE", "The day whose figures made it certain.", required=True),
        Column("last_seen", "DATE", "Its last day so far.", required=True),
        Column("closed_on", "DATE", "The day whose figures closed it; null while it is open."),
        Column(
            "expected",
            "DOUBLE",
            "The bookings, clickouts or cost that its days should have had.",
            0,
            required=True,
        ),
        Column("actual", "DOUBLE", "What they had.", 0, required=True),
        Column(
            "has_recovered",
            "BOOLEAN",
            "Whether it closed because the figures came back, and not for its age.",
            required=True,
        ),
    ),
)

REPLAYED_DAYS = Table(
    name="replayed_days",
    description="What each day's features follow from. Runs redo only the days that have changed.",
    grain="day with metrics, and the forecast day",
    key=("date",),
    internal=True,
    columns=(
        DATE,
        Column("n_rows", "BIGINT", "Its rows in lag_features.", 1, required=True),
        Column("digest", "VARCHAR", "A hash of all that was read up to its end.", required=True),
        Column(
            "has_checkpoint",
            "BOOLEAN",
            "Whether replay_checkpoint stands before this day.",
            required=True,
        ),
    ),
)

REPLAY_CHECKPOINT = Table(
    name="replay_checkpoint",
    description=(
        "The daily models as they stood before the days that may still change. The next run "
        "replays only the days since. It holds no ids."
    ),
    grain="piece of a part",
    key=("part", "start"),
    internal=True,
    columns=(
        Column("part", "INTEGER", "0 is JSON, and the others are its arrays.", 0, required=True),
        Column("start", "BIGINT", "The piece's first byte in its part.", 0, required=True),
        Column("content", "BLOB", "Its bytes.", required=True),
    ),
)
