"""The settings of the neighbourhood tables. The outlier settings say what a placeholder is."""

from pydantic import Field

from pricing_assets.listings.outliers.settings import OutlierSettings
from pricing_assets.listings.revenue.settings import OccupancySettings


class NeighbourhoodSettings(OutlierSettings, OccupancySettings):
    same_listing_distance_m: float = Field(
        default=500,
        gt=0,
        description="How far a listing may move between two snapshots and still be the same place.",
    )
