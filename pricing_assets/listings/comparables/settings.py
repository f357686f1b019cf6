"""How many comparables a listing gets, and those that users pin or exclude."""

from typing import Annotated

from pydantic import BeforeValidator, Field, field_validator

from pricing_assets.listings.settings import SimilaritySettings

EVERY_LISTING = "all"

# Ids are text, but they look like numbers and people leave the quotes out.
_Id = Annotated[str, BeforeValidator(lambda id_: str(id_) if type(id_) is int else id_)]


class ComparableSettings(SimilaritySettings):
    comparables_count: int = Field(
        default=10, ge=1, le=50, description="Comparables for each listing."
    )
    comparables_per_host: int = Field(
        default=1,
        ge=1,
        description="Most comparables from one host, unless too few other hosts are near.",
    )
    comparables_pinned: dict[str, list[_Id]] = Field(
        default_factory=dict,
        description='Listings that come first among a listing\'s comparables: { "12" = ["34"] }.',
    )
    comparables_excluded: dict[str, list[_Id]] = Field(
        default_factory=dict,
        description=(
            'Listings that are never comparables: ["56"] for the whole city, or '
            f'{{ "12" = ["78"], {EVERY_LISTING} = ["56"] }} by listing.'
        ),
    )

    @field_validator("comparables_excluded", mode="before")
    @classmethod
    def _by_listing(cls, value: object) -> object:
        return {EVERY_LISTING: value} if isinstance(value, list) else value
