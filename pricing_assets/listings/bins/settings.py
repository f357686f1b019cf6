"""The settings of the price bins and of their forest."""

from itertools import pairwise
from typing import Annotated

from pydantic import Field, field_validator

from pricing_assets.listings.settings import CurrencySettings


class BinSettings(CurrencySettings):
    bin_edges: list[Annotated[float, Field(ge=0)]] | None = Field(
        default=None,
        min_length=3,
        max_length=41,
        description=(
            "Rising prices that bound the bins. A bin includes its upper edge, and the first its "
            "lower edge too. Default: eight round-numbered bins from the city's prices."
        ),
    )
    bin_area: str | None = Field(
        default=None,
        min_length=1,
        description="The neighbourhood group or neighbourhood to bin. Default: the whole city.",
    )

    @field_validator("bin_edges")
    @classmethod
    def _rising(cls, edges: list[float] | None) -> list[float] | None:
        if any(low >= high for low, high in pairwise(edges or [])):
            raise ValueError("each edge must be above the one before it")
        return edges


class ForestSettings(CurrencySettings):
    forest_trees: list[Annotated[int, Field(ge=2, le=2000)]] = Field(
        default=[10, 25, 50, 100],
        min_length=1,
        max_length=10,
        description="The numbers of trees to try.",
    )
    forest_depths: list[Annotated[int, Field(ge=1, le=30)]] = Field(
        default=[1, 3, 5, 7, 10],
        min_length=1,
        max_length=10,
        description="The depth limits to try, for one tree and for the forest.",
    )
    forest_folds: int = Field(
        default=5, ge=2, le=20, description="Folds, split by host, that the forest is scored on."
    )
    forest_min_leaf: int = Field(
        default=30,
        ge=1,
        description="Fewest listings in a forest's leaf; a tenth of all listings if that is less.",
    )
    forest_max_draws: int = Field(
        default=5_000, ge=100, description="Most listings in one tree's bootstrap sample."
    )
    forest_host_discount: float = Field(
        default=0.5,
        ge=0,
        le=1,
        description=(
            "A listing is drawn less often by its host's listing count to this power. At 0 all "
            "listings count the same, at 1 all hosts."
        ),
    )
    forest_adjacent_credit: float = Field(
        default=0.15,
        ge=0,
        le=1,
        description=(
            "What being one bin off is worth, if the right bin is worth 1. At 0 the forest names "
            "the likeliest bin; higher values trade exact hits for fewer wide misses."
        ),
    )
    forest_seed: int = Field(default=0, ge=0, description="Seeds the forest's random draws.")
