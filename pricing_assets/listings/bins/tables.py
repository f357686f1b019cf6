"""The tables of the price bins and of their forest."""

from pricing_assets.warehouse.schema import Column, Table

_LISTING_ID = Column("listing_id", "VARCHAR", "The listing's id.", required=True)
_BIN = (
    Column("price_bin", "INTEGER", "The bin's number, from 0 for the cheapest.", 0, required=True),
    Column("bin_low", "DOUBLE", "Prices in the bin are above this; in bin 0, at or above.", 0),
    Column("bin_high", "DOUBLE", "Prices in the bin are at or below this.", 0),
)

PRICE_BINS = Table(
    name="price_bins",
    title="Price bins",
    description="The bin that each cleaned listing's asking price falls in.",
    grain="cleaned listing inside the bins' area and price range",
    key=("listing_id",),
    preview=(
        "QUALIFY row_number() OVER (PARTITION BY price_bin ORDER BY listing_id) = 1 "
        "ORDER BY price_bin"
    ),
    columns=(_LISTING_ID, Column("price", "DOUBLE", "Asking price per night.", 0), *_BIN),
)

BIN_RANGES = Table(
    name="bin_ranges",
    description="The price bins themselves.",
    grain="bin",
    key=("price_bin",),
    preview="ORDER BY price_bin",
    columns=(
        *_BIN,
        Column("bin_area", "VARCHAR", "The area that the bins apply to; null for the whole city."),
        Column("area_level", "VARCHAR", "What that area is: neighbourhood_group or neighbourhood."),
        Column("n_listings", "INTEGER", "Cleaned listings in the bin.", 0, required=True),
    ),
)

FOREST_TUNING = Table(
    name="forest_tuning",
    description=(
        "How well each size of forest predicts the bin, on folds split by host. Rows with one "
        "tree are a plain decision tree, for comparison."
    ),
    grain="setting tried",
    key=("n_trees", "max_depth"),
    preview="ORDER BY is_selected DESC, validation_error",
    columns=(
        Column("n_trees", "INTEGER", "Trees that vote.", 1, required=True),
        Column("max_depth", "INTEGER", "Most splits from a root to a leaf.", 1, required=True),
        Column("train_accuracy", "DOUBLE", "Share of training listings in the right bin.", 0, 1),
        Column("validation_accuracy", "DOUBLE", "The same share for held-out hosts.", 0, 1),
        Column("baseline_accuracy", "DOUBLE", "That share for the most common bin.", 0, 1),
        Column(
            "validation_error",
            "DOUBLE",
            "Ranked probability score for held-out hosts. The forest with the lowest is selected.",
            0,
        ),
        Column("adjacent_credit", "DOUBLE", "The setting that turned probabilities into a bin.", 0),
        Column("is_selected", "BOOLEAN", "Whether forest_model has this setting.", required=True),
    ),
)

FOREST_MODEL = Table(
    name="forest_model",
    title="Random forest for price bins",
    description="The random forest that predicts a listing's price bin.",
    grain="tree node",
    key=("tree", "node"),
    preview="WHERE tree = 0 ORDER BY node",
    columns=(
        Column("tree", "INTEGER", "The tree's number, from 0.", 0, required=True),
        Column(
            "node", "INTEGER", "The node's number in its tree; 0 is the root.", 0, required=True
        ),
        Column("feature", "VARCHAR", "The feature that the node tests; null in a leaf."),
        Column(
            "threshold",
            "DOUBLE",
            "Values up to this go left. Null in a leaf, and where all but missing values go left.",
        ),
        Column("missing_left", "BOOLEAN", "Whether a missing value goes left; null in a leaf."),
        Column("left_child", "INTEGER", "The node to the left; null in a leaf.", 1),
        Column("right_child", "INTEGER", "The node to the right; null in a leaf.", 2),
        Column("n_samples", "INTEGER", "Bootstrap draws that reached the node.", 1, required=True),
        Column(
            "class_shares", "FLOAT[]", "Their share in each bin, cheapest first.", required=True
        ),
    ),
)

FOREST_FEATURES = Table(
    name="forest_features",
    description="What the forest looks at, and how much it learns from each feature.",
    grain="feature",
    key=("feature",),
    preview="ORDER BY importance DESC",
    columns=(
        Column("feature", "VARCHAR", "The feature's name.", required=True),
        Column("importance", "DOUBLE", "Its share of all the information that splits gain.", 0, 1),
        Column(
            "categories",
            "VARCHAR[]",
            "For a text feature, its values in order: thresholds count along this list from 0.",
        ),
    ),
)

FOREST_CONFUSION = Table(
    name="forest_confusion",
    description="The forest's confusion matrix, for held-out hosts.",
    grain="actual and predicted bin",
    key=("actual_bin", "predicted_bin"),
    preview="ORDER BY n_listings DESC, actual_bin, predicted_bin",
    columns=(
        Column("actual_bin", "INTEGER", "The bin of the asking price.", 0, required=True),
        Column("predicted_bin", "INTEGER", "The bin that the forest chose.", 0, required=True),
        Column("n_listings", "INTEGER", "Listings with both.", 0, required=True),
    ),
)

FOREST_SCORES = Table(
    name="forest_scores",
    description="The forest's scores for held-out hosts, beside those of the most common bin.",
    grain="segment and metric",
    key=("model", "segment", "metric"),
    preview="ORDER BY n_listings DESC, segment, metric",
    columns=(
        Column("model", "VARCHAR", "Always forest.", required=True),
        Column("segment", "VARCHAR", "The listings scored: all, or a part of them.", required=True),
        Column("metric", "VARCHAR", "accuracy, within_one_bin or mean_bin_error.", required=True),
        Column("value", "DOUBLE", "The forest's score.", 0),
        Column("baseline_value", "DOUBLE", "The score of always naming the most common bin.", 0),
        Column("n_listings", "INTEGER", "Listings scored.", 1, required=True),
    ),
)

BIN_PREDICTIONS = Table(
    name="bin_predictions",
    description=(
        "Each bin's probability and the likeliest bin, by a forest that saw none of the host's "
        "listings. A place worth more or less than any bin gets the nearest one."
    ),
    grain="modelled listing inside the bins' area, priced or not",
    key=("listing_id",),
    columns=(
        _LISTING_ID,
        *_BIN,
        Column("bin_probability", "DOUBLE", "The probability of that bin.", 0, 1, required=True),
        Column("probabilities", "FLOAT[]", "The probability of each bin, cheapest first."),
    ),
)

FOREST_TABLES = (
    FOREST_TUNING,
    FOREST_MODEL,
    FOREST_FEATURES,
    BIN_PREDICTIONS,
    FOREST_CONFUSION,
    FOREST_SCORES,
)
