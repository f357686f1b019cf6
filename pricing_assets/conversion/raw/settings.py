"""The settings for loading a market's files."""

from typing import Literal

from pydantic import Field, field_validator

from pricing_assets.conversion.raw.layout import MARKET_LAYOUTS
from pricing_assets.inputs.layout import check_mapping
from pricing_assets.inputs.options import Options
from pricing_assets.ledger.settings import TrustSettings
from pricing_assets.pipeline.settings import Settings


class MarketReading(Settings, Options):
    @field_validator("columns")
    @classmethod
    def _known_columns(cls, columns: dict[str, str]) -> dict[str, str]:
        return check_mapping(columns, MARKET_LAYOUTS)


class MetricsLoading(MarketReading, TrustSettings):
    overlapping_files: Literal["sum", "last"] | None = Field(
        default=None,
        description=(
            'What differently named files for the same days are: "sum" for parts to add up, such '
            'as desktop and mobile, or "last" for corrections. By default the last one wins, but '
            "files that arrive together and mostly disagree are refused."
        ),
    )
    replace_days: bool = Field(
        default=False,
        description=(
            "Whether a file replaces the whole of each day that it has, so that pairs which it "
            "leaves out are removed. By default it replaces only the pairs that it names."
        ),
    )
