"""From features to arrays of numbers. Nothing here sees a price."""

from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from pricing_assets.algorithms import cores
from pricing_assets.algorithms.arrays import Floats, Integers
from pricing_assets.listings.recommender import features as named
from pricing_assets.listings.recommender.amenities import MAIN_AMENITIES, amenities_of, is_main
from pricing_assets.listings.recommender.imputing import SizeImputer
from pricing_assets.listings.recommender.surroundings import CELLS, DISTANCES
from pricing_assets.listings.recommender.terms import Terms, wording_of

NUMBERS = named.NUMBERS | dict.fromkeys(DISTANCES, "location")
LABELS = named.LABELS | dict.fromkeys(CELLS, "location")
_SEGMENT_ROOM_TYPES = 3  # the commonest; the others count as one
N_SEGMENTS = 2 * (_SEGMENT_ROOM_TYPES + 1)
"""A segment is a room type's nightly lets, or its monthly ones."""
STAND_IN = "stand_in_"
"""Before the name of a size or of amenities: those of the listing that fills the place's gaps."""

_LEAST_HOSTS = {
    "room_type": 1,
    "word": 3,
    "stem": 3,
    "word_pair": 3,
    "description": 6,
    "amenity": 5,
}
_TOP_RATING = 5
_RECENT_DAYS, _LATEST_QUANTILE = 45, 0.98  # not the very latest review, which may be misdated
_MOST_TERMS = 20_000  # of each kind, the commonest
_KNOT_QUANTILES = (0.002, 0.2, 0.4, 0.6, 0.8, 0.95, 0.998)
_MONOTONE_QUANTILES = (0.001, 0.02, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 0.95, 0.98, 0.99, 0.998)

Values = dict[str, np.ndarray]
"""By name: a number, a label's place in its vocabulary (or -1), or whether an amenity is there."""


class Encoded(NamedTuple):
    stated: Values
    terms: dict[str, tuple[Integers, Integers]]
    """For each kind of term, the rows and the terms that they have, in order of row."""

    def take(self, rows: slice) -> Self:
        terms = {}
        for kind, (own, found) in self.terms.items():
            within = slice(*np.searchsorted(own, [rows.start, rows.stop]))
            terms[kind] = own[within] - rows.start, found[within]
        return type(self)({name: values[rows] for name, values in self.stated.items()}, terms)


