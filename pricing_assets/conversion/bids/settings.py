"""The limits that bids keep to."""

from math import ceil
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from pricing_assets.conversion.features.settings import ForgettingSettings

_Ids = Annotated[dict[Literal["hotel_id", "advertiser_id"], str | int], Field(min_length=1)]


class BidSettings(ForgettingSettings):
    margin_pct: float = Field(
        100.0, gt=0, le=100, description="The share of revenue that is gain, before advertising."
    )
    daily_budget: float | None = Field(
        None, gt=0, description="The most that tomorrow's bids may be expected to spend."
    )
    monthly_budget: float | None = Field(
        None,
        gt=0,
        description="The most to spend in a calendar month. What is left is divided among the "
        "days to come by their expected traffic.",
    )
    target_roas: float | None = Field(
        None, gt=0, description="The least expected revenue per unit of spend, such as 3."
    )
    bid_elasticity: float = Field(
        1.0,
        ge=0.05,
        le=10,
        description="Clicks are taken to grow as the bid to this power, until changed bids show "
        "otherwise.",
    )
    max_bid_change_pct: float = Field(
        50.0,
        ge=0,
        le=1000,
        description="How far a bid may move in a day from the current bid, or where that is "
        "unknown from the price paid.",
    )
    min_bid: float | None = Field(None, gt=0, description="The lowest bid. Default: one bid_step.")
    max_bid: float | None = Field(None, gt=0, description="The highest bid.")
    bid_step: float = Field(0.01, ge=1e-6, description="Bids are multiples of this.")
    fixed_bids: list[_Ids] = Field(
        [],
        description='Pairs whose bids are never changed, such as [{ hotel_id = "17" }]. Each entry '
        "has a hotel_id, an advertiser_id or both. Their spend counts towards the budget.",
    )

    @model_validator(mode="after")
    def _leaves_room(self) -> Self:
        steps = ceil(round((self.min_bid or self.bid_step) / self.bid_step, 6))
        if self.max_bid and steps > round(self.max_bid / self.bid_step, 6):
            raise ValueError("no multiple of bid_step lies between min_bid and max_bid")
        return self
