"""Which days the models learn from."""

from datetime import date

from pydantic import Field

from pricing_assets.pipeline.settings import Settings


class HistorySettings(Settings):
    as_of: date | None = Field(
        None,
        description="The last day of metrics to use; the forecast is for the day after. "
        "Default: the last day there is.",
    )
    history_days: int = Field(
        120,
        ge=1,
        le=3660,
        description="The most calendar days, up to the last one, that features and models are "
        "built from.",
    )
