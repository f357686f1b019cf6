"""The limits that bids keep to."""

from pydantic import Field

from pricing_assets.conversion.features.settings import ForgettingSettings


class BidSettings(ForgettingSettings):
    daily_budget: float | None = Field(
        None, gt=0, description="The most that tomorrow's bids may be expected to spend."
    )
    target_roas: float | None = Field(
        None, gt=0, description="The least expected revenue per unit of spend, such as 3."
    )
    bid_elasticity: float = Field(
        1.0,
        ge=0.05,
        le=10,
        description="Clicks grow as the bid to this power. It is an assumption, not a finding.",
    )
    max_bid_change_pct: float = Field(
        50.0,
        ge=0,
        le=1000,
        description="How far a bid may move from the pair's recent cost per click.",
    )
