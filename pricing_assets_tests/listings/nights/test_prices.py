import os
import subprocess
import sys
from datetime import date

import numpy as np
import pandas as pd
import pytest

from pricing_assets.errors import UserError
from pricing_assets.listings.comparables.tables import COMPARABLE_LISTINGS
from pricing_assets.listings.nights.quote import quote_nights
from pricing_assets.listings.nights.rates import open_rates
from pricing_assets.listings.outliers import steps as outliers
from pricing_assets.listings.price_map import steps as price_map
from pricing_assets.listings.quoting.what_if import Changes, of_listing
from pricing_assets.listings.raw import steps as raw
from pricing_assets.listings.recommender import steps as recommender
from pricing_assets.listings.simulation.city import simulate_city
from pricing_assets_tests.listings.nights.cities import (
    DAY,
    STEPS,
    build_city,
    build_nights,
    listings_of,
    open_nights,
    write_files,
)
from pricing_assets_tests.support import build

CALENDARS = {
    "100": ".",
    "101": "x" * 15 + ".",
    "102": "x" * 27 + ".",
    "103": ".xx..x.x...x.",
    "104": "." * 10 + "x",  # only ten nights are on sale
    "105": "x",
}
FACTORS = ["season", "weekday", "event", "lead_time", "pace", "gap", "limit"]
FIRST, LAST = date(2024, 1, 1), date(2024, 12, 30)


def build_six(root, **settings):
    return build_city(root, listings_of(6), open_nights(*CALENDARS.values()), **settings)


@pytest.fixture(scope="module")
def city(tmp_path_factory):
    return build_six(tmp_path_factory.mktemp("city"))


def by_listing(city, column):
    return city["nightly_prices"].pivot(index="date", columns="listing_id", values=column)


def places_of(tables):
    return tables.frame(
        "FROM modelled_listings JOIN price_estimates USING (listing_id) ORDER BY ALL"
    ).assign(advised_price=None)


def test_every_night_is_its_base_price_times_the_factors_shown(city):
    nights = city["nightly_prices"]
    assert (nights["is_available"].to_numpy() == open_nights(*CALENDARS.values()).ravel()).all()
    product = nights[[f"{name}_factor" for name in FACTORS]].prod(axis=1)
    assert nights["recommended_price"].to_numpy() == pytest.approx(100 * product, abs=0.03)
    assert (nights["price_low"] < 0.95 * nights["market_price"]).all()
    assert (nights["price_high"] > 1.05 * nights["market_price"]).all()
    assert nights["recommended_price"].between(nights["price_low"], nights["price_high"]).all()


def test_fuller_is_dearer_and_nights_not_on_sale_do_not_count(city):
    pace = by_listing(city, "pace_factor")
    shares = np.array([0, 15, 27, 5, 0]) / 30
    expected = [*(1 + 0.15 * (shares - shares.mean())), 1]
    assert pace.iloc[0].tolist() == pace.iloc[29].tolist() == pytest.approx(expected, abs=1e-4)
    assert (pace.iloc[30:] == 1).all(axis=None)


def test_pace_is_measured_against_comparables(tmp_path):
    pairs = pd.DataFrame(
        {"listing_id": ["101", "101", "gone"], "comparable_id": ["102", "gone", "100"]}
    )
    pace = by_listing(build_six(tmp_path, given={COMPARABLE_LISTINGS: pairs}), "pace_factor")
    city_mean = (15 + 27 + 5) / 30 / 5
    assert pace["101"].iloc[0] == pytest.approx(
        1 + 0.15 * (0.5 - (0.9 + 2 * city_mean) / 3), abs=1e-4
    )
    assert pace["100"].iloc[0] == pytest.approx(1 - 0.15 * city_mean, abs=1e-4)


def test_a_listing_without_a_neighbourhood_takes_its_neighbours(tmp_path):
    listings = listings_of(4, neighbourhood=[None, "Park", "Docks", "Docks"])
    city = build_city(tmp_path, listings, open_nights(*"....", n_nights=30))
    assert city["nightly_bases"]["neighbourhood"].tolist() == ["Park", "Park", "Docks", "Docks"]


def test_only_short_gaps_between_closed_nights_are_discounted(city):
    gaps = city["nightly_prices"].query("gap_factor != 1")
    assert set(gaps["listing_id"]) == {"103"} and set(gaps["gap_factor"]) == {0.85}
    assert gaps["date"].dt.day.tolist() == [4, 5, 7]


