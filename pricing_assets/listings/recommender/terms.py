"""The things that a listing has or lacks: words, amenities, categories and map cells."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pricing_assets.algorithms.arrays import Floats, Integers
from pricing_assets.listings.recommender.facts import LABELS, TOPIC_OF

_CELL_SIZES_M = (250, 500, 1000, 2000, 4000, 16000)
_STEM_LETTERS = 4


class Kind(NamedTuple):
    topic: str
    prior: float
    """The ridge's prior for one term's effect on the log price, as a standard deviation."""
    network_scale: float = 0
    """What one term counts as in the network; 0 leaves the kind out."""
    least_hosts: int = 2


KINDS = {
    **{name: Kind(TOPIC_OF[name], 0.1, 0.5) for name in LABELS},
    "room_type": Kind("kind", 0.4, 1, least_hosts=1),
    "long_let": Kind("stay", 0.3, 1),
    "word": Kind("wording", 0.085, 0.8, least_hosts=3),
    "stem": Kind("wording", 0.06, least_hosts=3),
    "word_pair": Kind("wording", 0.065, 0.6, least_hosts=3),
    "description": Kind("wording", 0.055, least_hosts=6),
    "amenity": Kind("amenities", 0.12, 0.6, least_hosts=5),
    **{
        f"cell_{size}": Kind("location", 0.04, 0.3 * (size in (500, 2000)))
        for size in _CELL_SIZES_M
    },
    # A segment is a room type's short lets, or its long ones.
    "segment_by_neighbourhood": Kind("location", 0.05),
    "segment_by_bedrooms": Kind("size", 0.05),
    "segment_by_bathrooms": Kind("size", 0.07),
    "segment_by_nights": Kind("stay", 0.07),
    "segment_by_portfolio": Kind("host", 0.05),
    "segment_by_reviews": Kind("reviews", 0.05),
    "segment_by_availability": Kind("availability", 0.05),
}


class Terms(NamedTuple):
    """Row `rows[i]` has the term `texts[i]`."""

    rows: Integers
    texts: pa.Array


def terms_of(facts: pd.DataFrame) -> Iterator[tuple[str, Terms]]:
    """Each of KINDS. `facts` must include the surroundings."""
    for name in LABELS:
        yield name, _one_each(facts[name])
    rows, texts = words = _split(facts["name"], r"[^\pL\pN]+")
    yield "word", words
    yield "stem", Terms(rows, pc.utf8_slice_codeunits(texts, 0, _STEM_LETTERS))
    follows = np.flatnonzero(rows[1:] == rows[:-1])
    space = pa.scalar(" ", texts.type)
    pairs = pc.binary_join_element_wise(texts.take(follows), texts.take(follows + 1), space)
    yield "word_pair", Terms(rows[follows], pairs)
    # Letters only: a number in a description is often the rent.
    yield "description", _split(facts["description"], r"\PL+")
    # Serves both JSON lists and the older {a,"b"}.
    yield "amenity", _split(facts["amenities"].str.replace(r'["{}\[\]]', "", regex=True), ", ?")
    for turn, size in enumerate(_CELL_SIZES_M):
        # Each grid is shifted, so that no street lies on an edge of them all.
        east, north = (np.floor(facts[axis] / size + 0.37 * turn) for axis in ("east", "north"))
        yield f"cell_{size}", _one_each(_text(east) + " " + _text(north))
    crossed = {
        "neighbourhood": facts["neighbourhood"],
        "bedrooms": _text(facts["bedrooms"]),
        "bathrooms": _text(2 * facts["bathrooms"]),
        "nights": _text(facts["minimum_nights"]),
        "portfolio": _text(np.log2(facts["calculated_host_listings_count"] + 1)),
        "reviews": _text(np.log2(facts["number_of_reviews"] + 1) / 2),
        "availability": _text((facts["availability_365"] + 89) / 90),
    }
    segment = (facts["long_let"] + ", long let").fillna(facts["room_type"])
    for name, levels in crossed.items():
        yield f"segment_by_{name}", _one_each(segment + " " + levels)


def _one_each(labels: pd.Series) -> Terms:
    rows = np.flatnonzero(labels.notna())
    return Terms(rows, _array(labels).take(rows))


def _split(texts: pd.Series, separator: str) -> Terms:
    lists = pc.split_pattern_regex(_array(texts), separator)
    parts = pc.list_flatten(lists)
    kept = np.flatnonzero(pc.binary_length(parts).to_numpy())
    return Terms(pc.list_parent_indices(lists).to_numpy()[kept], parts.take(kept))


def _array(texts: pd.Series) -> pa.Array:
    return pa.chunked_array(pa.array(texts, pa.large_string())).combine_chunks()


def _text(numbers: pd.Series | Floats) -> pd.Series:
    """Rounded down."""
    given = pd.Series(numbers)
    return pd.Series(pc.floor(pa.array(given)).cast(pa.large_string()), given.index, dtype="str")
