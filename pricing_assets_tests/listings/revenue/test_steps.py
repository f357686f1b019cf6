import json

import numpy as np
import pandas as pd
import pytest

from pricing_assets.listings.bookings.tables import BOOKING_OUTLOOK, UNITS
from pricing_assets.listings.neighbourhoods.steps import summarise_neighbourhoods
from pricing_assets.listings.nights.tables import MARKET_CALENDAR
from pricing_assets.listings.outliers.steps import find_outliers
from pricing_assets.listings.plotting.maps import Map
from pricing_assets.listings.raw.steps import STEPS as RAW_STEPS
from pricing_assets.listings.recommender.tables import PRICE_ESTIMATES
from pricing_assets.listings.revenue.months import quote_months
from pricing_assets.listings.revenue.quote import FIGURES, quote_revenue
from pricing_assets.listings.revenue.regulation import signs_of_regulation
from pricing_assets.listings.revenue.season import Season
from pricing_assets.listings.revenue.steps import STEPS
from pricing_assets.listings.simulation.city import write_download
from pricing_assets.pipeline.charts import png
from pricing_assets_tests.listings.spatial import town
from pricing_assets_tests.support import build

AMENITIES = ["Wifi", "Hot tub", "Kitchen", "Parking"]


def city(count=900, seed=0):
    """Superhosts and the east are booked more. Listings with a hot tub happen to be booked less."""
    random = np.random.default_rng(seed)
    rows = town(count, seed=seed)
    has, is_super = random.random((count, 4)) < 0.5, random.random(count) < 0.4
    bedrooms = random.integers(1, 4, count)
    demand = 2 + 0.7 * is_super + 25 * (rows["longitude"] - 9) - 0.4 * has[:, 1] - 0.1 * bedrooms
    reviews = np.exp(random.normal(demand, 0.4)).round()
    return rows.assign(
        price=(60 * bedrooms * np.exp(random.normal(0, 0.15, count))).round(),
        bedrooms=bedrooms,
        minimum_nights=2,
        amenities=[json.dumps(np.array(AMENITIES)[own].tolist()) for own in has],
        host_is_superhost=np.where(is_super, "t", "f"),
        calculated_host_listings_count=1,
        number_of_reviews=3 * reviews,
        number_of_reviews_ltm=reviews,
        first_review="2020-01-01",
        last_review="2023-12-01",
    )


def built(root, listings=None, given=(), **settings):
    """The revenue step, with 60 a bedroom standing in for the recommender."""
    folder = root / "input"
    folder.mkdir(exist_ok=True)
    if listings is not None:
        listings.to_csv(folder / "2024-01-01.csv", index=False)
    modelled = build(RAW_STEPS, root / "home", folder=folder)["modelled_listings"]
    price = 60 * modelled["bedrooms"].fillna(1).clip(lower=1)
    estimates = modelled[["listing_id"]].assign(
        recommended_price=price, price_low=0.8 * price, price_high=1.25 * price
    )
    given = {PRICE_ESTIMATES: estimates, **dict(given)}
    return build([find_outliers, *STEPS], root / "home", given=given, **settings)


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    rows = city()
    rows.loc[[0, 1, 2], "price"] = [40_000, np.nan, 2000]
    return built(tmp_path_factory.mktemp("revenue"), rows)


def quoted(result, places, factor=1):
    places = places.assign(recommended_price=factor * 60 * places["bedrooms"])
    with result.reader() as tables:
        return quote_revenue(tables, places)[FIGURES]


def unlisted(result):
    places = result["modelled_listings"]
    return places.assign(**dict.fromkeys(places.filter(like="review"), np.nan), listing_id="new")


def test_nights_are_valued_at_the_own_price_unless_it_is_missing_or_absurd(result):
    rows = result["listing_revenue"].merge(result["modelled_listings"]).set_index("listing_id")
    assert len(rows) == 900
    np.testing.assert_allclose(
        rows["nights_l365d"], (6 * rows["number_of_reviews_ltm"]).clip(0, 255)
    )
    stand_ins = rows.index.isin(["0-0", "0-1", "0-2"])
    rate = np.where(stand_ins, 60 * rows["bedrooms"], rows["price"])
    np.testing.assert_allclose(rows["revenue_l365d"], rate * rows["nights_l365d"])
    assert rows["revenue_high"].max() < 255 * 500


