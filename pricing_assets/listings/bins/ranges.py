"""A city's stored bins."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pricing_assets.algorithms.arrays import Floats
from pricing_assets.listings.bins.area import Area
from pricing_assets.listings.bins.edges import OUTSIDE, bin_of
from pricing_assets.listings.bins.tables import BIN_RANGES
from pricing_assets.warehouse.reader import Reader


@dataclass(frozen=True)
class Bins:
    edges: Floats
    area: Area | None

    @classmethod
    def stored(cls, tables: Reader) -> Self:
        ranges = tables.read(BIN_RANGES)
        first = ranges.iloc[0]
        area = None if pd.isna(first["bin_area"]) else Area(first["bin_area"], first["area_level"])
        return cls(np.append(first["bin_low"], ranges["bin_high"]), area)

    def __len__(self) -> int:
        return len(self.edges) - 1

    def columns(self, bins: NDArray[np.integer]) -> dict[str, NDArray[np.number]]:
        """The three columns that state a bin in every table."""
        return {"price_bin": bins, "bin_low": self.edges[bins], "bin_high": self.edges[bins + 1]}

    def holding(self, prices: pd.Series) -> pd.Series:
        """The bin that each price falls in; null beyond the edges."""
        numbers = pd.Series(bin_of(prices, self.edges), prices.index, dtype="Int64")
        return numbers.mask(numbers == OUTSIDE)
