"""The part of a city that the bins apply to."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pricing_assets.errors import UserError

LEVELS = ("neighbourhood_group", "neighbourhood")


@dataclass(frozen=True)
class Area:
    name: str
    level: str
    """The column that has the name: one of LEVELS."""

    def contains(self, places: pd.DataFrame) -> NDArray[np.bool_]:
        return (_plain(places[self.level]) == self.name.strip().casefold()).to_numpy(dtype=bool)


def find_area(name: str, listings: pd.DataFrame) -> Area:
    """The area of that name, in any letter case. A group wins over a neighbourhood."""
    for level in LEVELS:
        matches = listings[level][Area(name, level).contains(listings)]
        if len(matches):
            return Area(matches.iloc[0], level)
    known = [
        f"Its {level.replace('_', ' ')}s are: {', '.join(names)}."
        for level in LEVELS
        if (names := sorted(listings[level].dropna().unique()))
    ]
    advice = " ".join(known) or "Its listings name no areas, so remove the setting."
    raise UserError(f"bin_area = {name!r} matches no priced listing of this city. {advice}")


def _plain(names: pd.Series) -> pd.Series:
    return names.astype("str").str.strip().str.casefold()


def in_area(area: Area | None, places: pd.DataFrame) -> pd.DataFrame:
    """The places inside an area, or all if there is none."""
    return places[area.contains(places)] if area else places