def test_a_gaps_minimum_stay_fits_it_unless_the_let_is_monthly(tmp_path):
    listings = listings_of(2, minimum_nights=[4, 30])
    city = build_city(tmp_path, listings, open_nights(*[CALENDARS["103"]] * 2, n_nights=14))
    stays, gaps = by_listing(city, "minimum_nights"), by_listing(city, "gap_factor")
    assert stays["100"].tolist() == [4, 4, 4, 2, 2, 4, 1, 4, 4, 4, 4, 4, 4, 4]
    assert set(stays["101"]) == {30} and set(gaps["101"]) == {1}


def test_a_gap_is_one_gap_whatever_its_nights_ask(tmp_path):
    prices = np.arange(100.0, 110.0)[None]
    city = build_city(tmp_path, listings_of(1), open_nights("x..x...x.", n_nights=10), prices)
    assert city["nightly_prices"].query("gap_factor < 1")["date"].dt.day.tolist() == [2, 3]


def test_the_calendar_starts_from_the_advised_price(tmp_path):
    listings = listings_of(3, price=[110, 200, None])
    city = build_city(tmp_path, listings, open_nights(*"..."))
    first_weeks = city["nightly_prices"].query("date < '2024-01-29'").groupby("listing_id")
    means = first_weeks[["recommended_price", "market_price"]].mean()
    assert means["recommended_price"].tolist() == pytest.approx([110, 174, 100], rel=0.002)
    assert means["market_price"].tolist() == pytest.approx([100] * 3, rel=0.002)
    assert city.checks["calendar_agrees"].passed and city.checks["advice_agrees"].passed


def test_an_open_calendar_overrules_a_listings_file_that_calls_it_closed(tmp_path):
    listings = listings_of(
        4, availability_60=0, availability_365=[0, 0, 9, 9], has_availability=list("ttft")
    )
    city = build_city(tmp_path, listings, open_nights("x" * 20 + ".", "x", "..x", "."))
    current = city["current_listings"].sort_values("listing_id")
    assert current["availability_60"].tolist() == [40, 0, 2, 0]
    assert current["availability_365"].tolist() == [345, 0, 2, 9]
    verdicts = city["price_recommendations"]["verdict"]
    assert verdicts.tolist() == ["hold", "not bookable", "hold", "hold"]
    assert city.checks["calendar_agrees"].passed


OWN = {
    "100": {"base_price": 240, "min_price": 230, "max_price": 250, "minimum_nights": 5},
    "103": {
        "overrides": [
            {"from": date(2023, 1, 1), "to": date(2024, 1, 4), "price": 999},
            {"from": date(2024, 1, 4), "to": date(2024, 1, 5), "minimum_nights": 3},
        ]
    },
}


@pytest.fixture(scope="module")
def own_city(tmp_path_factory):
    return build_six(tmp_path_factory.mktemp("own"), listings=OWN)


def test_a_hosts_own_prices_and_stay_win(own_city):
    nights = own_city["nightly_prices"].query("listing_id == '100'")
    assert (nights["recommended_price"].min(), nights["recommended_price"].max()) == (230, 250)
    assert set(nights["base_price"]) == {240} and set(nights["minimum_nights"]) == {5}
    assert (nights["price_high"] >= nights["recommended_price"]).all()
    assert own_city["price_recommendations"]["advised_price"][0] == 240


def test_an_override_beats_every_limit_and_a_gap_that_it_closes_is_not_discounted(own_city):
    nights = own_city["nightly_prices"].query("listing_id == '103'")[:7]
    assert (nights["recommended_price"] == 999).tolist() == [True] * 4 + [False] * 3
    assert nights["minimum_nights"].tolist() == [2, 2, 2, 3, 3, 2, 1]
    assert nights["gap_factor"].tolist() == [1] * 6 + [0.85]


def test_a_quote_follows_the_hosts_settings_too(own_city):
    with own_city.reader() as tables:
        quoted = quote_nights(tables, places_of(tables), FIRST, LAST)
    pd.testing.assert_frame_equal(quoted.reset_index(drop=True), own_city["nightly_prices"])


def test_the_rates_are_the_open_nights_with_like_ones_joined(own_city):
    with own_city.reader() as tables:
        rates = open_rates(tables, None, FIRST).rows.to_pandas()
        assert set(open_rates(tables, "3", FIRST).rows["listing_id"].to_pylist()) == {"103"}
        with pytest.raises(UserError, match="Host 'nobody' has no listing"):
            open_rates(tables, "nobody", FIRST)
    each_night = [
        (run.listing_id, day, run.price, run.minimum_nights)
        for run in rates.itertuples()
        for day in pd.date_range(run.first_date, run.last_date)
    ]
    nights = own_city["nightly_prices"].query("is_available")
    columns = ["listing_id", "date", "recommended_price", "minimum_nights"]
    assert each_night == list(nights[columns].itertuples(index=False, name=None))
    assert (rates["listing_id"] == "100").sum() < 100  # most of its nights are at its ceiling


