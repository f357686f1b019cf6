"""The settings of the forecast and of its later scoring."""

from pydantic import Field

from pricing_assets.conversion.hurdle.settings import ClassSettings
from pricing_assets.pipeline.settings import Settings


class ForecastSettings(ClassSettings):
    booking_value: float | None = Field(
        None,
        gt=0,
        description="What one booking earns. It fills max_cpc, and bids use it where "
        "there is neither revenue nor a hotel's own booking_value.",
    )


class OutcomeSettings(Settings):
    outcome_days: int = Field(
        28,
        ge=1,
        le=3660,
        description="Recent days whose stored forecasts are scored anew, as late bookings come "
        "in. Older scores stay as they are.",
    )
