"""The settings for loading a city's files."""

from pydantic import field_validator

from pricing_assets.inputs.layout import check_mapping
from pricing_assets.inputs.options import Options
from pricing_assets.ledger.settings import TrustSettings
from pricing_assets.listings.raw.layout import CITY_LAYOUTS
from pricing_assets.pipeline.settings import Settings


class ListingsReading(Settings, Options):
    @field_validator("columns")
    @classmethod
    def _known_columns(cls, columns: dict[str, str]) -> dict[str, str]:
        return check_mapping(columns, CITY_LAYOUTS)


class CityLoading(ListingsReading, TrustSettings):
    """How files are read, and which of them to use whatever they look like."""