@dataclass(frozen=True)
class Encoder:
    """Plain data, so that it can be stored as JSON."""

    vocabulary: dict[str, list[Any]]
    """Each label's values and each kind's terms, commonest first."""
    sizes: SizeImputer
    medians: dict[str, float]
    best_reviews: dict[str, float]
    """The top of each rating, and the day from which a last review counts as recent."""
    knots: dict[str, list[float]]
    """For each number that varies, where its curve may bend."""
    main_amenities: list[str]
    """Empty in a city whose file lists no amenities."""

    @classmethod
    def fit(cls, features: pd.DataFrame, hosts: Integers) -> tuple[Self, Encoded]:
        """With the encoded features, as splitting their text once more would take as long."""
        terms = _terms_of(features)
        by_kind = cores.in_parallel(lambda found: found.hosts_per_term(hosts), terms.values())
        counts = dict(zip(terms, by_kind, strict=True))
        for name in LABELS:
            users = pd.Series(hosts, features.index).groupby(features[name]).nunique()
            counts[name] = users.sort_values(ascending=False, kind="stable")
        vocabulary = {
            name: found.index[found >= _LEAST_HOSTS.get(name, 2)][:_MOST_TERMS].tolist()
            for name, found in counts.items()
        }
        has_amenities = bool(vocabulary["amenity"])
        vocabulary["amenity"] = [name for name in vocabulary["amenity"] if not is_main(name)]
        room_types = _codes(features["room_type"], vocabulary["room_type"])
        n_room_types = len(vocabulary["room_type"])
        encoder = cls(
            vocabulary=vocabulary,
            sizes=SizeImputer.fit(features[list(named.SIZES)], room_types, n_room_types),
            medians={name: features[name].median() for name in NUMBERS if features[name].count()},
            best_reviews=_best_reviews(features),
            knots={},
            main_amenities=[amenity.label for amenity in MAIN_AMENITIES] * has_amenities,
        )
        encoded = encoder._encode(features, terms)
        values = encoder.completed(encoded.stated)
        encoder.knots.update(
            (name, knots)
            for name in encoder.medians
            if len(knots := _knots(values[name], NUMBERS[name] in named.MONOTONE_TOPICS)) > 1
        )
        return encoder, encoded

    def encode(self, features: pd.DataFrame) -> Encoded:
        return self._encode(features, _terms_of(features))

    def completed(self, stated: Values) -> Values:
        """With a segment, and with no gap in a monotone number.

        A listing without reviews counts as faultless and in use, as such listings ask what the best
        rated do. Where its reviews are simply not stated, it has the median's.
        """
        room_types = stated["room_type"]
        is_common = (room_types >= 0) & (room_types < _SEGMENT_ROOM_TYPES)
        family = np.where(is_common, room_types, _SEGMENT_ROOM_TYPES)
        values = stated | {"segment": 2 * family + (stated["is_monthly"] == 1)}
        if names := self.sizes.names:
            sizes, anchors = (
                np.column_stack([stated[prefix + name] for name in names])
                for prefix in ("", STAND_IN)
            )
            if np.isnan(sizes).any():
                anchors = np.where(np.isnan(anchors), self.sizes.usual(room_types), anchors)
                values |= dict(zip(names, self.sizes.completed(sizes, anchors).T, strict=True))
        for name, best in self.best_reviews.items():
            assumed = np.where(stated["states_reviews"], best, self.medians[name])
            values[name] = np.where(np.isnan(stated[name]), assumed, stated[name]).clip(max=best)
        for name in self.main_amenities:
            if STAND_IN + name in stated:
                values[name] = stated[name] | stated[STAND_IN + name]
        return values

    def _encode(self, features: pd.DataFrame, terms: dict[str, Terms]) -> Encoded:
        names = [*NUMBERS, *(STAND_IN + name for name in self.sizes.names)]
        numbers = np.ascontiguousarray(features.reindex(columns=names).to_numpy(float).T)
        stated: Values = dict(zip(names, numbers, strict=True))
        stated |= {name: _codes(features[name], self.vocabulary[name]) for name in LABELS}
        stated["states_reviews"] = features["states_reviews"].to_numpy()
        stated |= self._main_amenities(terms["amenity"], len(features))
        found = {kind: own.among(self.vocabulary[kind]) for kind, own in terms.items()}
        if (texts := features.get(STAND_IN + "amenities")) is not None:
            borrowed, small = amenities_of(texts), self.vocabulary["amenity"]
            stated |= self._main_amenities(borrowed, len(features), STAND_IN)
            found[STAND_IN + "amenity"] = borrowed.among(small)
            found["amenity"] = terms["amenity"].joined(borrowed).among(small)
        return Encoded(stated, found)

    def _main_amenities(self, terms: Terms, count: int, prefix: str = "") -> Values:
        has = np.zeros((len(self.main_amenities), count), bool)
        rows, amenities = terms.among(self.main_amenities)
        has[amenities, rows] = True
        return {prefix + name: own for name, own in zip(self.main_amenities, has, strict=True)}


def _terms_of(features: pd.DataFrame) -> dict[str, Terms]:
    return wording_of(features) | {"amenity": amenities_of(features["amenities"])}


def _best_reviews(features: pd.DataFrame) -> dict[str, float]:
    recent = features["last_review"].quantile(_LATEST_QUANTILE) - _RECENT_DAYS
    best = {**dict.fromkeys(named.RATINGS, _TOP_RATING), "last_review": recent}
    return {name: float(value) for name, value in best.items() if features[name].notna().any()}


def _codes(labels: pd.Series, known: list[object]) -> Integers:
    codes, distinct = pd.factorize(labels)
    positions = {label: position for position, label in enumerate(known)}
    return np.array([*(positions.get(label, -1) for label in distinct.tolist()), -1])[codes]


def _knots(values: Floats, is_monotone: bool) -> list[float]:
    quantiles = _MONOTONE_QUANTILES if is_monotone else _KNOT_QUANTILES
    knots: list[float] = np.unique(np.nanquantile(values, quantiles, method="nearest")).tolist()
    return knots
