"""Filling in what a place leaves unsaid from listings like it (hot-deck imputation).

The models never met a listing without, say, a minimum stay, so their answer for one means nothing.
Such a place is priced many times, each with one similar listing's details in its gaps. The mean is
its price, and the scatter widens its range.

Neither the choice of stand-ins nor their number depends on a size, a rating or an amenity.
Otherwise one more bedroom could bring cheaper stand-ins, and a lower price.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pricing_assets.algorithms.arrays import Integers
from pricing_assets.algorithms.folds import group_keys
from pricing_assets.listings.attributes.hosts import host_numbers
from pricing_assets.listings.attributes.similar import NONE, most_similar, traits_of
from pricing_assets.listings.recommender.encoder import STAND_IN
from pricing_assets.listings.recommender.features import (
    LABELS,
    MONOTONE_TOPICS,
    NUMBERS,
    SIZES,
    TEXTS,
)
from pricing_assets.listings.settings import SimilaritySettings

_DETAILS = [
    name
    for name, topic in (NUMBERS | LABELS | TEXTS).items()
    if topic not in (*MONOTONE_TOPICS, "location")
]
BORROWED = [*_DETAILS, "amenities"]
_CHECKED = [*BORROWED, *SIZES]
_TRAIT = "trait_"
_ANY_SIZE = SimilaritySettings.model_construct(comparables_size_m=0)
_MOST_KEPT, _MOST_PER_HOST = 8_000, 5
_USUAL_SHARE = 0.95  # a detail that this many listings have is one that the models count on
_SKETCH_SHARE = 0.5  # a place that lacks this many of those is only a sketch
_FEW = 5  # the stand-ins of any other place with gaps


Flags = NDArray[np.bool_]


class Gaps(NamedTuple):
    n_stand_ins: Integers
    is_borrowed: Flags
    """Which of each place's details its stand-ins supply."""


@dataclass(frozen=True)
class StandIns:
    listings: pd.DataFrame
    """A sample of the training listings: details, sizes, traits and fold."""

    @classmethod
    def of(
        cls, listings: pd.DataFrame, features: pd.DataFrame, sizes: pd.DataFrame, folds: Integers
    ) -> Self:
        """`sizes` have no gaps. They and `features` are looked up by the index of `listings`."""
        hosts = host_numbers(listings)
        order = np.argsort(group_keys(listings["listing_id"]), kind="stable")
        turn = pd.Series(order).groupby(hosts[order]).cumcount().to_numpy()
        # One big host must not speak for a district, unless there is hardly anyone else.
        kept = order[turn < max(_MOST_PER_HOST, 200 // (hosts.max() + 1))][:_MOST_KEPT]
        table = traits_of(listings.iloc[kept]).add_prefix(_TRAIT).assign(fold=folds[kept])
        table = table.join(features[_CHECKED]).join(sizes.add_prefix(STAND_IN))
        return cls(table.reset_index(drop=True))

    def gaps(self, features: pd.DataFrame, most: int) -> Gaps:
        """A place needs no stand-ins without gaps, and few for small ones."""
        is_missing = features[_CHECKED].isna().to_numpy()
        stated = self.listings[_CHECKED].notna().to_numpy().mean(axis=0)
        is_usual, is_size = stated >= _USUAL_SHARE, np.isin(_CHECKED, SIZES)
        is_sketch = (
            is_missing[:, is_usual & np.isin(_CHECKED, _DETAILS)].mean(axis=1) >= _SKETCH_SHARE
        )
        needs_most = is_sketch | (is_missing[:, is_usual & is_size].sum(axis=1) > 1)
        needs_most |= is_missing[:, _CHECKED.index("room_type")]
        counts = np.select([needs_most, is_missing[:, is_usual].any(axis=1)], [most, _FEW], 0)
        # A sketch names its highlights at most, so it has its stand-ins' amenities as well.
        is_missing = is_missing | is_sketch[:, None] & np.isin(_CHECKED, "amenities")
        # Where many listings lack a detail, only a sketch lacks it for want of being asked.
        is_borrowed = is_missing & (is_usual | is_sketch[:, None] & (stated > 0))
        return Gaps(counts, is_borrowed[:, ~is_size])

    def choose(self, places: pd.DataFrame, count: int) -> Integers:
        """The rows of each place's stand-ins. Where other hosts have too few, they repeat."""
        pool = self.listings.filter(like=_TRAIT).rename(columns=lambda n: n.removeprefix(_TRAIT))
        chosen = most_similar(traits_of(places), pool, count, weights=_ANY_SIZE)
        n_found = np.count_nonzero(chosen != NONE, axis=1)[:, None].clip(min=1)
        return np.take_along_axis(chosen, np.arange(count) % n_found, axis=1)

    def filled(self, features: pd.DataFrame, is_borrowed: Flags, chosen: Integers) -> pd.DataFrame:
        """Each place once for each of its stand-ins, with that one's details in its gaps."""
        own = np.repeat(np.arange(len(features)), chosen.shape[1])
        theirs = self.listings.iloc[chosen.ravel()].reset_index(drop=True)
        columns = dict(features.iloc[own].reset_index(drop=True).items())
        for name, is_gap in zip(BORROWED, is_borrowed.T, strict=True):
            if name == "amenities":
                columns[STAND_IN + name] = theirs[name].where(is_gap[own])
            elif is_gap.all():
                columns[name] = theirs[name]
            elif is_gap.any():
                columns[name] = theirs[name].where(is_gap[own], columns[name])
        return pd.DataFrame(columns | dict(theirs.filter(like=STAND_IN).items()), copy=False)
