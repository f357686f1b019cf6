"""The settings of the XGBoost stages and their search."""

from typing import Annotated

from pydantic import Field

from pricing_assets.pipeline.settings import Settings


class HurdleSettings(Settings):
    hurdle_trees: list[Annotated[int, Field(ge=1, le=2000)]] = Field(
        [4, 12, 30], min_length=1, max_length=6, description="Tree counts to try for each stage."
    )
    hurdle_learning_rates: list[Annotated[float, Field(gt=0, le=1)]] = Field(
        [0.15, 0.3], min_length=1, max_length=4, description="Learning rates to try."
    )
    hurdle_depths: list[Annotated[int, Field(ge=1, le=12)]] = Field(
        [2, 3], min_length=1, max_length=4, description="Depth limits to try."
    )
    hurdle_leaves: list[Annotated[int, Field(ge=2, le=4096)]] = Field(
        [4, 8], min_length=1, max_length=4, description="Leaf limits to try."
    )
    hurdle_penalty: float = Field(
        500.0,
        ge=0,
        description="The L2 penalty on leaves: the evidence it takes to leave the pooled rate.",
    )
    hurdle_training_days: int = Field(
        90, ge=1, le=3660, description="How many days the stages train on."
    )
    hurdle_tuning_days: int = Field(
        12, ge=4, le=90, description="Days before a forecast that the search validates on."
    )
    hurdle_rows_per_day: int = Field(
        2500,
        ge=100,
        le=1_000_000,
        description="Rows of each day that the stages train on; larger days are sampled. The "
        "pooled rate always uses every row.",
    )
    backtest_days: int = Field(
        14, ge=1, le=366, description="How many of the latest days with clicks are backtested."
    )


class ClassSettings(Settings):
    booking_threshold: float = Field(
        0.5,
        gt=0,
        lt=1,
        description="The booking probability from which predicted_class is 1. It changes no rate.",
    )
