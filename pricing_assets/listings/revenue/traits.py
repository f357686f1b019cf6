"""What is known of a place before it has had a guest, as numbers."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from pricing_assets.algorithms.arrays import Floats
from pricing_assets.listings.attributes import similar
from pricing_assets.listings.attributes.lets import shortest_stay
from pricing_assets.listings.revenue.occupancy import YEAR, days_since

_PRIVATE_ROOMS = "calculated_host_listings_count_private_rooms"
COLUMNS = (
    *similar.COLUMNS,
    *("beds", "amenities", "instant_bookable", "license", "cleaning_fee", "maximum_nights"),
    *("minimum_minimum_nights", "maximum_minimum_nights", "host_since", "host_is_superhost"),
    *("host_acceptance_rate", "host_response_rate", "host_response_time", "host_listings_count"),
    *("calculated_host_listings_count", "host_total_listings_count", _PRIVATE_ROOMS),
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


def place_traits(places: pd.DataFrame) -> dict[str, Floats]:
    """Kind, size and rules of stay, which summary files have too. NaN where unknown."""
    sizes, room_type = similar.sizes_of(places), places["room_type"].to_numpy(dtype=object)
    minimum = _numbers(places["minimum_nights"])
    n_listings = _numbers(places["calculated_host_listings_count"])
    return {
        "entire_home": 1.0 * (room_type == "Entire home/apt"),
        "shared_room": 1.0 * (room_type == "Shared room"),
        "hotel": np.fmax(room_type == "Hotel room", _mentions(places["property_type"], "hotel")),
        "bedrooms": _numbers(sizes["bedrooms"]).clip(0, 6),
        "bathrooms": _numbers(sizes["bathrooms"]).clip(0, 4),
        "guests": _log(sizes["accommodates"], 16),
        "beds": _log(places["beds"], 12),
        "minimum_stay": _log(places["minimum_nights"], 90),
        "usual_minimum_stay": _log(shortest_stay(places), 90),
        **{f"minimum_from_{n}": np.heaviside(minimum - n, 1) for n in (2, 3, 4, 7, 14)},
        "host_listings": np.log(n_listings.clip(1, 200)),
        **{f"host_from_{n}": np.heaviside(n_listings - n, 1) for n in (2, 5)},
    }


def host_traits(places: pd.DataFrame) -> dict[str, Floats]:
    """How a place is run, which only detailed files say."""
    acceptance = _numbers(places["host_acceptance_rate"]) / 100
    response = _numbers(places["host_response_rate"]) / 100
    lowest, highest = (_numbers(places[f"{end}_minimum_nights"]) for end in ("minimum", "maximum"))
    return {
        "superhost": _numbers(places["host_is_superhost"]),
        "instant_booking": _numbers(places["instant_bookable"]),
        "acceptance": acceptance,
        "accepts_all": acceptance**8,
        "no_acceptance_rate": 1.0 * np.isnan(acceptance),
        "response": response,
        "no_response_rate": 1.0 * np.isnan(response),
        "answers_at_once": _mentions(places["host_response_time"], "an hour"),
        "host_listings_anywhere": _log(places["host_listings_count"], 1000),
        "host_delisted": _log(places["host_total_listings_count"], 1000)
        - _log(places["host_listings_count"], 1000),
        "host_private_rooms": np.log1p(_numbers(places[_PRIVATE_ROOMS])),
        "years_hosting": np.log1p(_numbers(days_since(places, "host_since")) / YEAR),
        "licensed": _numbers(places["license"].notna()),
        "cleaning_fee": np.log1p(_numbers(places["cleaning_fee"])),
        "maximum_stay": _log(places["maximum_nights"], YEAR),
        "lowest_minimum_stay": np.log(lowest.clip(1, 30)),
        "minimum_stay_varies": 1.0 * (highest > lowest),
        "guest_suite": _mentions(places["property_type"], "guest"),
        "private_bathroom": 1 - _mentions(places["bathrooms_text"], "shared"),
    }


def amenity_sets(places: pd.DataFrame) -> list[set[str]]:
    return [set(_AMENITY.findall(text.lower())) for text in places["amenities"].fillna("")]


def common_amenities(sets: Sequence[set[str]]) -> list[str]:
    counts = Counter(name for names in sets for name in names)
    ranked = sorted(counts, key=lambda name: (-counts[name], name))[:_MOST_AMENITIES]
    return [name for name in ranked if counts[name] >= _LEAST_WITH_AMENITY]


def amenity_flags(sets: Sequence[set[str]], names: Sequence[str]) -> Floats:
    flags = [[name in own for name in names] for own in sets]
    return np.array(flags, dtype=float).reshape(len(sets), len(names))


def _numbers(values: pd.Series) -> Floats:
    return np.asarray(values.to_numpy(dtype=float, na_value=np.nan))


def _log(values: pd.Series, most: float) -> Floats:
    return np.asarray(np.log(_numbers(values).clip(1, most)))


def _mentions(texts: pd.Series, word: str) -> Floats:
    found = [word in text.lower() for text in texts.to_numpy(dtype=object, na_value="")]
    return np.array(found, dtype=float)
