"""Everything that a quote of revenue needs, and how it is stored."""

import json
from dataclasses import asdict, dataclass
from typing import Self

import numpy as np
import pandas as pd

from pricing_assets.algorithms.arrays import Floats
from pricing_assets.listings.attributes.lets import is_monthly
from pricing_assets.listings.revenue.forecast import Coefficients, ReviewPace
from pricing_assets.listings.revenue.settings import OccupancySettings
from pricing_assets.listings.revenue.unlisted import Encoding, Regressions, UnlistedModel
from pricing_assets.warehouse.reader import Reader


@dataclass(frozen=True)
class RevenueModel:
    settings: OccupancySettings
    pace: ReviewPace
    coefficients: Coefficients
    levels: dict[str, float]
    """By let type, the year's mean rate as a multiple of the priced snapshot's price."""
    unlisted: dict[str, UnlistedModel]

    def level_of(self, places: pd.DataFrame) -> Floats:
        return np.where(is_monthly(places), self.levels["monthly"], self.levels["nightly"])

    def over_the_year(self, places: pd.DataFrame, figures: pd.DataFrame) -> pd.DataFrame:
        """`figures` value all nights at the places' `nightly_rate`; these at their own month's."""
        money = figures.drop(columns="expected_nights").assign(nightly_rate=places["nightly_rate"])
        money = money.mul(self.level_of(places), axis="index")
        mean = figures["expected_nights"] * money["nightly_rate"]
        return figures.assign(**money, expected_revenue=mean)

    def rows(self) -> pd.DataFrame:
        """The rows of revenue_model."""
        parts = {
            "settings": self.settings.model_dump(),
            "pace": asdict(self.pace),
            "coefficients": self.coefficients,
            "levels": self.levels,
            **{name: asdict(model) for name, model in self.unlisted.items()},
        }
        return pd.DataFrame(
            {"component": list(parts), "content": [*map(json.dumps, parts.values())]}
        )

    @classmethod
    def stored(cls, tables: Reader) -> Self | None:
        rows = tables.rows("SELECT component, content FROM revenue_model")
        parts = {name: json.loads(content) for name, content in rows}
        if not parts:
            return None
        settings, pace = OccupancySettings(**parts.pop("settings")), ReviewPace(**parts.pop("pace"))
        coefficients, levels = parts.pop("coefficients"), parts.pop("levels")
        for part in parts.values():
            part["encoding"] = Encoding(**part["encoding"])
            part["regressions"] = Regressions(**part["regressions"])
        unlisted = {name: UnlistedModel(**part) for name, part in parts.items()}
        return cls(settings, pace, coefficients, levels, unlisted)
