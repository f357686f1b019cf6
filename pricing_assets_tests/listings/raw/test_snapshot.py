from datetime import date
from math import log, log10

import pandas as pd
import pytest

from pricing_assets.errors import UserError
from pricing_assets.inputs.options import Options
from pricing_assets.listings.attributes.hosts import host_folds
from pricing_assets.listings.raw.places import place_from_text, read_places
from pricing_assets.listings.raw.tables import MODELLED_LISTINGS, RAW_LISTINGS
from pricing_assets.listings.raw.vetting import read_city_file
from pricing_assets_tests.inputs.samples import LISTINGS as SAMPLE
from pricing_assets_tests.inputs.samples import save, with_column, without_column
from pricing_assets_tests.support import shared_data

PLACE = {"latitude": "41.412", "longitude": "-2.1734", "room_type": "private ROOM"}


@pytest.fixture
def snapshot(tmp_path):
    def read(rows, name="listings.csv"):
        return read_city_file(save(tmp_path / name, rows), Options(), name)

    return read


def ids(snapshot):
    return snapshot.table["listing_id"].to_pylist()


def test_no_leak_and_no_host_profile_is_a_known_column():
    assert [name for name in RAW_LISTINGS.names if "price" in name or "revenue" in name] == [
        "price"
    ]
    assert not {"host_name", "host_about", "host_location"} & set(RAW_LISTINGS.names)


def test_where_the_date_comes_from(snapshot):
    scraped = with_column(SAMPLE, "last_scraped", ["2024-04-01", "2024-04-02", "", ""])
    assert snapshot(scraped, "x 2020-01-31.csv").snapshot_date == date(2020, 1, 31)
    assert snapshot(scraped).snapshot_date == date(2024, 4, 2)
    assert snapshot(SAMPLE).snapshot_date == date(2024, 3, 25)
    assert snapshot(without_column(SAMPLE, "last_review")).snapshot_date is None


def test_a_folder_dates_a_file_whose_name_does_not(snapshot):
    assert snapshot(SAMPLE, "2021-05-06/listings.csv").snapshot_date == date(2021, 5, 6)
    assert snapshot(SAMPLE, "2021-05-06/20200131.csv").snapshot_date == date(2020, 1, 31)


@pytest.mark.parametrize(("n_rows", "stray"), [(3, "2058-06-16"), (60, "2024-06-16")])
def test_a_stray_review_does_not_date_the_snapshot(snapshot, n_rows, stray):
    days = [f"2022-05-{day % 21 + 1:02}" for day in range(20, 20 + n_rows)] + [stray]
    found = snapshot([["lat", "lon", "price", "last_review"], *([1, 2, 3, day] for day in days)])
    assert found.snapshot_date == date(2022, 5, 21)
    assert found.table["last_review"].null_count == 1
    assert stray in found.warnings[0]


def test_quoted_prices_are_noticed(snapshot):
    assert snapshot(with_column(SAMPLE, "price_quote_total_price", "1234")).prices_are_quotes
    assert not snapshot(SAMPLE).prices_are_quotes


def test_logarithms_become_prices(snapshot):
    prices, unpriced = [150, 169, 85, 1250], without_column(SAMPLE, "price")
    for logarithm in (log, log10):
        found = snapshot(with_column(unpriced, "log_price", map(logarithm, prices)))
        assert found.table["price"].to_pylist() == prices
    with pytest.raises(UserError, match="holds logarithms"):
        snapshot(with_column(unpriced, "log_price", [4.1, 4.3, 4.7, 3.9]))


def test_a_missing_room_type_follows_from_the_property_type(snapshot):
    kinds = ["Entire villa", "Private room in condo", "Boat", ""]
    found = snapshot(with_column(without_column(SAMPLE, "room_type"), "property_type", kinds))
    expected = ["Entire home/apt", "Private room", "Unknown", "Unknown"]
    assert found.table["room_type"].to_pylist() == expected


def test_the_nights_of_one_place_share_a_fold():
    path = shared_data("awkward/row-per-night.csv")
    listings = read_city_file(path, Options()).table.to_pandas()
    folds = listings.assign(fold=host_folds(listings, 5)).groupby(["latitude", "longitude"])["fold"]
    assert (folds.ngroups, folds.nunique().max(), folds.first().nunique()) == (104, 1, 5)


def test_room_types_are_normalised(snapshot):
    spelled = ["entire home / apt", " PRIVATE_ROOM.", "TREE  house", ""]
    found = snapshot(with_column(SAMPLE, "room_type", spelled)).table["room_type"].to_pylist()
    assert found == ["Entire home/apt", "Private room", "Tree house", "Unknown"]


