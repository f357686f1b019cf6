"""The stated rules that turn a market's factors into one listing's price."""

from pydantic import Field

from pricing_assets.listings.settings import HostSettings
from pricing_assets.pipeline.settings import Settings


class NightlySettings(HostSettings):
    pace_pct: float = Field(
        default=15,
        ge=0,
        le=50,
        description=(
            "How much dearer a listing is when it is full and its peers are empty; as much cheaper "
            "the other way round, and in proportion between. With its own reservations it can be "
            "twice as much dearer. 0 turns the rule off."
        ),
    )
    gap_nights: int = Field(
        default=2,
        ge=0,
        le=7,
        description=(
            "The most open nights between two closed ones that count as a gap. A gap's minimum "
            "stay is shortened to fit it. 0 turns the rule off."
        ),
    )
    gap_discount_pct: float = Field(
        default=15, ge=0, le=90, description="The discount on the nights of a gap."
    )


class LimitSettings(Settings):
    nightly_floor_pct: float = Field(
        default=50,
        ge=0,
        le=100,
        description="The least share of its base price that a listing without a min_price asks.",
    )
    nightly_ceiling_pct: float = Field(
        default=400,
        ge=100,
        description="The most, for one without a max_price.",
    )
