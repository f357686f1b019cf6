"""Filling in what a place leaves unsaid from listings like it.

The models never met a listing without, say, a minimum stay, so their answer for one means nothing.
Such a place is priced many times, each with one similar listing's details in its gaps. The mean is
its price, and the scatter widens its range.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from pricing_assets.algorithms.arrays import Integers, Singles
from pricing_assets.algorithms.folds import group_keys
from pricing_assets.listings.recommender.facts import COLUMNS
from pricing_assets.listings.recommender.market import AREAS

_DETAILS = [name for name in COLUMNS if name not in AREAS]
_REVIEWS = [name for name in _DETAILS if COLUMNS[name] == "reviews"]
_MOST_KEPT, _MOST_PER_HOST = 20_000, 5
_USUAL_SHARE = 0.95  # a column that this many listings have is one that the models count on
_SMALL_GAP_SHARE, _FEW = 0.1, 5  # a place that lacks so few of those needs only so many stand-ins
# How much a doubling of each fact counts against likeness, beside a doubling of the distance.
_LIKENESS = {
    "bedrooms": 12.0,
    "accommodates": 6.0,
    "bathrooms": 6.0,
    "beds": 3.0,
    "minimum_nights": 1.5,
    "number_of_reviews": 0.7,
    "calculated_host_listings_count": 0.5,
}
_NEARBY_M = 500
_OTHER_ROOM_TYPE, _UNSTATED = 100.0, 0.6
_PAIRS_AT_ONCE = 2_000_000


@dataclass(frozen=True)
class StandIns:
    listings: pd.DataFrame
    """A sample of priced listings: details, fold, east, north, and `fact_` + each of _LIKENESS."""

    @classmethod
    def of(
        cls, listings: pd.DataFrame, facts: pd.DataFrame, hosts: Integers, folds: Integers
    ) -> Self:
        table = listings[[*_DETAILS, "last_scraped"]].assign(
            **{f"fact_{name}": facts[name] for name in _LIKENESS},
            east=facts["east"],
            north=facts["north"],
            fold=folds,
        )
        order = np.argsort(group_keys(listings["listing_id"]), kind="stable")
        turn = pd.Series(order).groupby(hosts[order]).cumcount().to_numpy()
        # One big host must not speak for a district, unless there is hardly anyone else.
        allowed = max(_MOST_PER_HOST, 200 // len(np.unique(hosts)))
        return cls(table.iloc[order[turn < allowed][:_MOST_KEPT]].reset_index(drop=True))

    def gaps(self, places: pd.DataFrame, room_types: list[str]) -> pd.DataFrame:
        """Which details to fill in: none for a place that has all that listings usually have."""
        gaps = places[_DETAILS].isna() & (self._stated > 0)
        gaps["room_type"] = ~places["room_type"].isin(room_types)
        gaps.loc[(places["number_of_reviews"] == 0).fillna(False), _REVIEWS] = False
        gaps.loc[~gaps.loc[:, self._stated >= _USUAL_SHARE].any(axis=1), :] = False
        return gaps

    def counts(self, gaps: pd.DataFrame, most: int) -> Integers:
        """How many stand-ins each place needs: none without gaps, and few for small ones."""
        share = gaps.loc[:, self._stated >= _USUAL_SHARE].mean(axis=1).to_numpy()
        is_small = (share <= _SMALL_GAP_SHARE) & ~gaps["room_type"].to_numpy()
        return np.select([share == 0, is_small], [0, _FEW], most)

    def most_alike(self, facts: pd.DataFrame, count: int) -> Integers:
        """The rows of each place's stand-ins, judged on what the place does state."""
        count = min(count, len(self.listings))
        theirs = {name: _doublings(self.listings[f"fact_{name}"]) for name in _LIKENESS}
        codes, room_types = pd.factorize(self.listings["room_type"])
        east, north = (self.listings[axis].to_numpy(np.float32) for axis in ("east", "north"))
        chosen = []
        batch = max(1, _PAIRS_AT_ONCE // len(self.listings))
        for start in range(0, len(facts), batch):
            own = facts.iloc[start : start + batch]
            squares = (own[["east"]].to_numpy(np.float32) - east) ** 2
            squares += (own[["north"]].to_numpy(np.float32) - north) ** 2
            unlike = np.log2(1 + squares / _NEARBY_M**2) / 2
            other = room_types.get_indexer(pd.Index(own["room_type"]))[:, None] != codes
            unlike += np.float32(_OTHER_ROOM_TYPE) * other
            for name, weight in _LIKENESS.items():
                values = _doublings(own[name])
                stated = ~np.isnan(values)
                difference = np.abs(values[stated, None] - theirs[name])
                difference[:, np.isnan(theirs[name])] = _UNSTATED
                unlike[stated] += weight * difference
            chosen.append(np.sort(np.argpartition(unlike, count - 1)[:, :count]))
        return np.concatenate(chosen)

    def filled(self, places: pd.DataFrame, gaps: pd.DataFrame, chosen: Integers) -> pd.DataFrame:
        """Each place once for each of its stand-ins, with that one's details in its gaps."""
        own = np.repeat(np.arange(len(places)), chosen.shape[1])
        copies = places.iloc[own].reset_index(drop=True)
        theirs = self.listings.iloc[chosen.ravel()].reset_index(drop=True)
        # A yes-or-no column that every listing states has a type with no room for a gap.
        theirs = theirs.astype(dict.fromkeys(theirs.select_dtypes(bool), "boolean"))
        for name in gaps.columns[gaps.any()]:
            is_gap = gaps[name].to_numpy()[own]
            copies[name] = theirs[name].where(is_gap, copies[name].astype(theirs[name].dtype))
        # A borrowed date of review is as old as it was when it was collected.
        is_borrowed = gaps["last_review"].to_numpy()[own]
        copies["last_scraped"] = theirs["last_scraped"].where(is_borrowed, copies["last_scraped"])
        return copies

    @cached_property
    def _stated(self) -> pd.Series:
        """The share of listings that have each detail."""
        return self.listings[_DETAILS].notna().mean()


def _doublings(values: pd.Series) -> Singles:
    return np.asarray(np.log2(1 + values.to_numpy()), np.float32)
