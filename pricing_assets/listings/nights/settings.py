"""The stated rules that turn a market's factors into one listing's price."""

from pydantic import Field

from pricing_assets.pipeline.settings import Settings


class NightlySettings(Settings):
    pace_pct: float = Field(
        default=15,
        ge=0,
        le=50,
        description=(
            "How much dearer a listing is when it is full and its peers are empty; as much cheaper "
            "the other way round, and in proportion between. 0 turns the rule off."
        ),
    )
    gap_nights: int = Field(
        default=2,
        ge=0,
        le=7,
        description="The most open nights between two closed ones that count as a gap.",
    )
    gap_discount_pct: float = Field(
        default=15, ge=0, le=90, description="The discount on the nights of a gap."
    )
    nightly_floor_pct: float = Field(
        default=50,
        ge=0,
        le=100,
        description="No night is priced under this share of the listing's base price.",
    )
    nightly_ceiling_pct: float = Field(
        default=400,
        ge=100,
        description="No night is priced over this share of the listing's base price.",
    )
