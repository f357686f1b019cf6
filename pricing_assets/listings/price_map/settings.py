"""The settings of the variogram, its fit and the map."""

from typing import Literal

from pydantic import Field

from pricing_assets.listings.settings import CurrencySettings
from pricing_assets.pipeline.settings import Settings


class SiteSettings(Settings):
    map_let_type: Literal["nightly", "monthly"] | None = Field(
        default=None,
        description="The lets that the map rests on. Default: nightly, unless there are very few.",
    )
    kriging_site_m: float = Field(
        default=200,
        ge=1,
        description="One host's listings in a square of this side weigh as much as one listing.",
    )


class VariogramSettings(SiteSettings):
    variogram_bins: int = Field(default=20, ge=3, le=200, description="Distance bins.")
    variogram_cutoff_m: float | None = Field(
        default=None,
        gt=0,
        description="The longest distance compared. Default: a third of the region's diagonal.",
    )
    variogram_max_listings: int = Field(
        default=50_000,
        ge=100,
        description="Up to this many listings all pairs are used. Above it, pairs are sampled.",
    )
    variogram_seed: int = Field(default=0, ge=0, description="The seed for sampling pairs.")


class KrigingSettings(SiteSettings, CurrencySettings):
    kriging_neighbours: int = Field(
        default=64, ge=1, le=256, description="The nearest sites that price each place."
    )


class FitSettings(VariogramSettings, KrigingSettings):
    variogram_models: list[Literal["exponential", "spherical", "matern"]] = Field(
        default=["exponential", "spherical", "matern"],
        min_length=1,
        description="The models to fit. The one with the least held-out error is selected.",
    )
    variogram_least_nugget_share: float = Field(
        default=0.01,
        gt=0,
        le=1,
        description="The least nugget, as a share of the mean semivariance.",
    )
    variogram_least_listings: int = Field(
        default=30,
        ge=2,
        description="With fewer listings no pattern is fitted, and the map shows their mean.",
    )


class MapSettings(KrigingSettings):
    map_room_type: str | None = Field(
        default=None, description="The room type that the map prices. Default: the commonest."
    )
    map_reach_m: float | None = Field(
        default=None,
        ge=10,
        le=1_000_000,
        description="How far the map extends from a listing. Default: from spacing and extent.",
    )
    map_max_cells: int = Field(
        default=50_000,
        ge=100,
        le=2_000_000,
        description="The most cells in the map. Cells are a third of the reach, or grow to fit.",
    )