def test_unlisted_places_beat_comparables_and_their_ranges_hold_in_another_sample(result, tmp_path):
    scores = result["revenue_scores"].set_index("metric")
    error = scores.loc["mean_abs_log_error"]
    assert error["value"] < 0.8 * error["baseline_value"]
    other = built(tmp_path, city(600, seed=1))
    found, actual = quoted(result, unlisted(other)), other["listing_revenue"]
    is_covered = actual["revenue_l365d"].between(found["revenue_low"], found["revenue_high"])
    assert 0.75 < is_covered.mean() < 0.87
    assert found["expected_nights"].mean() == pytest.approx(actual["nights_l365d"].mean(), rel=0.08)


def test_young_listings_show_which_places_sell_but_do_not_set_the_level(tmp_path):
    rows = city()
    # No established listing has a superhost, and the young ones are booked at twice their pace.
    is_young = (rows["host_is_superhost"] == "t") | (rows.index % 2 == 0)
    rows.loc[is_young, "first_review"] = "2023-08-01"
    result = built(tmp_path, rows)
    places = unlisted(result)
    usual, better = (quoted(result, places.assign(host_is_superhost=b)) for b in (False, True))
    assert (better["typical_revenue"] / usual["typical_revenue"]).median() > 1.3
    is_old = (result["modelled_listings"]["first_review"] < "2023-01-01").to_numpy()
    ratios = usual["typical_revenue"] / result["listing_revenue"]["revenue_l365d"]
    assert ratios[is_old].median() == pytest.approx(1, abs=0.05)
    assert set(result["revenue_scores"]["n_listings"]) == {is_old.sum()}


@pytest.mark.parametrize("is_listed", [False, True])
def test_what_is_plainly_better_never_earns_less(result, is_listed):
    places = result["modelled_listings"] if is_listed else unlisted(result)
    before = quoted(result, places)
    for better in (
        places.assign(amenities=json.dumps(AMENITIES)),
        places.assign(host_is_superhost=True),
        places.assign(bedrooms=places["bedrooms"] + 1),
    ):
        assert (quoted(result, better) >= before - 1e-9).all(axis=None)
    assert (quoted(result, places, 1.1)["typical_revenue"] >= before["typical_revenue"]).all()


def test_a_listing_is_quoted_as_stored_and_a_stranger_with_its_id_is_not(result):
    places, stored = result["modelled_listings"][5:9], result["listing_revenue"][5:9]
    found = quoted(result, places)
    pd.testing.assert_frame_equal(found, stored[found.columns], check_index_type=False)
    strangers = places.assign(
        latitude=places["latitude"] + 0.02, number_of_reviews_ltm=80, number_of_reviews=240
    )
    assert (quoted(result, strangers)["expected_nights"] > 180).all()


def test_a_quote_does_not_depend_on_the_other_places(result):
    places = result["modelled_listings"][:40].assign(host_id="one", listing_id="new")
    places = pd.concat([places, unlisted(result)[40:80]])
    pd.testing.assert_frame_equal(quoted(result, places)[39:41], quoted(result, places[39:41]))


def test_a_place_described_by_hand_is_quoted_as_an_established_one(result):
    places = unlisted(result)[:3].set_axis([7, 7, 9])
    bare = places.assign(
        amenities=None, host_is_superhost=None, calculated_host_listings_count=np.nan
    )
    bare = bare.assign(bedrooms=1, latitude=[45, 45, np.nan], longitude=[8.98, 9.02, 9])
    west, east, nowhere = quoted(result, bare)["expected_nights"]
    assert 20 < west < 0.7 * east < 100
    assert np.isnan(nowhere)


def two_seasons(priced_in_summer):
    """July to December is twice as dear as the rest, and booked at nine times the odds."""
    dates = pd.date_range("2025-01-01", "2025-12-31")
    is_high = dates.month > 6
    neutral = dict.fromkeys(MARKET_CALENDAR.names, 1.0) | {"is_event": False, "basis": "prices"}
    return pd.DataFrame(neutral | {"date": dates}).assign(
        demand=np.where(is_high, 3, 1 / 3),
        season_factor=np.where(is_high, 2, 1) / (2 if priced_in_summer else 1),
    )


