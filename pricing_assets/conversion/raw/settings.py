"""The settings for loading a market's files."""

from typing import Literal

from pydantic import Field

from pricing_assets.conversion.raw.layout import MarketReading
from pricing_assets.ledger.settings import TrustSettings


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
