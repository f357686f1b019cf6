import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import r2_score

from benchmarks.listings_accuracy import score_fold
from pricing_assets.algorithms import cores
from pricing_assets.listings.recommender import blend, building
from pricing_assets.listings.recommender.estimating import estimate
from pricing_assets.listings.recommender.model import Recommender
from pricing_assets.listings.recommender.steps import STEPS, score_listing_models
from pricing_assets.listings.recommender.tables import PRICE_ESTIMATES
from pricing_assets.listings.simulation.city import simulate_city
from pricing_assets.pipeline.charts import png
from pricing_assets_tests.listings.recommender.cities import PRICES, built
from pricing_assets_tests.support import build

LISTINGS = simulate_city(600)
ESTIMATING = STEPS[:2]


@pytest.fixture(scope="module")
def city(tmp_path_factory):
    return built(LISTINGS, tmp_path_factory.mktemp("city"))


def beside_prices(result):
    """The estimates, with the asking price unless it is a placeholder."""
    found = result["modelled_listings"].merge(result["price_estimates"])
    placeholders = result["listing_outliers"].query("reason == 'placeholder'")["listing_id"]
    return found.assign(price=found["price"].mask(found["listing_id"].isin(placeholders)))


def overall(result):
    scores = result["listing_scores"].query("model == 'recommender' and segment == 'all'")
    return scores.set_index("metric")


def test_every_listing_gets_a_price_a_range_and_reasons(city):
    found = city["price_estimates"]
    assert len(found) == len(LISTINGS) > len(city["cleaned_listings"])
    assert (found["price_low"] < found["recommended_price"]).all()
    assert (found["recommended_price"] < found["price_high"]).all()
    assert found["reasons"].str.contains(r"3 bedrooms rather than \d: \+\d+%").any()
    assert all(
        outcome.passed for outcome in city.checks.values() if "listing" in outcome.check.name
    )


def test_the_ways_of_a_large_city_give_the_same_prices(city, tmp_path, monkeypatch):
    monkeypatch.setattr(cores, "_BLOCK_ROWS", 170)
    monkeypatch.setattr(blend, "_LEAST_ROWS_TO_COMPILE", 1)

    large = built(LISTINGS, tmp_path)

    assert large["price_estimates"].equals(city["price_estimates"])


def test_it_beats_the_baseline_and_its_ranges_hold(city):
    scores = overall(city)
    error = scores.loc["mean_abs_log_error"]
    assert error["value"] < 0.7 * error["baseline_value"]
    assert 77 <= scores["value"]["coverage_pct"] <= 83
    assert city.checks["models_beat_baselines"].passed


def test_scores_equal_an_independent_calculation(city):
    priced = beside_prices(city).dropna(subset="price")
    asked, recommended = np.log(priced["price"]), np.log(priced["recommended_price"])
    assert overall(city)["value"]["log_r2"] == pytest.approx(r2_score(asked, recommended), abs=1e-5)
    scores = city["listing_scores"].query("metric == 'mean_abs_log_error'").set_index("segment")
    for room_type, errors in (asked - recommended).abs().groupby(priced["room_type"]):
        assert scores["value"][f"room type: {room_type}"] == pytest.approx(errors.mean(), abs=1e-5)
    assert {name.split(":")[0] for name in scores.index} == {
        "all",
        "room type",
        "area",
        "price level",
    }


def test_placeholders_are_neither_learned_from_nor_scored(tmp_path):
    listings = LISTINGS.head(200)
    is_placeholder = listings.index % 20 == 0
    stated, blank = (
        built(listings.assign(price=listings["price"].mask(is_placeholder, price)), root)
        for price, root in ((40_000, tmp_path / "stated"), (None, tmp_path / "blank"))
    )
    for table in ("price_estimates", "listing_scores"):
        pd.testing.assert_frame_equal(stated[table], blank[table], check_exact=True)


def test_a_model_worse_than_its_baseline_is_named(city, tmp_path):
    listings = city["modelled_listings"]
    swapped = city["price_estimates"].rename(
        columns={"recommended_price": "baseline_price", "baseline_price": "recommended_price"}
    )
    given = {score_listing_models.reads[0]: listings, PRICE_ESTIMATES: swapped}
    outcome = build([score_listing_models], tmp_path, given=given).checks["models_beat_baselines"]
    assert not outcome.passed
    assert "recommender" in str(outcome)