def test_downloads_from_two_seasons_agree_on_the_year(tmp_path):
    winter = city(30).assign(price=100.0, neighbourhood="Town")
    folder = tmp_path / "input"
    folder.mkdir()
    before = built(tmp_path, winter, {MARKET_CALENDAR: two_seasons(False)})["listing_revenue"]
    winter.assign(price=200.0).to_csv(folder / "2024-08-01.csv", index=False)
    after = built(tmp_path, given={MARKET_CALENDAR: two_seasons(True)})["listing_revenue"]
    for year in (before, after):  # three nights in four are booked in the high season
        np.testing.assert_allclose(year["nightly_rate"], 175, rtol=0.005)
        mean = year["expected_nights"] * year["nightly_rate"]
        np.testing.assert_allclose(year["expected_revenue"], mean, rtol=1e-3)
    markets = build([summarise_neighbourhoods], tmp_path / "home")["neighbourhood_markets"]
    np.testing.assert_allclose(markets["revenue"], after["revenue_l365d"].sum(), rtol=0.005)


def test_a_year_of_reservations_replaces_the_estimate_and_shapes_the_months(tmp_path):
    estimates = built(tmp_path, city(20))["revenue_estimates"].set_index("listing_id")
    ids, dates = ["0-0", "0-1", "0-2"], pd.date_range("2024-01-01", periods=365)
    units = pd.DataFrame({"unit": ["paid", "calendar only", "new"], "listing_id": ids}).assign(
        titles=[[""]] * 3,
        rooms=1,
        as_of=dates[0],
        first_night=dates[0],
        nights_l365d=[300, 200, None],
        revenue_l365d=[33_000, None, None],
    )
    outlook = units[["unit", "listing_id"]].merge(pd.DataFrame({"date": dates}), "cross")
    nights = 1.0 * (outlook["date"].dt.month == 7)
    outlook = outlook.assign(booked_nights=0, blocked_nights=0, expected_nights=nights)
    outlook["expected_rent"] = (150 * nights).where(outlook["unit"] == "paid")
    result = built(tmp_path, given={UNITS: units, BOOKING_OUTLOOK: outlook})
    found = result["listing_revenue"].set_index("listing_id")
    names = ["nights_l365d", "revenue_l365d", "expected_nights", "expected_revenue"]
    rate = estimates["nightly_rate"]["0-1"]
    assert found.loc[ids, names].to_numpy().tolist() == [
        [300, 33_000, 31, 4650],
        [200, 200 * rate, 31, 31 * rate],
        estimates.loc["0-2", names].tolist(),
    ]
    place = result["modelled_listings"][:1].assign(recommended_price=lambda p: 60 * p["bedrooms"])
    with result.reader() as tables:
        season = Season.stored(tables, dates[0])
        months = quote_months(tables, season, place.join(quote_revenue(tables, place)))
    assert months["expected_revenue"].tolist() == pytest.approx([0] * 6 + [4650] + [0] * 5)


def test_the_months_of_a_listing_with_few_nights_add_up_to_its_rounded_year(result):
    year = {"expected_nights": 0.01, "nightly_rate": 200.0, "expected_revenue": 2.9}
    place = result["modelled_listings"][:1].assign(**year, nights_basis="reviews")
    with result.reader() as tables:
        months = quote_months(tables, Season.stored(tables, pd.Timestamp("2024-01-01")), place)
    assert months["expected_revenue"].sum() == pytest.approx(2.9)


def test_a_listing_that_turns_monthly_is_quoted_as_monthly_lets_fare(tmp_path):
    rows = city(60).assign(minimum_nights=[2, 30] * 30, number_of_reviews_ltm=[60, 1] * 30)
    licences = ["Exempt", None, "STR-1", None, None, None] * 10
    result = built(tmp_path, rows.assign(price=120.0, bedrooms=1, license=licences))
    listing = result["modelled_listings"].query("minimum_nights == 2")[:1]
    before, after = quoted(result, listing), quoted(result, listing.assign(minimum_nights=30))
    assert before["expected_nights"].item() > 150
    assert after[["expected_nights", "nightly_rate"]].iloc[0].tolist() == pytest.approx([60, 120])
    with result.reader() as tables:
        monthly, licensed = signs_of_regulation(tables, listing)
    assert monthly.startswith("50% of the city's listings let only by the month")
    assert licensed == "Of the 30 nearest nightly lets, 33% state a licence, and 33% an exemption."


