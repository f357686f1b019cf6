import json

import pandas as pd
import pytest

from pricing_assets.errors import UserError
from pricing_assets.listings.comparables.steps import STEPS
from pricing_assets.listings.outliers.tables import CLEANED_LISTINGS
from pricing_assets.listings.quoting.what_if import (
    Changes,
    amenities_in,
    of_listing,
    of_new_place,
    unknown_names,
)
from pricing_assets.listings.raw.tables import MODELLED_LISTINGS
from pricing_assets_tests.support import build

LISTINGS = pd.DataFrame(
    {
        "listing_id": list("abc"),
        "snapshot_date": pd.Timestamp("2025-06-19"),
        "latitude": [1.123456789, 1.124, 1.125],
        "longitude": 2.0,
        "neighbourhood": "Hill",
        "room_type": "Entire home/apt",
        "bedrooms": 1.0,
        "minimum_nights": 30.0,
        "minimum_nights_avg_ntm": 31.5,
        "price": 100.0,
        "amenities": ['{Dryer,"Hair dryer","Fast wifi",TV}', '["TV", "Sauna"]', '["TV"]'],
    }
)


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    given = {MODELLED_LISTINGS: LISTINGS, CLEANED_LISTINGS: LISTINGS}
    with build(STEPS, tmp_path_factory.mktemp("city"), given=given).reader() as reader:
        yield reader


def changed(tables, *assignments):
    """The columns of listing a that differ afterwards."""
    places = of_listing(tables, "a", Changes.parse(assignments)).places
    differs = places.nunique(dropna=False) > 1
    return {
        name: None if pd.isna(value) else value for name, value in places.iloc[1][differs].items()
    }


def test_only_what_is_set_changes(tables):
    assert changed(tables, "Bedrooms=2", "price=$1,250") == {"bedrooms": 2}
    assert Changes.parse(["price=$1,250"]).price == 1250


def test_what_a_change_outdates_goes_with_it(tables):
    assert changed(tables, "minimum_nights=2") == {"minimum_nights": 2, "minimum_nights_avg_ntm": 2}
    assert changed(tables, "latitude=1.2") == {"latitude": 1.2, "neighbourhood": None}


@pytest.mark.parametrize(
    ("assignments", "expected"),
    [
        (["amenities=+Hot tub"], ["Dryer", "Hair dryer", "Fast wifi", "TV", "Hot tub"]),
        (["amenities=-dryer, WiFi,+Pool,tv"], ["Hair dryer", "TV", "Pool"]),
        (["amenities-=TV", "amenities+=Gym"], ["Dryer", "Hair dryer", "Fast wifi", "Gym"]),
        (["amenities=Kitchen, Wifi"], ["Kitchen", "Wifi"]),
    ],
)
def test_amenities_are_added_removed_or_replaced(tables, assignments, expected):
    assert json.loads(changed(tables, *assignments)["amenities"]) == expected


def test_an_edit_that_does_nothing_says_so(tables):
    cases = of_listing(tables, "a", Changes.parse(["amenities=+tv,-Pool"]))
    assert cases.notes == ["It has no 'Pool' to remove.", "It already has 'tv'."]
    assert cases.places["amenities"].nunique() == 1


def test_a_misspelt_amenity_or_neighbourhood_is_named(tables):
    assert unknown_names(tables, Changes.parse(["amenities=+sauna", "neighbourhood=hill"])) == []
    misspelt = Changes.parse(["amenities=+Suana", "neighbourhood=Hlil"])
    assert unknown_names(tables, misspelt) == ["Suana", "Hlil"]


def test_a_new_place_starts_from_the_usual_amenities(tables):
    place = ["latitude=1.12", "longitude=2", "room_type=Entire home/apt", "amenities=+Pool"]
    places = of_new_place(tables, Changes.parse(place)).places
    assert places["amenities"].map(amenities_in).tolist() == [["TV"], ["TV", "Pool"]]


@pytest.mark.parametrize(
    ("assignment", "message"),
    [
        ("bedrooms", "column=value"),
        ("bedrooms=many", "bedrooms cannot be 'many'"),
        ("bedrooms+=1", "Only amenities"),
        ("amenities=+", "Name the amenity"),
        ("price=0", "above 0"),
        ("price=cheap", "above 0"),
        ("bedroms=2", "bedrooms"),
        ("id=7", "id cannot be set"),
        ("host_id=7", "host cannot be set"),
    ],
)
def test_a_mistake_is_named(tables, assignment, message):
    with pytest.raises(UserError, match=message):
        changed(tables, assignment)


def test_a_value_that_cannot_move_the_price_says_so(tables):
    changes = Changes.parse(["cleaning_fee=50", "bedrooms=1", "availability_30=4", "beds=3"])
    assert of_listing(tables, "a", changes).notes == [
        "No listing here states cleaning_fee, so it does not change the market price.",
        "It has that bedrooms value already.",
        "availability_30 plays no part in the market price.",
    ]
