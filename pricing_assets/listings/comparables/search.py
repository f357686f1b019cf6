"""Finding each place's comparables."""

from functools import partial

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from pricing_assets.algorithms import cores
from pricing_assets.algorithms.arrays import Floats, Integers
from pricing_assets.listings.comparables.likeness import points_in_likeness
from pricing_assets.listings.comparables.settings import ComparableSettings
from pricing_assets.listings.comparables.tables import COMPARABLE_POOL, COMPARABLE_RULES
from pricing_assets.listings.sizes import with_sizes
from pricing_assets.warehouse.reader import Reader

_WIDENINGS = (2, 8, 48)  # candidates to look at, as multiples of the comparables wanted
_CANDIDATES_AT_ONCE = 500_000


def comparables_for(tables: Reader, places: pd.DataFrame) -> pd.DataFrame:
    """Comparables for new places, which have the columns of modelled_listings.

    The result is that of `find_comparables`. A place without a location has no rows in it.
    """
    (rules,) = tables.rows("FROM comparable_rules")
    settings = ComparableSettings(**dict(zip(COMPARABLE_RULES.names, rules, strict=True)))
    located = np.flatnonzero(places["latitude"].notna() & places["longitude"].notna())
    pool = tables.read(COMPARABLE_POOL)
    found = find_comparables(with_sizes(places.iloc[located]), pool, settings)
    return found.set_axis(located[found.index])


def find_comparables(
    places: pd.DataFrame, pool: pd.DataFrame, settings: ComparableSettings
) -> pd.DataFrame:
    """The columns of comparable_listings, best first, indexed by the position of the place.

    A place whose listing_id is in the pool is not its own comparable.
    """
    targets = points_in_likeness(places, pool, settings)
    points = points_in_likeness(pool, pool, settings)
    itself = pd.Index(pool["listing_id"]).get_indexer(pd.Index(places["listing_id"]))
    chosen = _nearest_of_many_hosts(points, pool["host"].to_numpy(), targets, itself, settings)
    place, slot = np.nonzero(chosen != itself[:, None])
    comparable = chosen[place, slot]
    return pd.DataFrame(
        {
            "listing_id": places["listing_id"].array.take(place),
            "rank": slot + 1,
            "comparable_id": pool["listing_id"].array.take(comparable),
            "distance_m": np.hypot(*(targets[place, :2] - points[comparable, :2]).T),
            "price": pool["price"].to_numpy()[comparable],
        },
        index=place,
    )


def _nearest_of_many_hosts(
    points: Floats,
    hosts: Integers,
    targets: Floats,
    itself: Integers,
    settings: ComparableSettings,
) -> Integers:
    """The pool's rows for each target. Only in a tiny pool is the last of them the target itself.

    Most targets are settled by a few candidates; the search widens for those beside a big host.
    """
    tree = KDTree(points, balanced_tree=False)
    count = min(settings.comparables_count, len(points))
    chosen = np.empty((len(targets), count), dtype=np.intp)

    def choose(rows: Integers, width: int) -> Integers:
        """Fill in `chosen` for some targets, and return those that a wider search may improve."""
        candidates = np.reshape(tree.query(targets[rows], width)[1], (len(rows), width))
        is_itself = candidates == itself[rows, None]
        earlier = _earlier_equals(np.where(is_itself, -1, hosts[candidates]))
        # Every host's first few, nearest first; then, if those are too few, every host's next few.
        turn = np.where(is_itself, width, earlier // settings.comparables_per_host)
        order = np.argsort(turn, axis=1, kind="stable")[:, :count]
        chosen[rows] = np.take_along_axis(candidates, order, axis=1)
        return np.extract(np.count_nonzero(turn == 0, axis=1) < count, rows)

    unsettled = np.arange(len(targets))
    for widening in _WIDENINGS:
        width = min(count * widening, len(points))
        batches = np.array_split(unsettled, len(unsettled) * width // _CANDIDATES_AT_ONCE + 1)
        unsettled = np.concatenate(cores.in_parallel(partial(choose, width=width), batches))
        if np.minimum(np.bincount(hosts), settings.comparables_per_host).sum() < count:
            break  # the city has too few hosts, however wide the search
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
