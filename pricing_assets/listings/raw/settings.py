"""The settings for loading a city's files."""

from pricing_assets.ledger.settings import TrustSettings
from pricing_assets.listings.raw.layout import ListingsReading


class CityLoading(ListingsReading, TrustSettings):
    """How files are read, and which of them to use whatever they look like."""
