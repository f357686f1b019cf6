from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

from pricing_assets.listings.geography.located import locate, points_of
from pricing_assets.listings.outliers.distance_rule import distance_rules
from pricing_assets.listings.outliers.price_rule import price_rule, sparing_dear_areas
from pricing_assets.listings.outliers.settings import OutlierSettings
from pricing_assets.listings.outliers.tuning import tune
from pricing_assets_tests.listings.spatial import town

DEFAULTS = OutlierSettings()


def located(*towns):
    return locate(pd.concat(towns, ignore_index=True).rename(columns={"id": "listing_id"}))[0]


def test_the_distance_rule_equals_a_naive_one():
    points = np.random.default_rng(0).standard_t(2, (600, 2)) * 500
    between = cdist(points, points)
    for rule in distance_rules(points, DEFAULTS):
        neighbours = between.argsort()[:, 1 : rule.neighbours + 1]
        x = np.median(np.take_along_axis(between, neighbours, axis=1), axis=1)
        m = np.median(x)
        is_flagged = x >= m + 8 * np.median(x[x >= m] - m)
        is_removed = is_flagged & (x >= 2 * np.median(x[neighbours], axis=1))
        is_removed &= np.sort(between)[:, 1] >= m + 8 * np.median(x[x >= m] - m)
        np.testing.assert_allclose(rule.distances, x)
        np.testing.assert_array_equal(rule.is_flagged, is_flagged)
        np.testing.assert_array_equal(rule.is_removed, is_removed)
        assert is_removed.any()


def test_a_sparse_market_is_flagged_but_kept_and_strays_are_removed():
    countryside = town(150, spread=6000, east=60_000, seed=1)
    strays = town(1, east=-20_000, seed=2), town(1, east=3e6, seed=3)
    rule = distance_rules(points_of(located(town(1500), countryside, *strays)), DEFAULTS)[0]
    assert (rule.reasons[1500:-2] == "sparse_area").mean() > 0.9
    assert rule.reasons[-2:].tolist() == ["isolated", "far_away"]


def test_a_hamlet_near_a_dense_town_is_kept_but_a_group_abroad_is_not():
    hamlet, abroad = town(3, 50, east=20_000, seed=1), town(3, 50, east=3e6, seed=2)
    rule = distance_rules(points_of(located(town(1500), hamlet, abroad)), DEFAULTS)[0]
    assert rule.reasons[1500:].tolist() == ["sparse_area"] * 3 + ["far_away"] * 3


def test_a_price_is_judged_by_its_area_but_not_by_its_own_hosts_prices():
    island = town(40, 300, east=50_000, seed=1).assign(price=[200] * 38 + [450, 900])
    block = town(30, 10, seed=2).assign(host_id="agency", price=450)
    listings = located(town(1500), island, block)
    rule = sparing_dear_areas(price_rule(listings, DEFAULTS), listings)
    assert rule.reasons[1538:].tolist() == ["dear_area"] + ["expensive"] * 31
    assert rule.limits["n_removed"].sum() == rule.is_removed.sum() < rule.limits["n_flagged"].sum()


def test_where_most_listings_share_a_point_those_next_door_stay():
    points = np.vstack([np.zeros((100, 2)), [(60, 0), (5000, 0)]])
    assert np.flatnonzero(distance_rules(points, DEFAULTS)[0].is_flagged).tolist() == [101]


def reasons_for(extra, usual=None, scale=1):
    """The price rule's reasons for `extra` (room type, price) pairs added to a town."""
    listings = town(300) if usual is None else town(300).assign(price=usual)
    listings = pd.concat([listings, pd.DataFrame(extra, columns=["room_type", "price"])])
    rule = price_rule(listings.assign(price=listings["price"] * scale), DEFAULTS)
    assert not rule.is_removed[:300].any()
    return rule.reasons[300:].tolist()


@pytest.mark.parametrize("scale", [0.01, 1, 16_000])
def test_placeholders_differ_from_expensive_homes_in_any_currency(scale):
    homes = [("Entire home/apt", price) for price in (1, 200, 800, 10_000)]
    hotel = [("Hotel room", 250)] * 5 + [("Hotel room", 40_000)] * 43
    expected = ["placeholder", "", "expensive", "placeholder"] + [""] * 5 + ["placeholder"] * 43
    assert reasons_for(homes + hotel, scale=scale) == expected


def test_a_room_type_of_nothing_but_placeholders_is_removed():
    assert reasons_for([("Hotel room", 50_000)] * 40) == ["placeholder"] * 40


def test_nines_are_a_placeholder_only_far_above_the_market():
    nines = [("Entire home/apt", 999), ("Entire home/apt", 9999)]
    assert reasons_for(nines, usual=50) == ["placeholder", "placeholder"]
    assert reasons_for(nines, usual=5000) == ["", ""]


def test_tied_prices_and_small_room_types_keep_ordinary_prices():
    homes = [("Entire home/apt", price) for price in (60, 150, 900)]
    bunks = [("Shared room", price) for price in (30, 31, 32, 33, 60)]
    assert reasons_for(homes + bunks, usual=100) == ["", "", "expensive"] + [""] * 5


def test_a_narrow_market_has_a_lower_limit():
    narrow = np.linspace(85, 115, 300)
    assert reasons_for([("Entire home/apt", 20)], usual=narrow) == ["cheap"]


def selected_count(listings, settings):
    table = tune(listings, distance_rules(points_of(listings), settings), settings)
    return table.loc[table["is_selected"], "neighbours"].item()


def test_tuning_keeps_the_default_when_the_others_differ_only_by_noise():
    assert selected_count(located(town(2000)), DEFAULTS) == 25


def test_tuning_leaves_a_default_that_removes_real_villages():
    villages = [town(45, 100, east=side * 15_000, seed=2 + side) for side in (-1, 1)]
    listings = located(town(2000), *(v.assign(price=v["price"] * 2.2) for v in villages))
    default, *others = distance_rules(points_of(listings), DEFAULTS)
    harsh = replace(default, reasons=np.where(listings.index >= 2000, "isolated", ""))
    table = tune(listings, [harsh, *others], DEFAULTS)
    assert table.loc[table["is_selected"], "neighbours"].item() in (5, 100)
