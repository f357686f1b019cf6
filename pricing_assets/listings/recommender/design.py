"""The ridge's design matrix, as blocks of columns that each belong to one topic.

A monotone number's columns are ramps, which only rise with it, and a wanted amenity's column is 0
or 1. Their coefficients are held at or above zero, so the ridge's price rises with them too.

A column's scale is the prior for its effect on the log price, as a standard deviation.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from pricing_assets.algorithms.arrays import Floats, Integers
from pricing_assets.listings.recommender.amenities import MAIN_AMENITIES, is_wanted
from pricing_assets.listings.recommender.encoder import (
    LABELS,
    N_SEGMENTS,
    NUMBERS,
    Encoded,
    Encoder,
    Values,
)
from pricing_assets.listings.recommender.features import MONOTONE_TOPICS
from pricing_assets.listings.recommender.surroundings import CELLS, DISTANCES

_LABEL_PRIOR = 0.1
_LABEL_PRIORS = {"room_type": 0.4, "stay_level": 0, "portfolio_level": 0} | dict.fromkeys(
    CELLS, 0.04
)
_LABEL_PRIORS_BY_SEGMENT = {
    "neighbourhood": 0.05,
    "stay_level": 0.07,
    "portfolio_level": 0.05,
    "sizes_in_title": 0.1,
}
_TERM_PRIORS = {"word": 0.085, "stem": 0.06, "word_pair": 0.065, "description": 0.065}
_WORDS_BY_SEGMENT, _WORD_PRIOR_BY_SEGMENT = 1500, 0.05
_SEGMENT_PRIOR = 0.2
_KNOT_PRIOR, _KNOT_PRIORS = 0.05, {"minimum_nights": 0.15} | dict.fromkeys(DISTANCES, 0.1)
_CURVES_BY_SEGMENT, _KNOT_SHARE_BY_SEGMENT = ("location", "host", "fees"), 0.7
_RAMP_PRIOR, _RAMP_PRIOR_BY_SEGMENT = 0.03, 0.025
_MAIN_SIZES = ("accommodates", "bedrooms", "beds", "bathrooms", "has_own_bathroom")
_SIZE_RAMP_PRIOR, _SIZE_SLOPE_PRIOR, _SIZE_RAMP_PRIOR_BY_SEGMENT = 0.08, 0.05, 0.1
_MAIN_AMENITY_PRIOR, _MAIN_AMENITY_PRIOR_BY_SEGMENT, _AMENITY_PRIOR = 0.1, 0.05, 0.03

Entries = tuple[Integers, Integers, Floats]
"""Rows, columns within the block, and values."""


class Block(NamedTuple):
    topic: str
    inputs: set[str]
    """The values that it depends on."""
    width: int
    entries: Callable[[Values, Encoded], Entries]
    lower: float | Floats = -np.inf
    """The least coefficient of each column."""


def blocks_of(encoder: Encoder) -> list[Block]:
    return list(_blocks(encoder))


def _blocks(encoder: Encoder) -> Iterator[Block]:
    sizes = {name: len(known) for name, known in encoder.vocabulary.items()}
    yield _label("segment", "stay", N_SEGMENTS, _SEGMENT_PRIOR)
    for name, topic in LABELS.items():
        if prior := _LABEL_PRIORS.get(name, _LABEL_PRIOR):
            yield _label(name, topic, sizes[name], prior)
        if prior := _LABEL_PRIORS_BY_SEGMENT.get(name, 0):
            yield _by_segment(_label(name, topic, sizes[name], prior))
    for kind, prior in _TERM_PRIORS.items():
        yield _words(kind, sizes[kind], prior)
    yield _by_segment(_words("word", min(sizes["word"], _WORDS_BY_SEGMENT), _WORD_PRIOR_BY_SEGMENT))
    for name, knots in encoder.knots.items():
        median = encoder.medians[name]
        if NUMBERS[name] not in MONOTONE_TOPICS:
            prior = _KNOT_PRIORS.get(name, _KNOT_PRIOR)
            yield _curve(name, knots, prior)
            if NUMBERS[name] in _CURVES_BY_SEGMENT:
                yield _by_segment(_curve(name, knots, _KNOT_SHARE_BY_SEGMENT * prior))
        elif name in _MAIN_SIZES:
            yield _ramps(name, knots, median, _SIZE_RAMP_PRIOR)
            yield _by_segment(_ramps(name, knots, median, _SIZE_RAMP_PRIOR_BY_SEGMENT))
            yield _slope(name, knots)
        else:
            yield _ramps(name, knots, median, _RAMP_PRIOR)
            if NUMBERS[name] == "quality":
                yield _by_segment(_ramps(name, knots, median, _RAMP_PRIOR_BY_SEGMENT))
    for amenity in MAIN_AMENITIES:
        if amenity.label in encoder.main_amenities:
            yield _main_amenity(amenity.label, _MAIN_AMENITY_PRIOR, amenity.least_worth)
            yield _by_segment(_main_amenity(amenity.label, _MAIN_AMENITY_PRIOR_BY_SEGMENT))
    yield _small_amenities(encoder.vocabulary["amenity"])


def _label(name: str, topic: str, width: int, prior: float) -> Block:
    def entries(values: Values, _: Encoded) -> Entries:
        rows = np.flatnonzero(values[name] >= 0)
        return rows, values[name][rows], np.full(len(rows), prior)

    return Block(topic, {name}, width, entries)


def _by_segment(block: Block) -> Block:
    """A copy of the block's columns for each segment."""

    def entries(values: Values, encoded: Encoded) -> Entries:
        rows, columns, cells = block.entries(values, encoded)
        return rows, columns + block.width * values["segment"][rows], cells

    inputs = block.inputs | {"segment"}
    return block._replace(inputs=inputs, width=N_SEGMENTS * block.width, entries=entries)


