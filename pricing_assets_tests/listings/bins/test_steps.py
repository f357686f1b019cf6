import numpy as np
import pandas as pd
import pytest

from pricing_assets.algorithms.forest.growing import grow_forest
from pricing_assets.algorithms.forest.predicting import probabilities
from pricing_assets.errors import UserError
from pricing_assets.listings.bins import plots
from pricing_assets.listings.bins.prediction import nearby_chances, predict_bins
from pricing_assets.listings.bins.steps import STEPS
from pricing_assets.listings.bins.storage import node_rows, stored_forest
from pricing_assets.listings.bins.tables import FOREST_MODEL
from pricing_assets.listings.geography.areas import with_city_areas
from pricing_assets.listings.outliers.tables import CLEANED_LISTINGS
from pricing_assets.listings.raw.tables import MODELLED_LISTINGS
from pricing_assets.listings.recommender.tables import PRICE_ESTIMATES
from pricing_assets.pipeline.charts import png
from pricing_assets.pipeline.settings import Settings
from pricing_assets.pipeline.step import Run, step
from pricing_assets_tests.algorithms.forest.test_growing import problem
from pricing_assets_tests.support import build

EDGES = [50, 80, 110, 150, 250]


def city(n_listings=900, seed=0):
    """North and South; every tenth listing is unpriced. The estimates miss what stays cost."""
    random = np.random.default_rng(seed)
    north, east = random.random((2, n_listings))
    nights = random.choice([1.0, 30.0], n_listings)
    estimate = 60 * np.exp(1.3 * east)
    price = estimate * np.where(nights > 1, 0.75, 1.3) * random.lognormal(0, 0.08, n_listings)
    listings = pd.DataFrame(
        {
            "snapshot_date": pd.Timestamp("2024-01-01"),
            "listing_id": [f"{number:05}" for number in range(n_listings)],
            "host_id": (np.arange(n_listings) // 3).astype(str),
            "neighbourhood_group": np.where(north > 0.4, "North", "South"),
            "neighbourhood": np.where(north > 0.7, "Hill", np.where(north > 0.4, "Mill", "Quay")),
            "latitude": 30 + north / 10,
            "longitude": -97 + east / 10,
            "room_type": random.choice(["Entire home/apt", "Private room"], n_listings),
            "minimum_nights": nights,
            "price": np.where(np.arange(n_listings) % 10 == 9, np.nan, price.round()),
        }
    ).reindex(columns=MODELLED_LISTINGS.names)
    return listings.assign(
        recommended_price=estimate, price_low=0.7 * estimate, price_high=1.4 * estimate
    )


def fitted(listings, root, **settings):
    modelled = listings[MODELLED_LISTINGS.names].dropna(axis="columns", how="all")
    given = {
        MODELLED_LISTINGS: modelled,
        CLEANED_LISTINGS: modelled.dropna(subset="price"),
        PRICE_ESTIMATES: listings.filter(PRICE_ESTIMATES.names),
    }
    return build(STEPS, root, given=given, **settings)


def quoted(result, places):
    with result.reader() as tables:
        return predict_bins(tables, with_city_areas(tables, places))


@pytest.fixture(scope="module")
def north(tmp_path_factory):
    root = tmp_path_factory.mktemp("north")
    return fitted(city(), root, bin_edges=EDGES, bin_area=" NORTH", forest_min_leaf=5)


def test_price_bins_holds_the_priced_listings_in_the_area_and_range(north):
    expected = city().query("neighbourhood_group == 'North' and 50 <= price <= 250")
    binned = north["price_bins"]
    assert binned["listing_id"].tolist() == expected["listing_id"].tolist()
    cut = pd.cut(expected["price"], EDGES, labels=False, include_lowest=True)
    assert binned["price_bin"].tolist() == cut.tolist()
    assert binned["price"].between(binned["bin_low"], binned["bin_high"]).all()


def test_every_listing_in_the_area_gets_a_bin_priced_or_not(north):
    predicted = north["bin_predictions"]
    expected = city().query("neighbourhood_group == 'North'")
    assert predicted["listing_id"].tolist() == expected["listing_id"].tolist()
    shares = np.stack(predicted["probabilities"])
    assert shares.sum(axis=1) == pytest.approx(1, abs=1e-5)
    assert np.allclose(
        predicted["bin_probability"], shares[predicted.index, predicted["price_bin"]]
    )


def test_scores_confusion_and_tuning_all_describe_the_stored_predictions(north):
    both = north["price_bins"].merge(north["bin_predictions"], on="listing_id")
    miss = (both["price_bin_x"] - both["price_bin_y"]).abs()
    scores = north["forest_scores"].query("segment == 'all'").set_index("metric")
    assert scores["value"].to_dict() == pytest.approx(
        {
            "accuracy": (miss == 0).mean(),
            "within_one_bin": (miss <= 1).mean(),
            "mean_bin_error": miss.mean(),
        }
    )
    matrix = north["forest_confusion"]["n_listings"].to_numpy().reshape(4, 4)
    assert np.array_equal(matrix, pd.crosstab(both["price_bin_x"], both["price_bin_y"]))
    (selected,) = north["forest_tuning"].query("is_selected").itertuples()
    assert selected.validation_accuracy == pytest.approx((miss == 0).mean())
    assert selected.baseline_accuracy == pytest.approx(scores["baseline_value"]["accuracy"])
    assert selected.validation_accuracy > 0.7 > 0.4 > selected.baseline_accuracy
    assert north["forest_model"]["tree"].nunique() == selected.n_trees
    assert north.checks["forest_beats_baseline"].passed


def test_one_deep_tree_overfits_and_the_curve_shows_it(north):
    tuning = north["forest_tuning"]
    assert len(tuning) == 5 * 5
    tree = tuning.query("n_trees == 1").set_index("max_depth")
    assert tree["train_accuracy"].is_monotonic_increasing
    assert tree["train_accuracy"][10] > 0.97 > 0.85 > tree["validation_accuracy"][10]


def test_importance_finds_what_sets_the_price(north):
    top = north["forest_features"].nlargest(2, "importance")["feature"]
    assert top.tolist() == ["recommended_price", "minimum_nights"]


def test_every_plot_draws(north):
    figures = [plot for report in north.reports.values() for plot in report.plots]
    assert [png(figure)[:4] for figure in figures] == [b"\x89PNG"] * 4


def test_a_bar_is_as_wide_as_its_bin_and_its_area_is_its_listings(north):
    with north.reader() as tables:
        bars = plots.bin_counts(tables, "USD").axes[0].patches
    assert [bar.get_width() for bar in bars] == [30, 30, 40, 100]
    areas = [bar.get_width() * bar.get_height() / 10 for bar in bars]
    assert areas == pytest.approx(north["bin_ranges"]["n_listings"].tolist())


def test_the_tuning_plot_shows_the_score_that_selects(north):
    with north.reader() as tables:
        *curves, selected = plots.tuning_curves(tables).axes[2].lines
    assert selected.get_ydata()[0] == min(min(curve.get_ydata()) for curve in curves)


def test_chances_are_given_for_the_bin_of_a_price_and_those_beside_it(north):
    chances = pd.Series([[0.1, 0.2, 0.3, 0.4]] * 3 + [None])
    with north.reader() as tables:
        texts = nearby_chances(tables, chances, pd.Series([110, 50, 251, 100]))
    assert texts.fillna("").tolist() == [
        "50 to 80: 10%; 80 to 110: 20%; 110 to 150: 30%",
        "50 to 80: 10%; 80 to 110: 20%",
        "",
        "",
    ]


def test_new_places_get_a_bin_only_inside_the_area(north):
    places = city(400, seed=1).dropna(subset="price").set_index("listing_id", drop=False)
    predicted = quoted(north, places.assign(price=np.nan))
    assert predicted["price_bin"].notna().equals(places["neighbourhood_group"] == "North")
    actual = pd.cut(places["price"], EDGES, labels=False, include_lowest=True)
    assert (predicted["price_bin"] == actual)[actual.notna()].mean() > 0.7


def test_a_place_with_no_area_takes_that_of_its_nearest_listing(north):
    places = city(3).assign(latitude=[30.09, 30.01, np.nan], room_type="Yurt")
    places = places.assign(neighbourhood_group=None, neighbourhood=["Unheard of", None, None])
    assert quoted(north, places)["price_bin"].notna().tolist() == [True, False, False]
    assert quoted(north, places[1:])["price_bin"].isna().all()


def test_a_hosts_prices_do_not_shape_its_own_predicted_bins(tmp_path):
    listings = city(300)
    changed = listings.assign(price=listings["price"].mask(listings["host_id"] == "4", 249))
    fixed = {"bin_edges": [1, *EDGES, 999], "forest_trees": [10], "forest_depths": [6]}
    before, after = (
        np.stack(fitted(rows, tmp_path / name, **fixed)["bin_predictions"]["probabilities"])
        for name, rows in (("before", listings), ("after", changed))
    )
    assert np.array_equal(before[12:15], after[12:15])
    assert not np.array_equal(before, after)


def test_row_order_changes_nothing(north, tmp_path):
    shuffled = city().sample(frac=1, random_state=0)
    again = fitted(shuffled, tmp_path, bin_edges=EDGES, bin_area="North", forest_min_leaf=5)
    for name in ("forest_model", "forest_tuning", "bin_predictions"):
        pd.testing.assert_frame_equal(again[name], north[name])


def test_a_reloaded_forest_predicts_the_same(tmp_path):
    features, labels = problem(0, 300, missing=0.3)
    forest = grow_forest(features, labels, 4, n_trees=10, max_depth=8)

    @step(writes=[FOREST_MODEL])
    def store(run: Run, settings: Settings):
        run.tables.write(FOREST_MODEL, node_rows(forest, list("abcd")))

    with build([store], tmp_path).reader() as tables:
        reloaded = stored_forest(tables, list("dcba"))
    new = problem(1, missing=0.3)[0]
    assert np.array_equal(probabilities(reloaded, new[:, ::-1]), probabilities(forest, new))


def test_an_unknown_area_is_refused_with_the_areas_there_are(tmp_path):
    with pytest.raises(UserError, match=r"'Norht'.*North, South.*Hill, Mill, Quay"):
        fitted(city(50), tmp_path, bin_area="Norht")


def test_a_neighbourhood_can_be_the_area(tmp_path):
    listings = city(200)
    result = fitted(listings, tmp_path, bin_area="hill")
    assert len(result["bin_predictions"]) == (listings["neighbourhood"] == "Hill").sum()


@pytest.mark.parametrize(
    ("change", "note"),
    [
        ({}, ""),
        ({"room_type": "Private room"}, ""),
        (dict.fromkeys(["host_id", "neighbourhood", "neighbourhood_group", "minimum_nights"]), ""),
        ({"host_id": "1"}, "too few hosts"),
        ({"price": 100.0}, "one bin"),
    ],
)
def test_a_small_or_plain_city_still_gets_bins(tmp_path, change, note):
    listings = city(50).assign(**change)
    result = fitted(listings, tmp_path)
    assert len(result["bin_predictions"]) == 50
    assert quoted(result, listings)["price_bin"].notna().all()
    assert note in " ".join(result.reports["forest_model"].notes)


@pytest.mark.parametrize(("n_listings", "edges"), [(1, None), (12, None), (60, [1e4, 2e4, 3e4])])
def test_too_few_binned_listings_give_a_note_and_no_forest(tmp_path, n_listings, edges):
    fitted(city(60), tmp_path)
    result = fitted(city(n_listings), tmp_path, bin_edges=edges)
    assert result["forest_model"].empty
    assert "needs 20 listings" in result.reports["forest_model"].notes[0]
    assert result.checks["no_empty_bin"].passed == (edges is None)
    assert quoted(result, city(2))["price_bin"].isna().all()


def test_a_city_without_price_estimates_has_bins_but_no_forest(tmp_path):
    listings = city(60).filter(MODELLED_LISTINGS.names).dropna(axis="columns", how="all").dropna()
    result = build(STEPS, tmp_path, given={MODELLED_LISTINGS: listings, CLEANED_LISTINGS: listings})
    assert len(result["price_bins"]) == len(listings)
    assert result["bin_predictions"].empty
