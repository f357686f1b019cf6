"""Every setting of the price and conversion models changes a table of the step that takes it."""

import shutil
from datetime import date

import pandas as pd
import pytest

from pricing_assets.conversion.backtest.steps import STEPS as BACKTEST
from pricing_assets.conversion.features.steps import STEPS as FEATURES
from pricing_assets.conversion.history.steps import STEPS as HISTORY
from pricing_assets.conversion.hurdle.steps import STEPS as HURDLE
from pricing_assets.listings.bins.steps import STEPS as BINS
from pricing_assets.listings.outliers.steps import STEPS as OUTLIERS
from pricing_assets.listings.price_map.steps import STEPS as PRICE_MAP
from pricing_assets.listings.recommender.steps import STEPS as RECOMMENDER
from pricing_assets.listings.simulate import simulate_city
from pricing_assets.pipeline.standalone import build
from pricing_assets_tests.conversion.markets import run_up_to, small_market
from pricing_assets_tests.listings.recommender.cities import built

CITY = {
    "outlier_neighbours": 7,
    "outlier_neighbours_tried": [9],
    "outlier_tuning_margin": 0,
    "outlier_distance_mads": 3,
    "outlier_least_distance_m": 50_000,
    "outlier_isolation_ratio": 100,
    "outlier_far_away_m": 100,
    "outlier_price_mads": 2,
    "outlier_least_listings": 5000,
    "outlier_assumed_mad_share": 0.1,
    "outlier_placeholder_ratio": 3,
    "map_let_type": "monthly",
    "kriging_site_m": 5000,
    "variogram_bins": 9,
    "variogram_cutoff_m": 2000,
    "variogram_max_listings": 100,
    "variogram_seed": 1,
    "kriging_neighbours": 5,
    "variogram_models": ["spherical"],
    "variogram_least_nugget_share": 1,
    "variogram_least_listings": 5000,
    "map_room_type": "Private room",
    "map_reach_m": 100,
    "map_max_cells": 100,
    "recommender_folds": 3,
    "recommender_learns_from_outliers": False,
    "recommender_host_discount": 0,
    "recommender_robust_scale": 0.05,
    "recommender_ridge_penalty": 5,
    "recommender_trees": 20,
    "recommender_tree_depth": 2,
    "recommender_learning_rate": 0.3,
    "recommender_ridge_share": 0.5,
    "recommender_simple_below": 5000,
    "recommender_neighbours": 6,
    "bin_edges": [50, 100, 400],
    "bin_area": None,  # the city's commonest
    "forest_trees": [7],
    "forest_depths": [2],
    "forest_folds": 3,
    "forest_min_leaf": 3,
    "forest_max_draws": 100,
    "forest_host_discount": 1,
    "forest_adjacent_credit": 0.9,
    "forest_seed": 1,
}
MARKET = {
    "as_of": date(2023, 8, 5),
    "history_days": 5,
    "half_lives_days": [1],
    "rate_drifts": [],
    "prior_effect_sd": 1,
    "hurdle_trees": [9],
    "hurdle_learning_rates": [0.5],
    "hurdle_depths": [1],
    "hurdle_leaves": [2],
    "hurdle_penalty": 20,
    "hurdle_training_days": 2,
    "hurdle_tuning_days": 4,
    "hurdle_rows_per_day": 100,
    "backtest_days": 2,
    "booking_threshold": 0.1,
}
ONLY_WITH = {"variogram_seed": {"variogram_max_listings": 100}}
# The first only labels amounts. The others act on quotes, and are tested with those.
ELSEWHERE = {"currency", "recommender_stand_ins", "recommender_reach_m"}
STEPS = [*OUTLIERS, *PRICE_MAP, *RECOMMENDER, *BINS, *HISTORY, *FEATURES, *HURDLE, *BACKTEST]


def test_no_setting_is_left_out():
    declared = {name for step in STEPS for name in step.settings.model_fields}
    assert declared - ELSEWHERE == {*CITY, *MARKET}


@pytest.fixture(scope="module")
def city(tmp_path_factory):
    steps = [*PRICE_MAP, *RECOMMENDER[:2], *BINS]
    return built(simulate_city(800), tmp_path_factory.mktemp("city"), steps)


@pytest.fixture(scope="module")
def market(tmp_path_factory):
    return run_up_to(BACKTEST[0], tmp_path_factory.mktemp("market"), *small_market()[:2])


@pytest.mark.slow
@pytest.mark.parametrize("name", [*CITY, *MARKET])
def test_a_setting_has_an_effect(name, request, tmp_path):
    usual = request.getfixturevalue("city" if name in CITY else "market")
    value = (CITY | MARKET)[name]
    if value is None:
        value = usual["cleaned_listings"]["neighbourhood"].mode()[0]
    steps = [next(step for step in STEPS if name in step.settings.model_fields)]
    if name.startswith("recommender"):  # price_model records the settings, whatever they do
        steps = RECOMMENDER[:2]
    if name == "backtest_days":
        steps = [*HURDLE, BACKTEST[0]]
    shutil.copytree(usual.home.root, tmp_path, symlinks=True, dirs_exist_ok=True)

    def tables_with(**settings) -> list[pd.DataFrame]:
        result = build(steps, tmp_path, **ONLY_WITH.get(name, {}), **settings)
        return [result[table.name] for table in steps[-1].writes if not table.internal]

    before, after = tables_with(), tables_with(**{name: value})

    assert any(one.to_csv() != other.to_csv() for one, other in zip(before, after, strict=True))
