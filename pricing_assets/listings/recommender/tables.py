"""The recommender's tables."""

from pricing_assets.warehouse.schema import Column, Table

LISTING_ID = Column("listing_id", "VARCHAR", "The listing.", required=True)
ESTIMATE = (
    Column(
        "recommended_price",
        "DOUBLE",
        "The median that other hosts ask per night for such a place.",
        0,
        required=True,
    ),
    Column("price_low", "DOUBLE", "Lower end of the 80% range.", 0, required=True),
    Column("price_high", "DOUBLE", "Upper end of the 80% range.", 0, required=True),
)
REASONS = Column(
    "reasons",
    "VARCHAR",
    "What most sets the price apart from a usual listing's, each with the change that it makes.",
    required=True,
)

PRICE_MODEL = Table(
    name="price_model",
    description="The fitted recommender, from which `pricing quote` answers.",
    grain="stored model part",
    key=("component", "fold"),
    internal=True,
    version=4,
    columns=(
        Column(
            "component",
            "VARCHAR",
            "manifest, encoder, usual, ridge, sites, stand_ins; or, by fold, trees or spread.",
            required=True,
        ),
        Column("fold", "INTEGER", "The hosts that the part never saw; null if it serves all.", 0),
        Column("format", "VARCHAR", "json, arrow or npz (NumPy).", required=True),
        Column("content", "BLOB", "The part in that format.", required=True),
    ),
)

PRICE_ESTIMATES = Table(
    name="price_estimates",
    description="Each listing's price according to models that saw none of its host's prices.",
    grain="listing with a usable location, priced or not",
    key=("listing_id",),
    columns=(
        LISTING_ID,
        *ESTIMATE,
        Column(
            "baseline_price",
            "DOUBLE",
            "The naive estimate: other hosts' median for the neighbourhood and room type.",
            0,
            required=True,
        ),
        REASONS,
    ),
)

LISTING_SCORES = Table(
    name="listing_scores",
    description="Each model's score on hosts that it did not see, beside a naive baseline's.",
    grain="model, segment and metric",
    key=("model", "segment", "metric"),
    preview="ORDER BY segment <> 'all', model DESC, segment, metric",
    columns=(
        Column("model", "VARCHAR", "recommender, forest or kriging.", required=True),
        Column(
            "segment",
            "VARCHAR",
            "all, or 'room type: …', 'area: …' or 'price level: …'.",
            required=True,
        ),
        Column("metric", "VARCHAR", "What is measured.", required=True),
        Column("value", "DOUBLE", "The model's score."),
        Column("baseline_value", "DOUBLE", "The baseline's score, or the coverage aimed at."),
        Column("n_listings", "INTEGER", "Listings scored.", 0),
    ),
)
