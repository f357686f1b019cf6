"""What makes a listing comparable. Each difference is priced in metres of distance."""

from pydantic import Field

from pricing_assets.pipeline.settings import Settings


class ComparableSettings(Settings):
    comparables_count: int = Field(
        default=10, ge=1, le=50, description="Comparables for each listing."
    )
    comparables_per_host: int = Field(
        default=1,
        ge=1,
        description="Most comparables from one host, unless too few other hosts are near.",
    )
    comparables_size_m: float = Field(
        default=2_000,
        ge=0,
        description="Metres that count as much as one more bedroom, or twice the guests.",
    )
    comparables_let_length_m: float = Field(
        default=5_000,
        ge=0,
        description="Metres that count as much as a long let in place of a short one.",
    )
    comparables_room_type_m: float = Field(
        default=30_000, ge=0, description="Metres that count as much as another room type."
    )
