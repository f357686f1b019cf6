"""A market in its own words: a campaign is called a campaign, under the export's headers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

from pricing_assets.conversion.labels.joining import split
from pricing_assets.conversion.labels.tables import MARKET_LABELS
from pricing_assets.warehouse.reader import Reader

__all__ = ["ALL", "MARKET_LABELS", "Labels"]

ALL = "all"
"""The id of every hotel, or of every advertiser, in a file that lacks that id."""


@dataclass(frozen=True)
class Labels:
    """A row of market_labels, which describes the fields."""

    hotel: str = "hotel"
    advertiser: str = "advertiser"
    currency: str = ""
    hotel_headers: Sequence[str] = ("hotel_id",)
    advertiser_headers: Sequence[str] = ("advertiser_id",)
    bid_header: str = "bid"
    name_header: str | None = None
    hotel_names: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def read(cls, tables: Reader) -> Self:
        rows = tables.rows(f"FROM {MARKET_LABELS.name}")
        return cls(**dict(zip(MARKET_LABELS.names, rows[0], strict=True))) if rows else cls()

    def name(self, hotel_id: str | None = None, advertiser_id: str | None = None) -> str:
        """Such as `campaign Brand, keyword shoes | EXACT`. Plain text, and not escaped."""
        hotel = self.hotel_names.get(hotel_id or "", hotel_id)
        named = ((self.hotel, hotel), (self.advertiser, advertiser_id))
        parts = [
            text if text.lower().startswith(f"{noun} ") else f"{noun} {text}"
            for noun, text in named
            if text and text != ALL
        ]
        return ", ".join(parts) or "the market"

    @property
    def id_headers(self) -> list[str]:
        name = [self.name_header] if self.name_header else []
        return [*self.hotel_headers, *name, *self.advertiser_headers]

    def cells(self, hotel_id: str, advertiser_id: str) -> list[str]:
        """What the export has for this pair under `id_headers`."""
        name = [self.hotel_names.get(hotel_id, "")] if self.name_header else []
        # A campaign without ad groups or keywords has the advertiser `all`.
        is_blank = advertiser_id == ALL and self.advertiser != Labels.advertiser
        return [
            *split(hotel_id, len(self.hotel_headers)),
            *name,
            *split("" if is_blank else advertiser_id, len(self.advertiser_headers)),
        ]