def test_settings_change_the_rules(tmp_path):
    rules = {"pace_pct": 0, "gap_nights": 3, "gap_discount_pct": 50}
    limits = {"nightly_floor_pct": 80, "nightly_ceiling_pct": 105}
    nights = build_six(tmp_path, **rules, **limits)["nightly_prices"]
    assert set(nights["pace_factor"]) == {1}
    gaps = nights.query("gap_factor == 0.5")
    assert gaps["date"].dt.day.tolist() == [4, 5, 7, 9, 10, 11]
    assert set(gaps["recommended_price"]) == {80} and (gaps["limit_factor"] > 1).all()
    assert nights["recommended_price"].max() == 105


@pytest.mark.parametrize(("listed", "moved"), [(True, 0), (True, 0.05), (False, 0)])
def test_a_stored_listings_quote_equals_its_nightly_prices(city, listed, moved):
    with city.reader() as tables:
        places = places_of(tables).assign(longitude=-97 + moved)
        quoted = quote_nights(tables, places, FIRST, LAST, listed=listed)
    stored = city["nightly_prices"]
    pd.testing.assert_frame_equal(
        quoted.sort_values(["listing_id", "date"]).reset_index(drop=True), stored
    )


def test_unlisted_places_follow_the_market_in_their_own_order(city):
    with city.reader() as tables:
        places = places_of(tables)[:3].set_axis([7, 3, 5])
        places = places.assign(
            listing_id=["103", "103", None], neighbourhood=[None, "x'", "Centre"], longitude=-97.05
        )
        places = places.assign(recommended_price=[100, 200, 100], minimum_nights=[2, 2, 30])
        quoted = quote_nights(tables, places, date(2024, 1, 4), date(2024, 1, 5))
    assert quoted.index.tolist() == [7, 7, 3, 3, 5, 5]
    market = city["market_calendar"]["price_factor"][3:5].to_numpy()
    prices = quoted["recommended_price"]
    assert prices[:4].tolist() == pytest.approx([*(100 * market), *(200 * market)], abs=0.05)
    assert quoted["is_available"].isna().all()
    friday = quoted["weekday_factor"].to_numpy()[1::2]
    assert 1 < friday[2] < friday[0]  # a monthly let follows the weekend less


@pytest.mark.parametrize(
    ("first", "last", "message"),
    [
        (date(2023, 12, 31), LAST, "2024-01-01 to 2024-12-30, so 2023-12-31 cannot"),
        (FIRST, date(2024, 12, 31), "2024-12-31 cannot be priced. A newer download"),
        (LAST, FIRST, "is after the last"),
    ],
)
def test_nights_outside_the_calendar_are_refused(city, first, last, message):
    with city.reader() as tables, pytest.raises(UserError, match=message):
        quote_nights(tables, places_of(tables), first, last)


def test_a_city_without_a_calendar_runs_and_says_what_it_lacks(tmp_path):
    city = build_city(tmp_path, listings_of(3), None)
    assert city["nightly_prices"].empty and city["market_calendar"].empty
    assert "has no calendar" in city.reports["market_calendar"].notes[0]
    with city.reader() as tables, pytest.raises(UserError, match="has no calendar"):
        quote_nights(tables, places_of(tables), FIRST, LAST)


def test_an_older_calendar_carries_its_season_forward_and_drops_its_bookings(tmp_path):
    dates = pd.date_range(DAY, periods=365)
    prices = np.tile(1000 * 1.3 ** np.cos(2 * np.pi * (np.arange(365) - 196) / 365), (20, 1))
    prices *= np.where(dates.day_of_week == 5, 1.2, 1)
    prices[:, 60:63] *= 1.5
    write_files(tmp_path / "in", listings_of(20), open_nights(*[".x.x."] * 20), prices)
    write_files(tmp_path / "in", listings_of(21), None, day=pd.Timestamp("2024-07-01"))
    city = build_nights(tmp_path, range(100, 121))
    assert city.checks["calendar_is_current"].value == 182
    market, nights = city["market_calendar"].set_index("date"), city["nightly_prices"]
    assert market.index.equals(pd.date_range("2024-07-01", periods=365))
    assert set(market["basis"]) == {"calendar prices, carried forward from January 2024"}
    assert np.log(market["price_factor"][:28]).mean() == pytest.approx(0, abs=1e-3)
    assert market["season_factor"]["2025-01-22"] == pytest.approx(1 / 1.69, abs=0.05)
    assert market["weekday_factor"][-7:].idxmax().day_name() == "Saturday"
    assert city["market_events"].empty and market["booked_pct"].isna().all()
    assert len(nights) == 21 * 365 and nights[["is_available", "price"]].isna().all(axis=None)
    assert (nights[["pace_factor", "gap_factor"]] == 1).all(axis=None)


