import numpy as np
import pandas as pd
import pytest

from pricing_assets.errors import UserError
from pricing_assets.listings.bins.steps import STEPS as BIN_STEPS
from pricing_assets.listings.comparables.steps import STEPS as COMPARABLE_STEPS
from pricing_assets.listings.quoting.quote import quote_listings
from pricing_assets.listings.quoting.what_if import Changes, of_new_place
from pricing_assets.listings.raw.places import place_from_text, read_places
from pricing_assets.listings.raw.settings import ListingsReading
from pricing_assets.listings.recommender.steps import STEPS
from pricing_assets.listings.revenue.steps import STEPS as REVENUE_STEPS
from pricing_assets.listings.simulation.city import simulate_city
from pricing_assets_tests.listings.recommender.cities import PRICES, built

LISTINGS = simulate_city(1200)
IS_NEW = LISTINGS["host_id"] % 3 == 0
NEW = LISTINGS[IS_NEW].dropna(subset="price").reset_index(drop=True)
DOWNTOWN = {"latitude": "30.267", "longitude": "-97.743", "room_type": "Entire home/apt"}


@pytest.fixture(scope="module")
def city(tmp_path_factory):
    steps = [*STEPS[:2], *BIN_STEPS, *COMPARABLE_STEPS, *REVENUE_STEPS]
    return built(LISTINGS[~IS_NEW], tmp_path_factory.mktemp("city"), steps)


@pytest.fixture
def quote_file(city, tmp_path):
    def quote(listings):
        listings.to_csv(tmp_path / "new.csv", index=False)
        with city.reader() as tables:
            return quote_listings(
                tables, read_places(tmp_path / "new.csv", ListingsReading())
            ).prices

    return quote


@pytest.fixture
def quote_place(city):
    def quote(**values):
        with city.reader() as tables:
            return quote_listings(tables, place_from_text(DOWNTOWN | values)).prices.iloc[0]

    return quote


def coverage(quotes):
    return NEW["price"].between(quotes["price_low"], quotes["price_high"]).mean()


def width(quotes):
    return np.mean(np.log(quotes["price_high"] / quotes["price_low"]))


def test_new_hosts_get_accurate_prices_in_their_order(quote_file):
    quotes = quote_file(NEW)
    assert list(quotes["listing_id"]) == list(NEW["id"].astype(str))
    naive = NEW.groupby("room_type")["price"].transform("median")
    ours, theirs = (np.abs(np.log(p / NEW["price"])) for p in (quotes["recommended_price"], naive))
    assert ours.mean() < 0.7 * theirs.mean()
    assert 0.72 <= coverage(quotes) <= 0.9
    assert quotes[["price_bin", "bin_chances", "typical_revenue"]].notna().all(axis=None)
    assert quotes["problem"].isna().all()


def test_a_quote_depends_on_neither_its_price_nor_the_other_rows(quote_file):
    places = NEW.head(40).copy()
    places.loc[::2, "bedrooms"] = None
    some = places.iloc[[9, 4]]
    alone = quote_file(some.assign(price=5))
    pd.testing.assert_frame_equal(alone, quote_file(places).iloc[[9, 4]].reset_index(drop=True))


def test_a_listed_place_is_quoted_without_its_hosts_prices(city, quote_file):
    quotes = quote_file(LISTINGS[~IS_NEW]).sort_values("listing_id", ignore_index=True)
    pd.testing.assert_frame_equal(quotes[PRICES], city["price_estimates"][PRICES])


def test_bare_places_get_wider_ranges_that_still_hold(quote_file):
    bare = quote_file(NEW[["latitude", "longitude", "room_type"]])
    assert width(bare) > 1.3 * width(quote_file(NEW))
    assert 0.72 <= coverage(bare) <= 0.9
    assert abs(np.log(bare["recommended_price"] / NEW["price"]).median()) < 0.1


def test_a_place_may_leave_out_a_yes_or_no_that_every_listing_states(tmp_path):
    listings = LISTINGS.head(150).assign(instant_bookable=["t", "f"] * 75)
    with built(listings, tmp_path, [*STEPS[:2], *BIN_STEPS, *REVENUE_STEPS]).reader() as tables:
        quotes = quote_listings(tables, place_from_text(DOWNTOWN)).prices
    assert quotes[PRICES].notna().all(axis=None)


def test_a_semicolon_stands_only_between_reasons(tmp_path):
    listings = LISTINGS.head(150).assign(neighbourhood=LISTINGS["neighbourhood"] + "; Texas")
    reasons = built(listings, tmp_path, STEPS[:2])["price_estimates"]["reasons"]
    assert reasons.str.contains(", Texas", regex=False).any()
    assert reasons.str.split("; ").explode().str.endswith("%").all()


