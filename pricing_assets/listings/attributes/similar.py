"""Which listings are similar: near, of one kind, size and length of let, and another host's.

Each difference is priced in metres, so listings become points and the most similar are the nearest.
"""

import re
from functools import cache, partial

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pricing_assets.algorithms import cores
from pricing_assets.algorithms.arrays import Floats, Integers
from pricing_assets.listings.attributes.hosts import host_keys
from pricing_assets.listings.attributes.lets import is_monthly, shortest_stay
from pricing_assets.listings.attributes.sizes import SIZES, with_sizes
from pricing_assets.listings.geography.nearby import neighbour_search, on_the_globe
from pricing_assets.listings.settings import SimilaritySettings

COLUMNS = (
    *("listing_id", "host_id", "latitude", "longitude", "room_type", "property_type", "name"),
    *(*SIZES, "bathrooms_text", "minimum_nights", "minimum_nights_avg_ntm"),
)
"""What `traits_of` needs of a listing."""
NONE = -1

# The first that matches property_type wins. Any other type lies between a flat and a house.
_PROPERTY_KINDS = {
    "boat": r"boat|yacht",
    "camping": r"camp|\brv\b|tent|yurt|tipi|treehouse|\bhut\b|\bbus\b|train|dome|container",
    "hotel": r"hotel|hostel|resort",
    "flat": r"rental unit|apartment|condo|loft",
    "house": r"house|home$|villa|cottage|cabin|bungalow|chalet",
}
# A title also names what is close by, so only words that are seldom landmarks count.
_KIND_IN_TITLE = (
    r"(?P<boat>house ?boat|sail ?boat|^(?:boat|yacht) in )|"
    r"(?P<camping>airstream|campervan|camper/rv|\byurt|glamping|^(?:tent|campsite|treehouse) in )"
)
_UNUSUAL_KIND_M, _HOTEL_M, _HOUSE_M = 50_000, 1_500, 600
_LAST_RESORT_M = 150_000
_BATHROOM_SHARE = 0.5  # of a bedroom
_MOST_ROOM_TYPES = 8  # each takes an axis; rarer ones share the origin
_LARGEST = 50  # more bedrooms or guests than this is a typing error
_WIDENINGS = (2, 8, 48)  # candidates to look at, as multiples of the listings wanted
_CANDIDATES_AT_ONCE = 500_000


def sizes_of(listings: pd.DataFrame) -> pd.DataFrame:
    """SIZES, with gaps filled from bathrooms_text and the title."""
    sizes = {name: listings[name].to_numpy(float) for name in SIZES}
    codes, texts = pd.factorize(listings["bathrooms_text"])
    numbers = (re.search(r"\d+(\.\d+)?", text) for text in texts)
    in_text = np.array([*(float(number[0]) if number else np.nan for number in numbers), np.nan])
    sizes["bathrooms"] = np.where(np.isnan(sizes["bathrooms"]), in_text[codes], sizes["bathrooms"])
    if listings["name"].isna().all():
        return pd.DataFrame(sizes, listings.index)
    return with_sizes(pd.DataFrame(sizes | {"name": listings["name"]}, listings.index))[list(SIZES)]


def traits_of(listings: pd.DataFrame) -> pd.DataFrame:
    """What listings are compared on. A price is not among it."""
    # Few titles name a kind, and Arrow finds those many times as fast as Python.
    titles = listings["name"].astype("str").str.lower()
    titles = titles.where(titles.str.count(_KIND_IN_TITLE) > 0)
    kinds = [
        _kind_of_type(stated) if isinstance(stated, str) else _kind_in_title(title)
        for stated, title in zip(listings["property_type"].tolist(), titles.tolist(), strict=True)
    ]
    return pd.DataFrame(
        {
            **{
                name: listings[name]
                for name in ("listing_id", "latitude", "longitude", "room_type")
            },
            **sizes_of(listings),
            "host_key": host_keys(listings),
            "property_kind": pd.array(kinds, dtype="str"),
            "minimum_nights": shortest_stay(listings),
            "is_monthly": is_monthly(listings),
        }
    )


def most_similar(
    places: pd.DataFrame,
    pool: pd.DataFrame,
    count: int,
    *,
    per_host: int = 1,
    weights: SimilaritySettings | None = None,
    last_resort: pd.Series | None = None,
) -> Integers:
    """For each place, the positions of `count` listings in the pool, most similar first.

    Both frames come from `traits_of`. None of the place's own host is chosen, so a small pool may
    leave NONE at the end. A host gives more than `per_host` only where other hosts run out. Rows
    of the pool marked as a `last_resort` count as very far away.
    """
    if places.empty or pool.empty:
        return np.full((len(places), count), NONE)
    weights = weights or SimilaritySettings.model_construct()
    targets, points = _points(places, pool, weights)
    if last_resort is not None:
        targets = np.column_stack([targets, np.zeros(len(targets))])
        points = np.column_stack([points, _LAST_RESORT_M * last_resort.to_numpy(dtype=float)])
    hosts, keys = pd.factorize(pool["host_key"])
    own_hosts = keys.get_indexer(pd.Index(places["host_key"]))
    chosen = _nearest_of_other_hosts(points, hosts, targets, own_hosts, count, per_host)
    # A host with hundreds of like units hides everyone else, so search again without them.
    for host in np.unique(own_hosts[(chosen[:, -1] == NONE) & (own_hosts != NONE)]):
        rows, others = own_hosts == host, np.flatnonzero(hosts != host)
        if len(others):
            found = _nearest_of_other_hosts(
                points[others], hosts[others], targets[rows], own_hosts[rows], count, per_host
            )
            chosen[rows] = np.append(others, NONE)[found]
    return chosen


