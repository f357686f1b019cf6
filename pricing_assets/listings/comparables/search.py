"""Finding each place's comparables."""

import numpy as np
import pandas as pd

from pricing_assets.algorithms.arrays import Integers
from pricing_assets.listings.attributes.similar import NONE, most_similar, traits_of
from pricing_assets.listings.comparables.settings import EVERY_LISTING, ComparableSettings
from pricing_assets.listings.comparables.tables import COMPARABLE_RULES
from pricing_assets.listings.geography.nearby import on_the_globe
from pricing_assets.warehouse.reader import Reader


def comparables_for(tables: Reader, places: pd.DataFrame) -> pd.DataFrame:
    """The columns of comparable_listings for located places, indexed by the place's index.

    `places` has the columns of modelled_listings.
    """
    (rules,) = tables.rows("FROM comparable_rules")
    settings = ComparableSettings.model_construct(
        **dict(zip(COMPARABLE_RULES.names, rules, strict=True))
    )
    pool = tables.large_frame("FROM comparable_pool ORDER BY listing_id")
    found = find_comparables(traits_of(places), pool, settings)
    return found.set_axis(places.index[found.index])


def find_comparables(
    places: pd.DataFrame, pool: pd.DataFrame, settings: ComparableSettings
) -> pd.DataFrame:
    """The columns of comparable_listings, best first, indexed by the position of the place.

    `places` comes from `traits_of`, and `pool` has the rows of comparable_pool.
    """
    pool = pool.rename(columns={"host": "host_key"})
    chosen = _search(places, pool, settings.comparables_count, settings)
    chosen, n_pinned = _with_users_choices(chosen, places, pool, settings)
    place, slot = np.nonzero(chosen != NONE)
    comparable = chosen[place, slot]
    gaps = on_the_globe(places)[place] - on_the_globe(pool)[comparable]
    return pd.DataFrame(
        {
            "listing_id": places["listing_id"].array.take(place),
            "rank": slot + 1,
            "comparable_id": pool["listing_id"].array.take(comparable),
            "distance_m": np.linalg.norm(gaps, axis=1),
            "price": pool["price"].to_numpy()[comparable],
            "is_pinned": slot < n_pinned[place],
        },
        index=place,
    )


def _search(
    places: pd.DataFrame, pool: pd.DataFrame, count: int, settings: ComparableSettings
) -> Integers:
    """Positions in the pool. Only a city with too few other hosts' listings uses a host's own."""
    excluded = settings.comparables_excluded.get(EVERY_LISTING, [])
    usable = np.flatnonzero(pool["is_cleaned"] & ~pool["listing_id"].isin(excluded))
    candidates = pool if len(usable) == len(pool) else pool.iloc[usable]

    def among(places: pd.DataFrame, candidates: pd.DataFrame, count: int) -> Integers:
        return most_similar(
            places,
            candidates,
            count,
            per_host=settings.comparables_per_host,
            weights=settings,
            last_resort=~(candidates["is_active"] & candidates["is_bookable"]),
        )

    chosen = among(places, candidates, count)
    is_short = chosen[:, -1] == NONE
    for host in places["host_key"][is_short].unique():
        rows = np.flatnonzero(is_short & (places["host_key"] == host))
        own = np.flatnonzero(candidates["host_key"] == host)
        n_found = np.count_nonzero(chosen[rows[0]] != NONE)
        # With each listing standing as its own host, only the listing itself is passed over.
        found = among(_by_listing(places.iloc[rows]), _by_listing(candidates.iloc[own]), count)
        chosen[rows, n_found:] = np.append(own, NONE)[found[:, : count - n_found]]
    return np.append(usable, NONE)[chosen]


def _by_listing(traits: pd.DataFrame) -> pd.DataFrame:
    return traits.assign(host_key=traits["listing_id"])


def _with_users_choices(
    chosen: Integers, places: pd.DataFrame, pool: pd.DataFrame, settings: ComparableSettings
) -> tuple[Integers, Integers]:
    """Put pinned listings first and replace excluded ones. Also counts each place's pins."""
    pinned, excluded = settings.comparables_pinned, settings.comparables_excluded
    count, n_pinned = settings.comparables_count, np.zeros(len(places), dtype=np.int64)
    rows = np.flatnonzero(places["listing_id"].isin([*pinned, *excluded]))
    if not len(rows):
        return chosen, n_pinned
    position = {id_: row for row, id_ in enumerate(pool["listing_id"])}
    ids = places["listing_id"].iloc[rows]
    spare = max(len(pinned.get(id_, [])) + len(excluded.get(id_, [])) for id_ in ids)
    chosen = np.pad(chosen, ((0, 0), (0, spare)), constant_values=NONE)
    searched = _search(places.iloc[rows], pool, count + spare, settings)
    for row, id_, found in zip(rows, ids, searched, strict=True):
        pins = [
            position[p] for p in dict.fromkeys(pinned.get(id_, [])) if p in position and p != id_
        ]
        unwanted = {NONE, *pins, *map(position.get, excluded.get(id_, []))}
        best = [*pins, *(other for other in found if other not in unwanted)][
            : max(count, len(pins))
        ]
        chosen[row] = best + [NONE] * (chosen.shape[1] - len(best))
        n_pinned[row] = len(pins)
    return chosen, n_pinned
