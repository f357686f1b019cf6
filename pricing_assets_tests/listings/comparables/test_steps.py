import numpy as np
import pandas as pd
import pytest
from pyproj import Geod

from pricing_assets.listings.comparables.likeness import points_in_likeness
from pricing_assets.listings.comparables.search import comparables_for
from pricing_assets.listings.comparables.settings import ComparableSettings
from pricing_assets.listings.comparables.steps import STEPS
from pricing_assets.listings.outliers.tables import CLEANED_LISTINGS
from pricing_assets.listings.raw.tables import MODELLED_LISTINGS
from pricing_assets_tests.support import build


def city(n_listings=900):
    """A square kilometre. One host has 120 flats in one building; every tenth has no price."""
    random = np.random.default_rng(0)
    number = np.arange(n_listings)
    north, east = random.random((2, n_listings)) * np.where(number < 120, 1e-4, 1e-2)
    return pd.DataFrame(
        {
            "snapshot_date": pd.Timestamp("2024-01-01"),
            "listing_id": [f"{n:05}" for n in number],
            "host_id": np.where(number < 120, "tower", (number // 2).astype(str)),
            "latitude": -42 + north,
            "longitude": 147 + east,
            "room_type": np.where((number < 120) | (number % 3 > 0), "Entire home/apt", "Room"),
            "name": np.where(number < 120, "1 bedroom", random.choice(["1BR", "3BR"], n_listings)),
            "minimum_nights": np.where(number < 120, 1.0, random.choice([2, 30], n_listings)),
            "price": np.where(number % 10 == 9, np.nan, random.integers(50, 300, n_listings)),
        }
    )


def matched(listings, root, **settings):
    given = {MODELLED_LISTINGS: listings, CLEANED_LISTINGS: listings.dropna(subset="price")}
    return build(STEPS, root, given=given, **settings)


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    return matched(city(), tmp_path_factory.mktemp("city"))


@pytest.fixture(scope="module")
def pairs(result):
    """Each row of comparable_listings, with the listing and the comparable it names."""
    found, listings = result["comparable_listings"], city().set_index("listing_id")
    own, other = (listings.loc[found[name]].reset_index() for name in found.filter(like="_id"))
    return found, own, other


def test_every_listing_has_ten_priced_comparables_other_than_itself(pairs):
    found, _, other = pairs
    assert found["rank"].tolist() == list(range(1, 11)) * 900
    assert (found["listing_id"] != found["comparable_id"]).all()
    assert (found["price"] == other["price"]).all()


def test_comparables_are_alike_in_room_type_size_and_length_of_let(pairs):
    _, own, other = pairs
    assert (own["room_type"] == other["room_type"]).all()
    assert (own["name"].str[0] == other["name"].str[0]).all()
    assert ((own["minimum_nights"] >= 28) == (other["minimum_nights"] >= 28)).all()


def test_distances_are_metres_on_the_ground(pairs):
    found, own, other = pairs
    ends = (rows[angle] for rows in (own, other) for angle in ("longitude", "latitude"))
    np.testing.assert_allclose(found["distance_m"], Geod(ellps="WGS84").inv(*ends)[2], atol=0.01)


@pytest.mark.parametrize("per_host", [1, 3])
def test_the_choice_equals_a_full_sort_with_a_limit_per_host(tmp_path, per_host):
    result = matched(city(300).dropna(), tmp_path, comparables_per_host=per_host)
    pool = result["comparable_pool"]
    points = points_in_likeness(pool, pool, ComparableSettings())
    found = result["comparable_listings"].groupby("listing_id")["comparable_id"].agg(list)
    for row in range(0, len(pool), 7):
        order = np.argsort(np.linalg.norm(points - points[row], axis=1))[1:]
        expected = pool.iloc[order].groupby("host").head(per_host)["listing_id"][:10]
        assert found.iloc[row] == expected.tolist()


def test_prices_and_row_order_play_no_part(result, tmp_path):
    other = city().assign(price=lambda rows: 400 - rows["price"]).sample(frac=1, random_state=0)
    again = matched(other, tmp_path)["comparable_listings"].drop(columns="price")
    pd.testing.assert_frame_equal(again, result["comparable_listings"].drop(columns="price"))


def test_a_quote_finds_what_the_run_found_with_the_runs_settings(tmp_path):
    result = matched(city(), tmp_path, comparables_count=4, comparables_size_m=10)
    places = result["modelled_listings"].iloc[[700, 3, 9]]
    places = places.assign(latitude=places["latitude"].mask([False, True, False]))
    with result.reader() as tables:
        found = comparables_for(tables, places)
        assert comparables_for(tables, places[1:2]).empty
    assert found.index.tolist() == [0] * 4 + [2] * 4
    stored = result["comparable_listings"].set_index("listing_id").loc[["00700", "00009"]]
    assert found["comparable_id"].tolist() == stored["comparable_id"].tolist()


def test_an_unseen_room_type_and_traits_the_city_lacks_are_no_obstacle(result):
    place = result["modelled_listings"][:1].assign(
        listing_id="new", room_type="Yurt", name=None, accommodates=4.0, minimum_nights=np.nan
    )
    with result.reader() as tables:
        assert len(comparables_for(tables, place)) == 10


@pytest.mark.parametrize(("n_listings", "each"), [(1, 0), (2, 1), (7, 6), (60, 10)])
def test_a_tiny_city_of_one_host_on_one_spot_gets_what_there_is(tmp_path, n_listings, each):
    listings = city(n_listings).assign(latitude=1.0, longitude=1.0, price=90.0)
    found = matched(listings.drop(columns=["name", "minimum_nights"]), tmp_path)
    found = found["comparable_listings"]
    assert found["rank"].tolist() == list(range(1, each + 1)) * n_listings
    assert (found["listing_id"] != found["comparable_id"]).all()
