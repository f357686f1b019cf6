"""Settings that several listings steps share."""

from pydantic import Field

from pricing_assets.pipeline.settings import Settings


class Priced(Settings):
    currency: str = Field(
        default="local currency",
        min_length=1,
        max_length=20,
        description="The label for prices. In Inside Airbnb files `$` means the local currency.",
    )
