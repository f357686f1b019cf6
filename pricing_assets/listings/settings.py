"""Settings that several listings steps share."""

from datetime import date
from typing import Self

from pydantic import Field, field_validator, model_validator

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


class Override(Settings):
    """A price, a minimum stay or both for some nights. It beats every factor and limit."""

    first_date: date = Field(alias="from")
    last_date: date = Field(alias="to")
    price: float | None = Field(default=None, gt=0)
    minimum_nights: int | None = Field(default=None, ge=1, le=1000)

    @model_validator(mode="after")
    def _makes_sense(self) -> Self:
        if self.last_date < self.first_date:
            raise ValueError("`to` lies before `from`")
        if self.price is None and self.minimum_nights is None:
            raise ValueError("an override needs a price or minimum_nights")
        return self


class ListingSettings(Settings):
    """What the host says of one listing."""

    unit: list[str] = Field(default_factory=list)
    """Its titles in the reservations."""
    owner: str | None = Field(default=None, min_length=1)
    base_price: float | None = Field(default=None, gt=0)
    min_price: float | None = Field(default=None, gt=0)
    max_price: float | None = Field(default=None, gt=0)
    minimum_nights: int | None = Field(default=None, ge=1, le=1000)
    overrides: list[Override] = Field(default_factory=list)
    """Where two cover a night, the later in the list wins."""

    @field_validator("unit", mode="before")
    @classmethod
    def _one_or_several(cls, value: object) -> object:
        return [value] if isinstance(value, str) else value

    @model_validator(mode="after")
    def _prices_in_order(self) -> Self:
        prices = [price for price in (self.min_price, self.base_price, self.max_price) if price]
        if prices != sorted(prices):
            raise ValueError("expected min_price ≤ base_price ≤ max_price")
        return self


class HostSettings(Settings):
    """Only steps that fit no model may take these, as a host changes them often."""

    listings: dict[str, ListingSettings] = Field(
        default_factory=dict,
        description=(
            'Your own rules for a listing, under [cities.NAME.listings."ID"]: base_price, '
            "min_price, max_price, minimum_nights, overrides, owner and unit."
        ),
    )
