"""What is known of a place before it has had a guest, as numbers."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from pricing_assets.algorithms.arrays import Floats
from pricing_assets.listings import similar
from pricing_assets.listings.revenue.occupancy import YEAR, days_since

COLUMNS = (
    *similar.COLUMNS,
    *("beds", "amenities", "instant_bookable", "license", "cleaning_fee", "maximum_nights"),
    *("minimum_minimum_nights", "maximum_minimum_nights", "host_since", "host_is_superhost"),
    *("host_acceptance_rate", "host_response_rate", "host_response_time", "host_listings_count"),
    "calculated_host_listings_count",
)
SIZE_TRAITS = ("entire_home", "bedrooms", "bathrooms", "guests", "beds")
RISING_TRAITS = (
    *SIZE_TRAITS,
    *("private_bathroom", "superhost", "acceptance", "accepts_all", "response", "answers_at_once"),
)
"""More of these is plainly better, as is any amenity, so it never lowers an estimate."""

_AMENITY = re.compile(r'[^,"{}\[\] ][^,"{}\[\]]+')  # in JSON, or in the older files' braces
_MOST_AMENITIES, _LEAST_WITH_AMENITY = 80, 15


def is_detailed(places: pd.DataFrame) -> pd.Series:
    """Whether a row is from a detailed file, where a gap says something about the host.

    In a place that someone describes by hand, a gap only means that they left it out.
    """
    return places["amenities"].notna() & places["calculated_host_listings_count"].notna()


def place_traits(places: pd.DataFrame) -> pd.DataFrame:
    """Kind, size and rules of stay, which summary files have too. Null where unknown."""
    like = similar.traits_of(places)
    minimum = places["minimum_nights"].astype(float)
    n_listings = places["calculated_host_listings_count"].astype(float)
    traits = {
        "entire_home": places["room_type"] == "Entire home/apt",
        "shared_room": places["room_type"] == "Shared room",
        "hotel": (like["property_kind"] == "hotel") | (places["room_type"] == "Hotel room"),
        "bedrooms": like["bedrooms"].clip(0, 6),
        "bathrooms": like["bathrooms"].clip(0, 4),
        "guests": _log(like["accommodates"], 16),
        "beds": _log(places["beds"] + 1, 12),
        "minimum_stay": _log(minimum, 90),
        "usual_minimum_stay": _log(like["minimum_nights"], 90),
        **{f"minimum_from_{n}": (minimum >= n).where(minimum.notna()) for n in (2, 3, 4, 7, 14)},
        "host_listings": _log(n_listings, 200),
        **{f"host_from_{n}": (n_listings >= n).where(n_listings.notna()) for n in (2, 5)},
    }
    return pd.DataFrame(traits).astype(float)


def host_traits(places: pd.DataFrame) -> pd.DataFrame:
    """How a place is run, which only detailed files say."""
    acceptance, response = places["host_acceptance_rate"], places["host_response_rate"]
    traits = {
        "superhost": places["host_is_superhost"].astype("boolean"),
        "instant_booking": places["instant_bookable"].astype("boolean"),
        "acceptance": acceptance / 100,
        "accepts_all": (acceptance / 100) ** 8,
        "no_acceptance_rate": acceptance.isna(),
        "response": response / 100,
        "no_response_rate": response.isna(),
        "answers_at_once": places["host_response_time"] == "within an hour",
        "host_listings_anywhere": _log(places["host_listings_count"], 1000),
        "years_hosting": _log(1 + days_since(places, "host_since") / YEAR, 20),
        "licensed": places["license"].notna(),
        "cleaning_fee": np.log1p(places["cleaning_fee"].astype(float)),
        "maximum_stay": _log(places["maximum_nights"], YEAR),
        "lowest_minimum_stay": _log(places["minimum_minimum_nights"], 30),
        "minimum_stay_varies": places["maximum_minimum_nights"] > places["minimum_minimum_nights"],
        "guest_suite": _mentions(places["property_type"], "guest"),
        "private_bathroom": ~_mentions(places["bathrooms_text"], "shared"),
    }
    return pd.DataFrame(traits).astype(float)


def amenity_sets(places: pd.DataFrame) -> list[set[str]]:
    return [set(_AMENITY.findall(text.lower())) for text in places["amenities"].fillna("")]


def common_amenities(sets: Sequence[set[str]]) -> list[str]:
    counts = Counter(name for names in sets for name in names)
    ranked = sorted(counts, key=lambda name: (-counts[name], name))[:_MOST_AMENITIES]
    return [name for name in ranked if counts[name] >= _LEAST_WITH_AMENITY]


def amenity_flags(sets: Sequence[set[str]], names: Sequence[str]) -> Floats:
    flags = [[name in own for name in names] for own in sets]
    return np.array(flags, dtype=float).reshape(len(sets), len(names))


def _log(values: pd.Series, most: float) -> pd.Series:
    return values.astype(float).clip(1, most).transform("log")


def _mentions(texts: pd.Series, word: str) -> pd.Series:
    return texts.astype("str").str.contains(word, case=False, na=False)