def test_a_hosts_own_prices_do_not_shape_its_recommendations(city, tmp_path):
    is_own = LISTINGS["host_id"] == LISTINGS["host_id"].mode()[0]
    doubled = LISTINGS.assign(price=LISTINGS["price"].mask(is_own, 2 * LISTINGS["price"]))
    after = built(doubled, tmp_path, ESTIMATING)["price_estimates"]
    before = city["price_estimates"]
    own = before["listing_id"].isin(LISTINGS["id"][is_own].astype(str))
    assert own.sum() > 1
    assert (after["recommended_price"] == before["recommended_price"])[own].all()
    assert (after["recommended_price"] != before["recommended_price"])[~own].any()


def test_leaking_columns_row_order_and_threads_change_no_table(city, tmp_path, monkeypatch):
    leaks = ["estimated_revenue_l365d", "price_quote_total_price", "weekly_price", "monthly_price"]
    leaking = LISTINGS.assign(**dict.fromkeys(leaks, 7 * LISTINGS["price"]))
    monkeypatch.setenv("PRICING_THREADS", "3")
    again = built(leaking.sample(frac=1, random_state=0), tmp_path)
    for table in ("price_model", "price_estimates", "listing_scores"):
        pd.testing.assert_frame_equal(again[table], city[table], check_exact=True)


def test_a_reloaded_model_predicts_the_same(tmp_path, monkeypatch):
    fit, fitted = building.fit_recommender, []
    monkeypatch.setattr(building, "fit_recommender", lambda *a: fitted.append(fit(*a)) or fitted[0])
    result = built(LISTINGS, tmp_path, STEPS[:1])
    places = result["modelled_listings"].assign(host_id="new").head(100)
    places.loc[:20, ["bedrooms", "minimum_nights"]] = np.nan
    with result.reader() as tables:
        reloaded = estimate(Recommender.stored(tables), places)
    pd.testing.assert_frame_equal(reloaded, estimate(fitted[0], places), check_exact=True)


def test_a_stored_listing_alone_gets_exactly_its_stored_estimate(city):
    listings, stored = city["modelled_listings"], city["price_estimates"]
    with city.reader() as tables:
        model = Recommender.stored(tables)
    for row in range(0, len(listings), 60):
        alone = estimate(model, listings.iloc[[row]])[[*PRICES, "reasons"]]
        pd.testing.assert_frame_equal(alone, stored.loc[[row], alone.columns], check_exact=True)


def test_estimating_imports_no_slow_library():
    program = "import sys, pricing_assets.listings.recommender.estimating; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not {"numba", "xgboost", "scipy", "matplotlib"}.intersection(loaded)


def test_plots_draw(city):
    for table in ("price_estimates", "listing_scores"):
        (figure,) = city.reports[table].plots
        assert png(figure).startswith(b"\x89PNG")


SMALL = simulate_city(50)


@pytest.mark.parametrize(
    "listings",
    [
        pytest.param(SMALL, id="fifty listings"),
        pytest.param(SMALL.head(14), id="fourteen listings"),
        pytest.param(SMALL.assign(room_type="Private room"), id="one room type"),
        pytest.param(SMALL.assign(host_id=1), id="one host"),
        pytest.param(SMALL.assign(latitude=30.3, longitude=-97.7), id="one point"),
        pytest.param(LISTINGS[["latitude", "longitude", "room_type", "price"]], id="four columns"),
    ],
)
def test_thin_input_gets_sensible_prices(listings, tmp_path):
    found = beside_prices(built(listings, tmp_path))
    assert len(found) == len(listings)
    assert found["recommended_price"].between(listings["price"].min() / 1.5, 1000).all()
    priced = found.dropna(subset="price")
    assert priced["price"].between(priced["price_low"], priced["price_high"]).mean() >= 0.75


def test_identical_prices_are_recommended_as_they_are(tmp_path):
    result = built(LISTINGS.assign(price=120), tmp_path)
    found = result["price_estimates"]
    assert (found[PRICES] == 120).all(axis=None)
    assert "ridge alone" in result.reports["price_model"].notes[0]


def test_a_handful_of_listings_get_a_note_and_no_prices(tmp_path):
    result = built(SMALL.head(4), tmp_path)
    assert result["price_estimates"].empty
    assert "10 or more priced listings" in result.reports["price_model"].notes[0]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["boston/2020-02-13", "tasmania/2024-08-07"])
def test_it_beats_plain_xgboost_on_real_held_out_hosts(name):
    scores = score_fold(name, 0, ["xgboost"], cache=None)
    assert scores["over_xgboost"] <= 0.98
    assert scores["coverage_pct"] >= 72