def _words(kind: str, width: int, prior: float) -> Block:
    """The `width` commonest. A rarer one may count for more, and each for less in a long text."""
    scales = prior * np.sqrt(np.log(10 + np.arange(width)) / np.log(150))

    def entries(_: Values, encoded: Encoded) -> Entries:
        rows, terms = encoded.terms[kind]
        rows, terms = rows[terms < width], terms[terms < width]
        return rows, terms, scales[terms] * (np.bincount(rows).clip(min=1) ** -0.25)[rows]

    return Block("wording", set(), width, entries)


def _curve(name: str, knots: list[float], prior: float) -> Block:
    """Each value shared between its two knots. The last column stands for a missing value."""

    def entries(values: Values, _: Encoded) -> Entries:
        position = np.interp(values[name], knots, range(len(knots)))
        position[np.isnan(values[name])] = len(knots)
        left = position.astype(np.int64)
        shares = np.column_stack([1 + left - position, position - left])
        rows, sides = np.nonzero(shares)
        return rows, left[rows] + sides, prior * shares[rows, sides]

    return Block(NUMBERS[name], {name}, len(knots) + 1, entries)


def _ramps(name: str, knots: list[float], median: float, prior: float) -> Block:
    """Each rises by 1 from one knot to the next. They are 0 at the median, and so mostly 0."""
    starts, ends = np.array(knots[:-1]), np.array(knots[1:])

    def entries(values: Values, _: Encoded) -> Entries:
        ramps = ((values[name][:, None] - starts) / (ends - starts)).clip(0, 1) - (ends <= median)
        rows, columns = np.nonzero(ramps)
        return rows, columns, prior * ramps[rows, columns]

    return Block(NUMBERS[name], {name}, len(starts), entries, lower=0)


def _slope(name: str, knots: list[float]) -> Block:
    """What all of a size's ramps share."""

    def entries(values: Values, _: Encoded) -> Entries:
        position = np.interp(values[name], knots, range(len(knots)))
        rows = np.arange(len(position))
        return rows, np.zeros_like(rows), _SIZE_SLOPE_PRIOR * position

    return Block(NUMBERS[name], {name}, 1, entries, lower=0)


def _main_amenity(label: str, prior: float, least_worth: float = 0) -> Block:
    def entries(values: Values, _: Encoded) -> Entries:
        rows = np.flatnonzero(values[label])
        return rows, np.zeros_like(rows), np.full(len(rows), prior)

    return Block("amenities", {label}, 1, entries, lower=least_worth / prior)


def _small_amenities(names: list[str]) -> Block:
    def entries(_: Values, encoded: Encoded) -> Entries:
        rows, terms = encoded.terms["amenity"]
        return rows, terms, np.full(len(rows), _AMENITY_PRIOR)

    lower = np.array([0 if is_wanted(name) else -np.inf for name in names], float)
    return Block("amenities", set(), len(names), entries, lower)