def test_an_event_is_never_a_discount(tmp_path):
    prices = 100 * np.random.default_rng(0).lognormal(0, 0.02, (300, 365))
    is_hotel = np.arange(300) < 100
    prices[:, 200:207] *= np.where(is_hotel, 0.7, 1.8)[:, None]
    prices[:, 203] = 80
    listings = listings_of(300, room_type=np.where(is_hotel, "Hotel room", "Entire home/apt"))
    city = build_city(tmp_path, listings, np.ones((300, 365), bool), prices)
    market, events = city["market_calendar"], by_listing(city, "event_factor")
    assert market["is_event"][200:207].all() and market["event_factor"].min() == 1
    assert market["price_factor"][203] / market["price_factor"][196] == pytest.approx(0.8, abs=0.02)
    assert events.min(axis=None) == events["100"].iloc[201] == 1 < 1.5 < events["399"].iloc[201]


def test_a_listings_own_calendar_prices_hardly_shape_its_own_nights(tmp_path):
    prices = 100 * np.random.default_rng(0).lognormal(0, 0.05, (200, 365))
    changed = prices.copy()
    changed[0] *= np.where(np.arange(365) // 30 == 5, 9, 3)
    before, after = (
        build_city(tmp_path / name, listings_of(200), np.ones((200, 365), bool), asked)
        for name, asked in (("before", prices), ("after", changed))
    )
    ratios = by_listing(after, "recommended_price") / by_listing(before, "recommended_price")
    assert ratios["100"].between(0.99, 1.01).all()


def test_a_summer_base_price_is_cut_for_a_calendar_that_opens_in_winter(tmp_path):
    listings = listings_of(20)
    dates = pd.date_range(DAY, periods=365)
    summer = 1.3 ** np.cos(2 * np.pi * (np.arange(365) - 196) / 365)
    write_files(tmp_path / "in", listings, None, day=pd.Timestamp("2023-07-01"))
    prices = np.tile(1000 * summer, (20, 1))
    write_files(tmp_path / "in", listings.assign(price=None), np.ones((20, 365), bool), prices)
    nights = build_nights(tmp_path, listings["id"])["market_calendar"].set_index("date")
    assert nights.index[0] == dates[0]
    assert nights["season_factor"]["2024-07-15"] == pytest.approx(1, abs=0.02)
    assert nights["season_factor"]["2024-01-15"] == pytest.approx(1 / 1.69, abs=0.05)


def test_listings_newer_than_the_last_prices_are_priced_too(tmp_path):
    listings = simulate_city(120)
    write_files(tmp_path / "in", listings[:110], None, day=pd.Timestamp("2023-09-10"))
    write_files(tmp_path / "in", listings[5:].assign(price=None), np.ones((115, 30), bool))
    steps = [*raw.STEPS, *outliers.STEPS, *price_map.STEPS, *recommender.STEPS, *STEPS]
    city = build(steps, tmp_path, folder=tmp_path / "in")
    nights, newest = city["nightly_prices"], str(listings["id"].iloc[-1])
    with city.reader() as tables:
        assert of_listing(tables, newest, Changes()).places["listing_id"].tolist() == [newest]
    assert set(nights["listing_id"]) == set(listings["id"][5:].astype(str))
    assert len(nights) == 115 * 30 and nights["base_price"].between(15, 1000).all()


def test_a_duckdb_1_4_client_gets_the_same_prices_from_the_view(city):
    if not (client := os.environ.get("PRICING_TEST_OLD_DUCKDB")):
        pytest.skip("set PRICING_TEST_OLD_DUCKDB to a folder made by pip install --target")
    script = (
        "import duckdb, sys; connection = duckdb.connect(sys.argv[1], read_only=True); "
        "print(*connection.sql('SELECT sum(price_high) FROM nightly_prices').fetchone())"
    )
    command = [sys.executable, "-c", script, city.home.root / "pricing.duckdb"]
    total = subprocess.check_output(command, env=os.environ | {"PYTHONPATH": client})
    assert float(total) == pytest.approx(city["nightly_prices"]["price_high"].sum())


def test_a_calendar_with_no_advice_prices_no_nights(tmp_path):
    write_files(tmp_path / "in", listings_of(6), open_nights(*CALENDARS.values()))
    city = build_nights(tmp_path, [])
    assert (len(city["nightly_prices"]), len(city["market_calendar"])) == (0, 365)
