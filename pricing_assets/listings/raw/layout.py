"""What a listings file looks like, and the settings for reading one."""

from dataclasses import replace

from pydantic import field_validator

from pricing_assets.inputs.layout import Layout, check_mapping, fields_for
from pricing_assets.inputs.options import Options
from pricing_assets.listings.raw.columns import LISTING_COLUMNS
from pricing_assets.pipeline.settings import Settings

LISTINGS = Layout(
    kind="listings",
    section="cities",
    fields=fields_for(
        LISTING_COLUMNS,
        needed=("latitude", "longitude", "room_type", "price"),
        headers={
            "listing_id": ("listing_id", "id"),
            "latitude": ("latitude", "lat"),
            "longitude": ("longitude", "lon", "lng"),
            # In detailed files the plain `neighbourhood` is free text that hosts type.
            **{
                name: tuple(
                    spelling + ending
                    for ending in ("_cleansed", "")
                    for spelling in (name, name.replace("our", "or", 1))
                )
                for name in ("neighbourhood", "neighbourhood_group")
            },
        },
        kinds={
            "price": "amount",
            "host_response_rate": "percent",
            "host_acceptance_rate": "percent",
        },
    ),
    max_rows=2_000_000,
)

PLACES = replace(LISTINGS, fields={n: f for n, f in LISTINGS.fields.items() if n != "price"})
"""Listings to be quoted, whose prices are not even read."""


class ListingsReading(Settings, Options):
    @field_validator("columns")
    @classmethod
    def _known_columns(cls, columns: dict[str, str]) -> dict[str, str]:
        return check_mapping(columns, [LISTINGS])
