"""The stored stages and their search."""

from pricing_assets.conversion.features.tables import LAG_FEATURES
from pricing_assets.conversion.history.tables import N_BOOKINGS
from pricing_assets.warehouse.schema import Column, Table

STAGE = Column(
    "stage", "VARCHAR", "`classifier` (any booking) or `regressor` (rate if booked).", required=True
)

HURDLE_MODELS = Table(
    name="hurdle_models",
    description="The two XGBoost models that correct the pooled rate for the forecast day.",
    grain="stage",
    key=("stage",),
    version=3,
    columns=(
        STAGE,
        Column(
            "model",
            "BLOB",
            "XGBoost's own JSON, in which a missing feature is −10⁹; null if there was nothing to "
            "train on.",
        ),
        Column("settings", "VARCHAR", "The shape that the search chose, as JSON.", required=True),
        Column("features", "VARCHAR[]", "Columns and signals of lag_features.", required=True),
        Column("importance", "DOUBLE[]", "Each feature's share of the stage's total gain."),
    ),
)

HURDLE_TUNING = Table(
    name="hurdle_tuning",
    description="The search on time-ordered folds, each shape beside the other stage's choice.",
    grain="stage and shape tried",
    key=("stage", "n_trees", "learning_rate", "max_depth", "max_leaves"),
    preview="ORDER BY is_selected DESC, log_loss",
    columns=(
        STAGE,
        Column("n_trees", "INTEGER", "Boosting rounds.", 1, required=True),
        Column("learning_rate", "DOUBLE", "The shrinkage of each round.", 0, 1, required=True),
        Column("max_depth", "INTEGER", "A tree's depth limit.", 1, required=True),
        Column("max_leaves", "INTEGER", "A tree's leaf limit.", 2, required=True),
        Column("log_loss", "DOUBLE", "Per validation click; null with too few days.", 0),
        Column("is_selected", "BOOLEAN", "Whether the stage uses this shape.", required=True),
    ),
)

HURDLE_FITS = Table(
    name="hurdle_fits",
    description=(
        "The stages of each backtested day, the models that they were cut from, and the search's "
        "losses on each validated day. The next run computes only those whose digest has changed."
    ),
    grain="day and result",
    key=("date", "result"),
    internal=True,
    columns=(
        Column("date", "DATE", "The day that is forecast or validated.", required=True),
        Column(
            "result", "VARCHAR", "A stage, with a shape if uncut, or `validation`.", required=True
        ),
        Column("digest", "VARCHAR", "A hash of the rows and settings behind it.", required=True),
        Column("content", "BLOB", "The model or the losses.", required=True),
    ),
)

HURDLE_ROWS = Table(
    name="hurdle_rows",
    description="The sample of lag_features that the stages train on, with what then happened.",
    grain="sampled day and pair",
    key=LAG_FEATURES.key,
    internal=True,
    columns=(
        *LAG_FEATURES.columns,
        Column("click_dispersion", "DOUBLE", "That of the day, from pooling_days.", 0),
        Column("exposure", "DOUBLE", "Clickouts × the share of bookings known.", 0, required=True),
        N_BOOKINGS,
        Column("digest", "VARCHAR", "What the day's sample follows from.", required=True),
    ),
)