@cache
def _kind_of_type(property_type: str) -> str | None:
    text = property_type.lower()
    return next((kind for kind, words in _PROPERTY_KINDS.items() if re.search(words, text)), None)


def _kind_in_title(title: object) -> str | None:
    found = re.search(_KIND_IN_TITLE, title) if isinstance(title, str) else None
    return found.lastgroup if found else None


def _points(
    places: pd.DataFrame, pool: pd.DataFrame, weights: SimilaritySettings
) -> tuple[Floats, Floats]:
    """Location in metres, then axes for size, length of let, kind of building and room type."""

    def has(name: str, value: str) -> NDArray[np.bool_]:
        return np.concatenate([rows[name].array == value for rows in (places, pool)])

    def numbers(name: str) -> Floats:
        return np.concatenate([rows[name].to_numpy(float) for rows in (places, pool)])

    in_pool = np.arange(len(places) + len(pool)) >= len(places)
    room_types = pool["room_type"].value_counts().index[:_MOST_ROOM_TYPES]
    is_of_type = [has("room_type", name) for name in room_types]
    size = {name: _filled(numbers(name), in_pool, is_of_type) for name in SIZES}
    kind = {name: has("property_kind", name).astype(float) for name in _PROPERTY_KINDS}
    points = np.column_stack(
        [
            np.concatenate([on_the_globe(places), on_the_globe(pool)]),
            weights.comparables_size_m * size["bedrooms"],
            weights.comparables_size_m * np.log2(size["accommodates"].clip(min=1)),
            weights.comparables_size_m * _BATHROOM_SHARE * size["bathrooms"],
            weights.comparables_let_length_m * numbers("is_monthly"),
            _UNUSUAL_KIND_M * (kind["boat"] - kind["camping"]),
            _HOUSE_M * (kind["house"] - kind["flat"]) / 2,
            _HOTEL_M * kind["hotel"],
            # Two room types differ on two axes.
            *(weights.comparables_room_type_m / np.sqrt(2) * rows for rows in is_of_type),
        ]
    )
    return points[~in_pool], points[in_pool]


def _filled(sizes: Floats, in_pool: NDArray[np.bool_], groups: list[NDArray[np.bool_]]) -> Floats:
    """A size that is not stated is the pool's median for the room type, or else for all."""
    is_known = in_pool & ~np.isnan(sizes)
    if not is_known.any():
        return np.zeros(len(sizes))
    usual = np.full(len(sizes), np.median(sizes[is_known]))
    for rows in groups:
        if (is_known & rows).any():
            usual[rows] = np.median(sizes[is_known & rows])
    return np.where(np.isnan(sizes), usual, sizes).clip(0, _LARGEST)


def _nearest_of_other_hosts(
    points: Floats, hosts: Integers, targets: Floats, own_hosts: Integers, count: int, per_host: int
) -> Integers:
    """Most targets are settled by a few candidates; the search widens for those by a big host."""
    search = neighbour_search(points, len(targets))
    chosen = np.full((len(targets), count), NONE)

    def choose(rows: Integers, width: int) -> Integers:
        """Fill in `chosen` for some targets, and return those that a wider search may improve."""
        candidates = search(targets[rows], width)
        is_own = hosts[candidates] == own_hosts[rows, None]
        # Every host's first few, nearest first; then, if those are too few, every host's next few.
        turn = np.where(is_own, width, _earlier_equals(hosts[candidates]) // per_host)
        order = np.argsort(turn, axis=1, kind="stable")[:, :count]
        chosen[rows, :width] = np.take_along_axis(np.where(is_own, NONE, candidates), order, axis=1)
        return np.extract(np.count_nonzero(turn == 0, axis=1) < count, rows)

    unsettled = np.arange(len(targets))
    for widening in _WIDENINGS:
        width = min(count * widening, len(points))
        batches = np.array_split(unsettled, len(unsettled) * width // _CANDIDATES_AT_ONCE + 1)
        unsettled = np.concatenate(cores.in_parallel(partial(choose, width=width), batches))
        if width == len(points) or not len(unsettled):
            break
    return chosen


def _earlier_equals(values: Integers) -> Integers:
    """For each entry, how many before it in its row have the same value."""
    order = np.argsort(values, axis=1, kind="stable")
    is_first = np.diff(np.take_along_axis(values, order, axis=1), axis=1, prepend=-2) != 0
    positions = np.arange(values.shape[1])
    earlier = np.empty_like(order)
    run_starts = np.maximum.accumulate(positions * is_first, axis=1)
    np.put_along_axis(earlier, order, positions - run_starts, axis=1)
    return earlier
