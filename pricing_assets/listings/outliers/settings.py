"""The settings of the two outlier rules."""

from typing import Annotated

from pydantic import Field

from pricing_assets.listings.settings import CurrencySettings


class OutlierSettings(CurrencySettings):
    outlier_neighbours: int = Field(
        default=25,
        ge=1,
        le=500,
        description="The distance rule's neighbour count, unless another scores clearly better.",
    )
    outlier_neighbours_tried: list[Annotated[int, Field(ge=1, le=500)]] = Field(
        default=[5, 25, 100],
        max_length=10,
        description="The numbers of neighbours to score. An empty list turns tuning off.",
    )
    outlier_tuning_margin: float = Field(
        default=3,
        ge=0,
        description="Standard errors by which another number of neighbours must score better.",
    )
    outlier_distance_mads: float = Field(
        default=8, gt=0, description="MADs above the median at which a distance is flagged."
    )
    outlier_least_distance_m: float = Field(
        default=150,
        gt=0,
        description="The lowest that the distance limit can be. Airbnb moves locations this far.",
    )
    outlier_isolation_ratio: float = Field(
        default=2,
        ge=0,
        description="A flagged listing is removed at this multiple of its neighbours' distance.",
    )
    outlier_far_away_m: float = Field(
        default=100_000,
        gt=0,
        description="A removed listing this far from its neighbours is not in the region at all.",
    )
    outlier_price_mads: float = Field(
        default=8,
        ge=1,
        description="MADs from its room type's median at which a price is removed.",
    )
    outlier_least_listings: int = Field(
        default=30, ge=1, description="The fewest prices from which a room type's MADs are trusted."
    )
    outlier_assumed_mad_share: float = Field(
        default=0.4,
        gt=0,
        description="The MAD, as a share of the median, for a room type of few or tied prices.",
    )
    outlier_placeholder_ratio: float = Field(
        default=30,
        ge=2,
        description="A price this many times above or below the city's median is a placeholder.",
    )