def test_made_ids_survive_shuffling_and_new_prices(snapshot):
    header, *rows = without_column(SAMPLE, "id")
    rows.append([*rows[0][:-1], "2020-01-01"])  # a twin of the first listing
    made = ids(snapshot([header, *rows]))
    assert len(set(made)) == 5
    assert ids(snapshot(with_column([header, *rows[::-1]], "price", "12345"))) == made[::-1]


def test_rounded_ids_are_made_unique_and_rounded_hosts_stay_together(snapshot):
    rows = with_column(SAMPLE, "id", ["1.18E+18", "1.18E+18", "1.18E+18", "44"])
    found = snapshot(with_column(rows, "host_id", ["5.1E+17", "5.1E+17", "1", "2"]))
    assert len(set(ids(found))) == 4
    assert ids(found)[3] == "44"
    assert found.rejected.select(["listing_id", "reason"]).to_pylist() == [
        {"listing_id": ids(found)[2], "reason": "no price"}
    ]
    assert found.table["host_id"].to_pylist()[:2] == ["5.1E+17"] * 2
    assert "3 listing ids" in found.warnings[0]
    assert "2 host ids" in found.warnings[1]


def test_of_one_id_the_priced_row_is_kept_in_any_order(snapshot):
    header, *rows = with_column(SAMPLE, "id", "1233")
    for order in (rows, rows[::-1]):
        found = snapshot([header, *order])
        assert found.rejected["price"].to_pylist() == [None]
        assert found.rejected["reason"].to_pylist() == ["conflicting duplicate"]


def test_an_unreadable_optional_cell_costs_only_itself(snapshot):
    found = snapshot(with_column(SAMPLE, "beds", ["2", "many", "", "-1"]))
    assert found.table["beds"].to_pylist() == [2, None, None, None]
    assert found.warnings == ["Unreadable beds cells were left empty: 2 (row 3: beds is 'many')."]


@pytest.mark.parametrize("name", ["price", "longitude"])
def test_mostly_unreadable_rows_refuse_the_file(snapshot, name):
    with pytest.raises(UserError, match=rf"3 of its 4 rows.*Row 3.*{name} is 'ask'"):
        snapshot(with_column(SAMPLE, name, ["9", "ask", "ask", "ask"]))


def test_places_keep_every_row_in_order_and_ignore_prices(tmp_path):
    rows = with_column(with_column(SAMPLE, "id", "9119"), "latitude", ["41", "x", "42", "43"])
    odd_prices = with_column(rows, "price", ["1.250", "ask", "5", ""])
    places = read_places(save(tmp_path / "a.csv", odd_prices), Options())
    assert list(places) == MODELLED_LISTINGS.names
    assert places["listing_id"].tolist() == list("9119")
    assert places["longitude"].isna().tolist() == [False, True, False, False]
    assert places["price"].isna().all()
    unpriced = read_places(save(tmp_path / "a.csv", without_column(rows, "price")), Options())
    pd.testing.assert_frame_equal(places, unpriced)


def test_a_place_from_text():
    given = PLACE | {"Bedrooms": "2", "host_is_superhost": "yes", "cleaning_fee": "$1,250"}
    place = place_from_text(given).iloc[0]
    assert (place.latitude, place.room_type, place.bedrooms) == (41.412, "Private room", 2)
    assert (place.host_is_superhost, place.cleaning_fee) == (True, 1250)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"bedroom": "2"}, "did you mean bedrooms"),
        ({"bedrooms": "two"}, "bedrooms cannot be 'two'. It takes a number from 0"),
        ({"latitude": "141"}, "latitude cannot be '141'. It takes a number from -90 to 90"),
        ({"beds": "1e300"}, "beds cannot be '1e300'"),
        ({"instant_bookable": "maybe"}, "It takes yes or no"),
        ({"latitude": "0", "longitude": "0"}, "0, 0"),
        ({"longitude": ""}, "longitude cannot be"),
        ({"Price": "90"}, "own price"),
        ({"last_review": "01/02/2024"}, "YYYY-MM-DD"),
    ],
)
def test_mistakes_in_a_place(given, message):
    with pytest.raises(UserError, match=message):
        place_from_text(PLACE | given)


@pytest.mark.parametrize("file", ["nyc/AB_NYC_2019.csv.gz", "boston/2025-06-19.csv.gz"])
def test_real_files_read_as_pandas_reads_them(file):
    path = shared_data(f"listings/{file}")
    ours = read_city_file(path, Options()).table.to_pandas()
    theirs = pd.read_csv(path, dtype={"id": str, "price": str})
    theirs["price"] = theirs["price"].str.replace(r"[$,]", "", regex=True).astype(float)
    assert ours["listing_id"].tolist() == theirs["id"].tolist()
    numeric = [name for name in ours.select_dtypes(float) if name in theirs.select_dtypes("number")]
    assert {"price", "latitude", "reviews_per_month"} < set(numeric)
    pd.testing.assert_frame_equal(ours[numeric], theirs[numeric].astype(float), check_exact=True)