def test_the_revenue_map_says_what_it_shows(result):
    [figure] = result.reports["revenue_estimates"].plots
    assert any("estimated from reviews" in text.get_text() for text in figure.texts)
    assert png(figure).startswith(b"\x89PNG")


@pytest.mark.parametrize(("coast", "is_cut"), [(9, True), (8.99, False)])
def test_the_revenue_map_keeps_to_shapes_that_hold_the_listings(
    tmp_path, monkeypatch, coast, is_cut
):
    ring = [[8, 44], [coast, 44], [coast, 46], [8, 46], [8, 44]]
    geometry = {"type": "Polygon", "coordinates": [ring]}
    feature = {"type": "Feature", "properties": {"neighbourhood": "Land"}, "geometry": geometry}
    (tmp_path / "input").mkdir()
    (tmp_path / "input" / "neighbourhoods.geojson").write_text(
        json.dumps({"type": "FeatureCollection", "features": [feature]})
    )
    painted = []
    monkeypatch.setattr(Map, "paint_money", lambda _, cells, *rest: painted.append(cells))
    built(tmp_path, city(200).query("longitude < 9"))
    assert (painted[0]["longitude"].max() <= 9) == is_cut


def test_the_revenue_map_shows_the_commonest_room_type_however_few_its_hosts(tmp_path):
    homes = pd.concat([city(15)] * 4).assign(id=range(60))
    rooms = city(30, seed=1).assign(room_type="Private room")
    [figure] = built(tmp_path, pd.concat([homes, rooms])).reports["revenue_estimates"].plots
    assert any("Entire home/apt" in text.get_text() for text in figure.texts)


@pytest.mark.parametrize(("shift", "n_scored"), [(0, 100), (0.05, 0)])
def test_a_snapshot_from_a_year_earlier_is_scored_if_its_places_are_the_same(
    tmp_path, shift, n_scored
):
    (tmp_path / "input").mkdir()
    earlier = city(100).assign(
        latitude=lambda rows: rows["latitude"] + shift, last_review="2022-12-01"
    )
    earlier.to_csv(tmp_path / "input" / "2023-01-10.csv", index=False)
    scores = built(tmp_path, city(100))["revenue_scores"].query("metric == 'nights_rmse'")
    assert scores["n_listings"].sum() == n_scored
    assert (scores["baseline_value"] == 0).all()


def test_review_dates_let_a_run_score_next_years_nights(tmp_path):
    write_download(tmp_path / "input", 400)
    score = built(tmp_path)["revenue_scores"].query("metric == 'nights_rmse'").iloc[0]
    assert score["n_listings"] > 150
    assert score["value"] < 1.1 * score["baseline_value"]


def test_a_city_too_small_for_a_price_model_has_no_revenue(tmp_path):
    (tmp_path / "input").mkdir()
    town(3).to_csv(tmp_path / "input" / "2024-01-01.csv", index=False)
    result = build([*RAW_STEPS, *STEPS], tmp_path / "home", folder=tmp_path / "input")
    assert len(result["modelled_listings"]) == 3 and result["listing_revenue"].empty


ODD_CITIES = {
    "one listing": (city(1), True, False),
    "no reviews in the file": (town(40), False, False),
    "nobody has a review": (town(40).assign(number_of_reviews=0), True, False),
    "one host at one point": (city(40).assign(host_id="a", latitude=45, longitude=9), True, True),
}


@pytest.mark.parametrize("name", ODD_CITIES)
def test_an_odd_city_gets_what_its_file_allows(tmp_path, name):
    rows, has_nights, has_quotes = ODD_CITIES[name]
    result = built(tmp_path, rows)
    assert (result["listing_revenue"]["expected_nights"].notna() == has_nights).all()
    found = quoted(result, unlisted(result).assign(bedrooms=1))
    assert (found.notna() == has_quotes).all(axis=None)
