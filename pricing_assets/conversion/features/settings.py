"""The settings of the pooled model."""

from typing import Annotated

from pydantic import Field

from pricing_assets.pipeline.settings import Settings


class ForgettingSettings(Settings):
    half_lives_days: list[Annotated[float, Field(ge=0.25, le=3660)]] = Field(
        [14.0, 6.0, 3.0, 1.5],
        max_length=12,
        description="Speeds of forgetting to blend, beside never forgetting. Each market's own "
        "past decides their weights.",
    )


class FeatureSettings(ForgettingSettings):
    rate_drifts: list[Annotated[float, Field(gt=0, le=2)]] = Field(
        [0.04, 0.1, 0.25],
        max_length=12,
        description="Daily steps of a random walk in a pair's log-odds, blended with the "
        "half-lives. Under these, busy pairs forget faster than quiet ones.",
    )
    prior_effect_sd: float = Field(
        0.3,
        ge=0.01,
        le=3,
        description="A first guess of how much cities, hotels, advertisers and pairs differ, in "
        "log-odds. It matters only while there is little data.",
    )
