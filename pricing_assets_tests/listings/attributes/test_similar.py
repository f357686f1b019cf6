import numpy as np
import pandas as pd
import pytest
from pyproj import Geod

from pricing_assets.listings.attributes import similar
from pricing_assets.listings.geography.nearby import neighbour_search


def traits(n_listings, seed=0, **columns):
    random = np.random.default_rng(seed)
    north, east = random.random((2, n_listings)) / 50
    listings = pd.DataFrame(
        {
            "listing_id": np.arange(n_listings).astype(str),
            "host_id": random.integers(0, n_listings // 3 + 1, n_listings).astype(str),
            "latitude": 41 + north,
            "longitude": 2 + east,
            "room_type": "Entire home/apt",
            "bedrooms": random.integers(0, 4, n_listings).astype(float),
        }
    ).assign(**columns)
    return similar.traits_of(listings.reindex(columns=list(similar.COLUMNS)))


@pytest.mark.parametrize("per_host", [1, 3])
def test_the_choice_equals_a_full_sort_with_a_limit_per_host(per_host):
    pool = traits(300)
    chosen = similar.most_similar(pool, pool, 10, per_host=per_host)
    for row in range(0, 300, 7):
        own = pool.iloc[[row] * 300]
        ends = (rows[angle] for rows in (own, pool) for angle in ("longitude", "latitude"))
        metres = Geod(ellps="WGS84").inv(*ends)[2]
        unlikeness = np.hypot(metres, 2000 * (pool["bedrooms"] - pool["bedrooms"][row]))
        others = pool.iloc[np.argsort(unlikeness)].query(f"host_key != {pool['host_key'][row]}")
        assert list(chosen[row]) == list(others.groupby("host_key").head(per_host).index[:10])


def test_a_host_that_fills_a_whole_tower_still_gets_other_hosts():
    tower = traits(600, host_id="tower", latitude=41.5, bedrooms=1.0)
    pool = pd.concat([tower, traits(40)], ignore_index=True)
    assert (similar.most_similar(tower, pool, 10) >= 600).all()


@pytest.mark.parametrize(
    ("property_type", "name", "kind"),
    [
        ("Houseboat", "Downtown", "boat"),
        ("Private room in rental unit", "See the houseboats", "flat"),
        ("Entire townhouse", None, "house"),
        ("Room in boutique hotel", None, "hotel"),
        (None, "Camper/RV in Austin · 1 bed", "camping"),
        (None, "Near Boat Harbour", ""),
    ],
)
def test_the_kind_of_building_comes_from_its_type_or_else_its_title(property_type, name, kind):
    found = traits(1, property_type=property_type, name=name)["property_kind"]
    assert found.fillna("").tolist() == [kind]


def test_few_and_many_targets_get_the_same_neighbours_even_among_ties():
    points = np.random.default_rng(0).integers(0, 6, (500, 3)) * 100.0
    few, many = (neighbour_search(points, n)(points[:40], 12) for n in (1, 10**6))
    assert np.array_equal(few, many)