def test_a_detail_moves_the_price_and_is_given_as_the_reason(quote_place):
    small, large = quote_place(bedrooms="1"), quote_place(bedrooms="4")
    assert large["recommended_price"] > 1.6 * small["recommended_price"]
    assert large["reasons"].startswith("4 bedrooms rather than 2: +")
    assert width(small) < width(quote_place())


def test_an_unseen_neighbourhood_is_taken_from_the_nearest_listing(quote_place):
    pd.testing.assert_series_equal(quote_place(neighbourhood="Atlantis"), quote_place())


def test_an_unseen_room_type_gets_a_wider_quote(quote_place):
    igloo = quote_place(room_type="Igloo")
    assert LISTINGS["price"].quantile(0.1) < igloo["recommended_price"] < 1000
    assert width(igloo) > width(quote_place())
    assert igloo["reasons"].startswith("Its room type is none of this city's (Entire home/apt, ")
    assert "none of" not in quote_place()["reasons"]


def test_the_range_widens_away_from_other_listings(quote_file):
    outskirts = quote_file(NEW.head(30).assign(latitude=LISTINGS["latitude"].quantile(0.99) + 0.1))
    assert outskirts["problem"].isna().any()
    assert width(outskirts) > 1.2 * width(quote_file(NEW.head(30)))


def test_a_place_far_outside_the_city_is_refused(quote_place):
    houston = quote_place(latitude="29.76", longitude="-95.37")
    assert houston[[*PRICES, "price_bin"]].isna().all()
    assert "km from this city's listings" in houston["problem"]


def test_a_file_of_several_cities_quotes_nothing_in_the_country_between_them(tmp_path):
    listings = LISTINGS.head(60).copy()
    listings["longitude"] += [0] * 30 + [20] * 26 + [-20] * 4
    with built(listings, tmp_path, [*STEPS[:2], *BIN_STEPS, *REVENUE_STEPS]).reader() as tables:
        places = [place_from_text(DOWNTOWN | {"longitude": east}) for east in ("-97.743", "-88")]
        quotes = quote_listings(tables, pd.concat(places)).prices
    assert quotes["problem"].notna().tolist() == [False, True]


def test_a_new_place_gains_by_an_amenity_and_loses_without_a_usual_one(city):
    def before_and_after(edit):
        changes = Changes.parse([*map("=".join, DOWNTOWN.items()), f"amenities={edit}"])
        with city.reader() as tables:
            prices = quote_listings(tables, of_new_place(tables, changes).places).prices
        return prices["recommended_price"].tolist()

    without, with_pool = before_and_after("+Pool")
    with_kitchen, without_kitchen = before_and_after("-Kitchen,Washer,Free parking")
    assert with_pool > without and without_kitchen < with_kitchen


def test_rows_that_cannot_be_quoted_keep_their_place_and_get_no_comparables(city):
    places = city["modelled_listings"].head(4).assign(host_id="new")
    places.loc[0, "latitude"], places.loc[2, "latitude"] = np.nan, 48.0
    with city.reader() as tables:
        quotes = quote_listings(tables, places)
        comparables = quotes.comparables()
        unlocated = quote_listings(tables, places.head(1)).prices
    assert list(quotes.prices["problem"].notna()) == [True, False, True, False]
    assert list(quotes.prices["recommended_price"].isna()) == [True, False, True, False]
    assert comparables.groupby(level=0).size().to_dict() == {1: 10, 3: 10}
    assert "latitude" in unlocated["problem"][0]


def test_a_city_without_a_model_says_why(tmp_path):
    tiny = built(LISTINGS.head(4), tmp_path, STEPS[:1])
    with tiny.reader() as tables, pytest.raises(UserError, match="10 or more priced listings"):
        quote_listings(tables, place_from_text(DOWNTOWN))


@pytest.mark.parametrize(
    ("stated", "edit", "sign"), [([], "+Pool", 1), (["amenities=Pool,Wifi"], "-Pool", -1)]
)
def test_a_what_ifs_before_is_the_plain_quote(city, stated, edit, sign):
    place = [*(f"{name}={value}" for name, value in DOWNTOWN.items()), *stated]
    with city.reader() as tables:
        plain, edited = (
            quote_listings(tables, of_new_place(tables, Changes.parse(changes)).places).prices
            for changes in (place, [*place, f"amenities={edit}"])
        )
    pd.testing.assert_frame_equal(edited[:1], plain)
    assert np.sign(edited["recommended_price"].diff()[1]) == sign
