"""Stating how late bookings arrive."""

from typing import Annotated

from pydantic import Field

from pricing_assets.pipeline.settings import Settings

LONGEST_LAG_DAYS = 30
LARGEST_SHARE = 10  # of the bookings that stay, where nine in ten are cancelled


class LagSettings(Settings):
    booking_lag_pct: list[Annotated[float, Field(ge=1, le=100 * LARGEST_SHARE)]] | None = Field(
        None,
        max_length=LONGEST_LAG_DAYS,
        description="The share of its bookings that an export has for its last day, the day "
        "before, and so on, such as [50, 75, 90]. Over 100 allows for cancellations. Default: "
        "learned from exports that overlap.",
    )
