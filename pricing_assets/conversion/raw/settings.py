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
    overlapping_files: Literal["last"] | None = Field(
        default=None,
        description=(
            'Set it to "last" if files that cover the same days and mostly disagree are '
            "corrections. By default they are refused if they arrive together, as they may be "
            "parts that belong in `sources/`."
        ),
    )
    replace_days: bool = Field(
        default=False,
        description=(
            "Whether a file replaces the whole of each day that it has, so that pairs which it "
            "leaves out are removed. By default it replaces only the pairs that it names."
        ),
    )

    @field_validator("overlapping_files", mode="before")
    @classmethod
    def _sources_replace_sum(cls, value: object) -> object:
        if value == "sum":
            raise ValueError(
                "files that are added up now go in folders. Move each part's files to its own "
                "sources/<name>/ in the market's folder, and delete this setting"
            )
        return value
