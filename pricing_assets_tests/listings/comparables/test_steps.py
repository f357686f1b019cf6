import numpy as np
import pandas as pd
import pytest
from pyproj import Geod

from pricing_assets.listings.attributes.lets import is_monthly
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
            "minimum_nights": 1.0,
            "minimum_nights_avg_ntm": np.where(
                number < 120, 1.0, random.choice([2, 30], n_listings)
            ),
            "number_of_reviews_ltm": np.where(number % 7 == 0, 0.0, 5.0),
            "availability_365": np.where(number % 11 == 0, 0.0, 200.0),
            "property_type": np.where(number % 13 == 5, "Houseboat", "Entire rental unit"),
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
    assert (is_monthly(own) == is_monthly(other)).all()
    is_flat = own["property_type"] != "Houseboat"
    assert (own["name"].str[0] == other["name"].str[0])[is_flat].all()
    assert (other["property_type"][is_flat] != "Houseboat").all()


def test_comparables_are_other_hosts_active_and_bookable_listings(pairs):
    _, own, other = pairs
    assert (own["host_id"] != other["host_id"]).all()
    assert (other[["number_of_reviews_ltm", "availability_365"]] > 0).all(axis=None)
    assert (other["host_id"].groupby(own["listing_id"]).nunique() == 10).all()


def test_distances_are_metres_on_the_ground(pairs):
    found, own, other = pairs
    ends = (rows[angle] for rows in (own, other) for angle in ("longitude", "latitude"))
    np.testing.assert_allclose(found["distance_m"], Geod(ellps="WGS84").inv(*ends)[2], atol=0.01)


def ids_for(result, listing_id):
    return (
        result["comparable_listings"].query("listing_id == @listing_id")["comparable_id"].tolist()
    )


def test_pinned_listings_come_first_and_excluded_ones_are_replaced(result, tmp_path):
    usual = ids_for(result, "00500")
    chosen = matched(
        city(),
        tmp_path,
        comparables_pinned={"00500": ["00007", "00500", "gone", usual[3]]},
        comparables_excluded={"00500": [usual[0]], "all": [usual[1]]},
    )
    found = chosen["comparable_listings"]
    assert ids_for(chosen, "00500")[:9] == ["00007", usual[3], usual[2], *usual[4:]]
    assert found.query("is_pinned")["comparable_id"].tolist() == ["00007", usual[3]]
    assert (found.groupby("listing_id").size() == 10).all()
    assert usual[0] in set(found["comparable_id"]) and usual[1] not in set(found["comparable_id"])
    assert chosen.checks["chosen_comparables_exist"].detail.endswith(": gone")
    assert result.checks["chosen_comparables_exist"].passed
    with chosen.reader() as tables:
        quoted = comparables_for(tables, chosen["modelled_listings"].iloc[[500]])
    assert quoted["comparable_id"].tolist() == ids_for(chosen, "00500")


def test_ids_may_be_numbers_and_exclusions_a_plain_list():
    text = '{"comparables_excluded": [1234567890123456789], "comparables_pinned": {"1": [2, "x"]}}'
    settings = ComparableSettings.model_validate_json(text, strict=True)
    assert settings.comparables_excluded == {"all": ["1234567890123456789"]}
    assert settings.comparables_pinned == {"1": ["2", "x"]}


def test_a_hosts_own_listings_serve_only_after_all_others(tmp_path):
    result = matched(city(124).assign(price=90.0), tmp_path)
    found = ids_for(result, "00001")
    assert set(found[:4]) == {"00120", "00121", "00122", "00123"}
    assert len(set(found) - {"00001"}) == 10


def test_prices_and_row_order_play_no_part(result, tmp_path):
    other = city().assign(price=lambda rows: 400 - rows["price"]).sample(frac=1, random_state=0)
    again = matched(other, tmp_path)["comparable_listings"].drop(columns="price")
    pd.testing.assert_frame_equal(again, result["comparable_listings"].drop(columns="price"))


def test_a_quote_finds_what_the_run_found_with_the_runs_settings(tmp_path):
    result = matched(city(), tmp_path, comparables_count=4, comparables_size_m=10)
    places = result["modelled_listings"].iloc[[700, 9]]
    with result.reader() as tables:
        found = comparables_for(tables, places)
    assert found.index.tolist() == [700] * 4 + [9] * 4
    stored = result["comparable_listings"].set_index("listing_id").loc[["00700", "00009"]]
    assert found["comparable_id"].tolist() == stored["comparable_id"].tolist()


@pytest.mark.parametrize(
    ("setting", "trait"),
    [
        ("comparables_size_m", "name"),
        ("comparables_room_type_m", "room_type"),
        ("comparables_let_length_m", "minimum_nights_avg_ntm"),
    ],
)
def test_a_difference_that_is_worth_no_metres_is_ignored(tmp_path, setting, trait):
    listings = city()[120:].set_index("listing_id", drop=False)
    found = matched(listings, tmp_path, **{setting: 0})["comparable_listings"]
    own, other = (listings[trait][found[name]].to_numpy() for name in found.filter(like="_id"))
    assert (own != other).mean() > 0.3


def test_one_host_may_be_allowed_several_comparables(tmp_path):
    listings = city()[120:]
    found = matched(listings, tmp_path, comparables_per_host=2)["comparable_listings"]
    hosts = found["comparable_id"].map(listings.set_index("listing_id")["host_id"])
    assert hosts.groupby(found["listing_id"]).value_counts().max() == 2


def test_an_unseen_room_type_and_traits_the_city_lacks_are_no_obstacle(result):
    place = result["modelled_listings"][:1].assign(
        listing_id="new", room_type="Yurt", name=None, accommodates=4.0, minimum_nights=np.nan
    )
    with result.reader() as tables:
        assert len(comparables_for(tables, place)) == 10


@pytest.mark.parametrize(("n_listings", "each"), [(1, 0), (2, 1), (7, 6), (60, 10)])
def test_a_tiny_city_of_one_host_on_one_spot_gets_what_there_is(tmp_path, n_listings, each):
    listings = city(n_listings).assign(latitude=1.0, longitude=1.0, price=90.0)
    found = matched(listings.drop(columns=["name", "minimum_nights_avg_ntm"]), tmp_path)
    found = found["comparable_listings"]
    assert found["rank"].tolist() == list(range(1, each + 1)) * n_listings
    assert (found["listing_id"] != found["comparable_id"]).all()
