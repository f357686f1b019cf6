"""Settings that several listings steps share."""

from pydantic import Field

from pricing_assets.pipeline.settings import Settings


class CurrencySettings(Settings):
    currency: str = Field(
        default="local currency",
        min_length=1,
        max_length=20,
        description="The label for prices. In Inside Airbnb files `$` means the local currency.",
    )


class SimilaritySettings(Settings):
    """The metres that count as much as each difference between two listings."""

    comparables_size_m: float = Field(
        default=2_000,
        ge=0,
        description="Metres that count as much as one more bedroom, or twice the guests.",
    )
    comparables_let_length_m: float = Field(
        default=300_000,
        ge=0,
        description="Metres that count as much as a monthly let in place of a nightly one.",
    )
    comparables_room_type_m: float = Field(
        default=100_000, ge=0, description="Metres that count as much as another room type."
    )
