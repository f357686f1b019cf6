"""Filling in what a place leaves unsaid from listings like it.

The models never met a listing without, say, a minimum stay, so their answer for one means nothing.
Such a place is priced many times, each with one similar listing's details in its gaps. The mean is
its price, and the scatter widens its range.

Neither the choice of stand-ins nor their number depends on a size, a rating or an amenity.
Otherwise one more bedroom could bring cheaper stand-ins, and a lower price.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from pricing_assets.algorithms.arrays import Integers
from pricing_assets.algorithms.folds import group_keys
from pricing_assets.listings.hosts import host_numbers
from pricing_assets.listings.recommender.encoder import STAND_IN, Encoder
from pricing_assets.listings.recommender.features import (
    LABELS,
    MONOTONE_TOPICS,
    NUMBERS,
    SIZES,
    TEXTS,
)
from pricing_assets.listings.settings import SimilaritySettings
from pricing_assets.listings.similar import NONE, most_similar, traits_of

_DETAILS = [
    name
    for name, topic in (NUMBERS | LABELS | TEXTS).items()
    if topic not in (*MONOTONE_TOPICS, "location")
]
_TRAIT = "trait_"
_ANY_SIZE = SimilaritySettings.model_construct(comparables_size_m=0)
_MOST_KEPT, _MOST_PER_HOST = 8_000, 5
_USUAL_SHARE = 0.95  # a detail that this many listings have is one that the models count on
_SKETCH_SHARE = 0.5  # a place that lacks this many of those is only a sketch
_FEW = 5  # the stand-ins of any other place with gaps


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
        table = table.join(features[[*_DETAILS, *SIZES]]).join(sizes.add_prefix(STAND_IN))
        return cls(table.reset_index(drop=True))

    def is_sketch(self, features: pd.DataFrame) -> np.ndarray:
        usual = [name for name in _DETAILS if self._stated[name] >= _USUAL_SHARE]
        return np.asarray(features[usual].isna().to_numpy().mean(axis=1) >= _SKETCH_SHARE)

    def counts(self, features: pd.DataFrame, most: int) -> Integers:
        """How many stand-ins each place needs: none without gaps, and few for small ones."""
        gaps = features[self._stated.index[self._stated >= _USUAL_SHARE]].isna()
        lacks_size = gaps.filter(SIZES).sum(axis=1).to_numpy() > 1
        needs_most = self.is_sketch(features) | features["room_type"].isna().to_numpy() | lacks_size
        return np.select([needs_most, gaps.any(axis=1).to_numpy()], [most, _FEW], 0)

    def choose(self, places: pd.DataFrame, count: int) -> Integers:
        """The rows of each place's stand-ins. Where other hosts have too few, they repeat."""
        pool = self.listings.filter(like=_TRAIT).rename(columns=lambda n: n.removeprefix(_TRAIT))
        chosen = most_similar(traits_of(places), pool, count, weights=_ANY_SIZE)
        n_found = np.count_nonzero(chosen != NONE, axis=1)[:, None].clip(min=1)
        return np.take_along_axis(chosen, np.arange(count) % n_found, axis=1)

    def filled(self, features: pd.DataFrame, chosen: Integers) -> pd.DataFrame:
        """Each place once for each of its stand-ins, with that one's details in its gaps."""
        own = np.repeat(np.arange(len(features)), chosen.shape[1])
        copies = features.iloc[own].reset_index(drop=True)
        theirs = self.listings.iloc[chosen.ravel()].reset_index(drop=True)
        # Where many listings lack a detail, only a sketch lacks it for want of being asked.
        is_sketch = self.is_sketch(features)[own]
        is_gap = copies[_DETAILS].isna() & (self._stated[_DETAILS] > 0)
        is_gap &= is_sketch[:, None] | (self._stated[_DETAILS] >= _USUAL_SHARE).to_numpy()
        borrowed = {n: copies[n].mask(is_gap[n], theirs[n]) for n in _DETAILS if is_gap[n].any()}
        return copies.assign(**borrowed).join(theirs.filter(like=STAND_IN))

    @cached_property
    def _stated(self) -> pd.Series:
        """The share of listings that have each detail."""
        return self.listings[[*_DETAILS, *SIZES]].notna().mean()


def with_usual_amenities(
    features: pd.DataFrame, is_sketch: np.ndarray, encoder: Encoder
) -> pd.DataFrame:
    """A sketch names its highlights at most, so it also has what most of its room type have.

    So has any place that gives no list. Naming a hot tub then adds to the price, as it should.
    """
    is_assumed = is_sketch | features["amenities"].isna()
    if not encoder.main_amenities or not is_assumed.any():
        return features
    *by_type, of_city = ("|".join(names) for names in encoder.usual_amenities)
    usual = dict(zip(encoder.vocabulary["room_type"], by_type, strict=True))
    assumed = features["room_type"].map(usual).fillna(of_city).astype("str")
    joined = features["amenities"].fillna("") + "|" + assumed
    return features.assign(amenities=joined.where(is_assumed, features["amenities"]))
