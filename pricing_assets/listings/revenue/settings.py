"""The assumptions that turn reviews into booked nights."""

from pydantic import Field

from pricing_assets.listings.settings import CurrencySettings


class OccupancySettings(CurrencySettings):
    review_rate_pct: float = Field(
        default=50, ge=1, le=100, description="The share of stays that end in a review."
    )
    average_stay_nights: float = Field(
        default=3,
        ge=1,
        le=365,
        description="The length of a stay, unless a listing's minimum stay is longer.",
    )
    max_booked_nights: int = Field(
        default=255,
        ge=1,
        le=365,
        description="The most nights a year for which a listing is taken to be booked.",
    )
