"""What is plainly better never lowers a price, and a reason's percentage is its what-if's."""

import json
import re

import numpy as np
import pandas as pd
import pytest

from benchmarks.listings_what_ifs import IMPROVEMENTS, price_moves, with_amenity
from pricing_assets.listings.recommender.estimating import estimate
from pricing_assets.listings.recommender.model import Recommender
from pricing_assets.listings.recommender.steps import fit_price_model
from pricing_assets.listings.simulation.city import simulate_city
from pricing_assets_tests.listings.recommender.cities import PRICES, built
from pricing_assets_tests.support import shared_data

BASICS = ["listing_id", "latitude", "longitude", "room_type"]


def fitted(listings, root, **settings):
    result = built(listings, root, [fit_price_model], **settings)
    with result.reader() as tables:
        return Recommender.stored(tables), result["modelled_listings"]


def perverse_city():
    """A city in which every improvement goes with a lower price for half of the listings."""
    listings = with_amenity("Iron")(simulate_city(700))
    random = np.random.default_rng(0)
    has_kitchen = random.random(len(listings)) < 0.7
    listings = listings.mask(pd.Series(has_kitchen), with_amenity("Kitchen")(listings), axis=0)
    listings["host_is_superhost"] = random.choice(["t", "f"], len(listings))
    merit = (
        0.3
        * listings[["bedrooms", "bathrooms", "beds", "accommodates"]].sum(axis=1).clip(0, 12)
        / 2
        + listings["review_scores_rating"].fillna(5)
        + 0.5 * listings["amenities"].str.contains("Hot tub")
        + 0.3 * has_kitchen
        + 0.2 * (listings["host_is_superhost"] == "t")
        + 0.1 * np.log1p(listings["number_of_reviews"])
        - listings["availability_365"] / 500
    )
    is_perverse = listings["latitude"] > listings["latitude"].median()
    listings["price"] = (listings["price"] * np.exp((merit.mean() - merit) * is_perverse)).round()
    return listings


@pytest.fixture(scope="module")
def perverse(tmp_path_factory):
    return fitted(perverse_city(), tmp_path_factory.mktemp("perverse"), recommender_stand_ins=6)


@pytest.fixture(scope="module")
def ordinary(tmp_path_factory):
    return fitted(simulate_city(600), tmp_path_factory.mktemp("ordinary"))


def with_gaps(listings, share, seed=0):
    is_gap = np.random.default_rng(seed).random(listings.shape) < share
    is_gap[:, listings.columns.isin(BASICS)] = False
    return listings.mask(is_gap)


@pytest.mark.parametrize(
    "variant",
    [
        pytest.param(lambda listings: listings.head(300), id="listed"),
        pytest.param(lambda listings: listings.head(100).assign(host_id="new"), id="new hosts"),
        pytest.param(lambda listings: with_gaps(listings.head(40), 0.2), id="some gaps"),
        pytest.param(lambda listings: with_gaps(listings.head(30), 0.7), id="sketches"),
    ],
)
def test_no_improvement_lowers_a_price_or_an_end_of_its_range(perverse, variant):
    model, listings = perverse
    moves = price_moves(model, variant(listings))
    assert moves["wrong_way"].to_dict() == dict.fromkeys(IMPROVEMENTS, 0)
    assert moves["raised"]["Hot tub"] > 0


def test_calendars_and_review_counts_do_not_move_the_price(perverse):
    model, listings = perverse
    dormant = listings.assign(availability_365=365.0, number_of_reviews=1.0, reviews_per_month=0.1)
    pd.testing.assert_frame_equal(estimate(model, dormant), estimate(model, listings))


@pytest.mark.parametrize("name", ["Kitchen", "Hot tub"])
def test_a_kitchen_and_a_hot_tub_count_even_where_prices_say_otherwise(perverse, name):
    model, listings = perverse
    without = listings[~listings["amenities"].str.contains(name)]
    before, after = (
        estimate(model, rows)[PRICES] for rows in (without, with_amenity(name)(without))
    )
    assert (after / before).min(axis=None) > 1.02


