"""Amenities: the ones that guests filter by, and the many small ones."""

import re
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pricing_assets.listings.recommender.terms import Terms, split


class Amenity(NamedTuple):
    label: str
    pattern: str
    least_worth: float = 0.01
    """In log price. Asking prices alone understate some: hotel rooms are dear without a kitchen."""


# An item of a listing counts as the first of these that it matches.
MAIN_AMENITIES = (
    Amenity("Water view", r"(ocean|sea|bay|beach|harbor|lake|river|marina|canal) view$"),
    Amenity("Kitchen", r"^(full )?kitchen$", 0.03),
    Amenity("Hot tub", r"hot tub|jacuzzi", 0.03),
    Amenity("Pool", r"\bpool\b(?! (table|view|cover|hoist|with pool hoist))", 0.03),
    Amenity("Sauna", r"\bsauna"),
    Amenity("Wifi", r"^(?!pocket).*\bwi ?fi\b"),
    Amenity("Air conditioning", r"^(central )?air conditioning$|^ac\b"),
    Amenity("Dishwasher", r"dishwasher"),
    Amenity("Washer", r"^(free )?washer( in unit)?$"),
    Amenity("Dryer", r"^(free )?dryer( in unit)?$"),
    Amenity("Free parking", r"^free parking$|^free .*(parking|garage|carport).* on premises"),
    Amenity("Gym", r"\bgym\b"),
    Amenity("Elevator", r"^elevator"),
    Amenity("TV", r"^(\d+ (inch )?)?(hd)?tv\b"),
    Amenity("Patio or balcony", r"patio|balcony"),
    Amenity("Garden", r"backyard"),
    Amenity("Fireplace", r"indoor fireplace"),
    Amenity("Barbecue", r"\bbbq grill"),
    Amenity("Waterfront", r"^waterfront$"),
    Amenity("EV charger", r"^ev charger"),
    Amenity("Bathtub", r"^bathtub$"),
)

# These describe the place without making it better, so they alone may lower a price.
_NEUTRAL = re.compile(
    r"lock on bedroom|smoking allowed|security camera|noise decibel|live on this property"
    r"|^(dog|cat|other pet) s$|long term stays|host greets|laundromat|translation missing|^other$"
)
_LABELS = {amenity.label for amenity in MAIN_AMENITIES}


def amenities_of(texts: pd.Series) -> Terms:
    """From a JSON list or the older {a,"b"}. A main amenity becomes its label."""
    # Spaces are spelled out, as pandas leaves a pattern with \s to Python's slower engine.
    is_json = texts.str.contains(r'^[ \t\r\n]*\[[ \t\r\n]*"')
    # A JSON item may hold commas of its own.
    parted = texts.str.replace(r'"[ \t\r\n]*,[ \t\r\n]*"', "|", regex=True)
    rows, items = split(parted.where(is_json, parted.str.replace(",", "|")), r"\|")
    coded = items.dictionary_encode()
    names = pa.array(map(_name, coded.dictionary.to_pylist()), items.type).take(coded.indices)
    kept = np.flatnonzero(pc.binary_length(names).to_numpy())
    return Terms(rows[kept], names.take(kept))


def is_main(name: str) -> bool:
    return name in _LABELS


def is_wanted(name: str) -> bool:
    return not _NEUTRAL.search(name)


@lru_cache(maxsize=50_000)
def _name(item: str) -> str:
    unescaped = re.sub(r"\\u([0-9a-f]{4})", lambda found: chr(int(found[1], 16)), item.lower())
    words = " ".join(re.findall(r"[^\W_]+", unescaped))
    return next((a.label for a in MAIN_AMENITIES if re.search(a.pattern, words)), words)
