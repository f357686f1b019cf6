"""The recommender's settings."""

from pydantic import Field

from pricing_assets.pipeline.settings import Settings


class RecommenderSettings(Settings):
    recommender_folds: int = Field(
        default=5, ge=3, le=10, description="Groups of hosts; each is priced by the others' models."
    )
    recommender_learns_from_outliers: bool = Field(
        default=True,
        description="Also learn from cheap and expensive outliers; never from placeholders.",
    )
    recommender_host_discount: float = Field(
        default=0.5,
        ge=0,
        le=1,
        description="A listing's weight is its host's listing count to the power of minus this.",
    )
    recommender_robust_scale: float = Field(
        default=0.35,
        ge=0.01,
        le=10,
        description="Errors in log price beyond this count linearly, not squared.",
    )
    recommender_ridge_penalty: float = Field(
        default=0.12, ge=0.001, le=100, description="How strongly the ridge's effects are shrunk."
    )
    recommender_trees: int = Field(
        default=200,
        ge=1,
        le=5000,
        description="XGBoost's rounds. A city with few listings gets fewer.",
    )
    recommender_tree_depth: int = Field(default=7, ge=1, le=12, description="XGBoost's depth.")
    recommender_learning_rate: float = Field(
        default=0.06, gt=0, le=1, description="XGBoost's learning rate."
    )
    recommender_ridge_share: float = Field(
        default=0.25,
        ge=0,
        le=0.5,
        description="The ridge's share of the blend. XGBoost has the rest.",
    )
    recommender_simple_below: int = Field(
        default=300, ge=50, description="With fewer priced listings, the ridge alone is used."
    )
    recommender_neighbours: int = Field(
        default=24, ge=4, le=64, description="Neighbours that the local price level is taken from."
    )
    recommender_stand_ins: int = Field(
        default=30,
        ge=5,
        le=200,
        description="Similar listings that stand in for what a quoted place leaves unsaid.",
    )
    recommender_reach_m: float = Field(
        default=20_000,
        ge=100,
        description=(
            "A place further than this from the city's listings gets no quote. A region with "
            "wider gaps between its own listings reaches further."
        ),
    )