def test_a_sketch_gains_by_naming_an_amenity_or_a_larger_size(ordinary):
    model, listings = ordinary
    blank = with_gaps(listings.query("room_type == 'Entire home/apt'").head(20), 1)
    versions = {
        "blank": blank,
        "pool": blank.assign(amenities='["Pool"]'),
        1: blank.assign(bedrooms=1.0),
        3: blank.assign(bedrooms=3.0),
    }
    found = estimate(model, pd.concat(versions))
    price = found["recommended_price"]
    pool, bedrooms = price["pool"] / price["blank"], price[3] / price[1]
    assert min(pool) > 1.03
    assert min(bedrooms) > 1.3
    # A fifth of the stand-ins have a pool anyway.
    worth = estimate(model, listings)["effect_of_Pool"].median()
    assert np.log(pool).median() == pytest.approx(0.8 * worth, abs=0.02)
    # What the simulation gives two bedrooms with their 1.1 bathrooms.
    assert bedrooms.median() == pytest.approx(np.exp(0.55), rel=0.1)
    said = found["reasons"]["pool"].str.extract(r"Pool: \+(\d+)%")[0].astype(int)
    assert (100 * (pool - 1) - said).abs().max() < 0.55
    assert not found["reasons"]["blank"].str.contains("(?i)pool|washer|wifi|bedroom").any()
    width = np.log(found["price_high"] / found["price_low"])
    assert width[3].mean() < width["blank"].mean()


def test_a_sketch_that_lists_all_its_amenities_borrows_none(ordinary):
    model, listings = ordinary
    sketch = with_gaps(listings.head(1), 1).assign(amenities='["Wifi"]')
    places = pd.concat([sketch, sketch.assign(lists_all_amenities=True)])
    borrowing, bare = estimate(model, places)["recommended_price"]
    assert bare < 0.98 * borrowing


def without(name):
    def remove(text):
        return json.dumps([item for item in json.loads(text) if item != name])

    return lambda rows, _: rows.assign(amenities=rows["amenities"].map(remove))


def set_to(column):
    return lambda rows, usual: rows.assign(**{column: usual.astype(float)})


@pytest.mark.parametrize("hosts", ["listed", "new"])
@pytest.mark.parametrize(
    ("reason", "what_if"),
    [
        ("Pool()", without("Pool")),
        ("Hot tub()", without("Hot tub")),
        ("No washer()", lambda rows, _: with_amenity("Washer")(rows)),
        (r"\d bedrooms? rather than (\d)", set_to("bedrooms")),
        (r"Room for \d+ guests rather than (\d)", set_to("accommodates")),
        (r"[\d.]+ bathrooms? rather than ([\d.]+)", set_to("bathrooms")),
        (r"Minimum stay of \d+ nights? rather than (\d)", set_to("minimum_nights")),
        (
            "Private room rather than (entire home/apt)",
            lambda rows, _: rows.assign(room_type="Entire home/apt"),
        ),
    ],
)
def test_a_reason_says_what_changing_that_one_thing_does(ordinary, hosts, reason, what_if):
    model, listings = ordinary
    listings = listings.head(200) if hosts == "listed" else listings.head(200).assign(host_id="new")
    before = estimate(model, listings)
    said = before["reasons"].str.extract(rf"(?:^|; ){reason}: ([+-]\d+)%").dropna()
    assert len(said) >= 5
    after = estimate(model, what_if(listings.loc[said.index], said[0]))
    ratio = before["recommended_price"][said.index] / after["recommended_price"]
    assert (100 * (ratio - 1) - said[1].astype(int)).abs().max() < 0.55


def test_reasons_are_words_with_a_percentage_and_never_blame_success(ordinary):
    reasons = estimate(*ordinary)["reasons"].str.split("; ").explode()
    assert all(re.fullmatch(r"[A-Z\d][^_;\"]+: [+-]\d+%", reason) for reason in reasons)
    assert not reasons.str.contains("(?i)reviews|availab|nan").any()


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", ["boston/2020-02-13", "boston/2025-06-19", "tasmania/2024-08-07", "austin/2023-09-10"]
)
def test_no_improvement_lowers_a_price_in_a_real_city(name, tmp_path):
    cells = pd.read_csv(shared_data(f"listings/{name}.csv.gz"), dtype=str, keep_default_na=False)
    model, listings = fitted(cells, tmp_path)
    moves = price_moves(model, listings.sample(1000, random_state=0))
    assert not moves["wrong_way"].any()
    assert moves["median_rise_pct"]["bedrooms"] > 3
