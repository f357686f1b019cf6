import numpy as np
import pandas as pd
import pytest
import shapely
from scipy.spatial import cKDTree

from pricing_assets.algorithms.geostat.projection import Projection
from pricing_assets.errors import UserError
from pricing_assets.listings.outliers.steps import find_outliers
from pricing_assets.listings.price_map.steps import STEPS
from pricing_assets.listings.raw.tables import NEIGHBOURHOOD_SHAPES
from pricing_assets.listings.simulation.city import location_effect, simulate_city
from pricing_assets.pipeline.charts import png
from pricing_assets_tests.listings.spatial import build_city, town
from pricing_assets_tests.support import build


def build_map(root, listings, **settings):
    return build_city(root, listings, STEPS, **settings)


def widest_gap(result):
    """The furthest that any cell lies from a kept listing, in metres."""
    kept, cells = (
        result[name][["latitude", "longitude"]].to_numpy().T
        for name in ("cleaned_listings", "kriging_grid")
    )
    projection = Projection.around(*kept)
    return cKDTree(projection.to_metres(*kept)).query(projection.to_metres(*cells))[0].max()


def draw_all(result):
    return [png(plot) for report in result.reports.values() for plot in report.plots]


@pytest.fixture(scope="module")
def austin(tmp_path_factory):
    return build_map(tmp_path_factory.mktemp("austin"), simulate_city(), currency="USD")


def test_the_map_recovers_the_simulated_field_within_its_stated_error(austin):
    cells = austin["kriging_grid"]
    truth = location_effect(cells["latitude"], cells["longitude"])
    assert np.corrcoef(np.log(cells["price"]), truth)[0, 1] > 0.75
    errors = np.log(cells["price"]) - truth
    is_within = np.abs(errors - errors.mean()) < np.log1p(cells["price_error_pct"] / 100)
    assert 0.65 < is_within.mean() < 0.92
    assert (cells["price_low"] < cells["price"]).all()
    assert (cells["price"] < cells["price_high"]).all()
    assert widest_gap(austin) < 1000


def test_the_best_model_is_selected_and_beats_the_baseline(austin):
    fits = austin["variogram_fit"]
    [selected] = fits.query("is_selected").itertuples()
    assert set(fits["model"]) == {"exponential", "spherical", "matern"}
    assert selected.held_out_rmse == fits["held_out_rmse"].min() < 0.9 * selected.baseline_rmse
    assert 73 < selected.coverage_pct < 87
    assert all(outcome.passed for outcome in austin.checks.values())


def test_the_map_says_what_it_prices_and_its_names_do_not_overlap(austin):
    figure = austin.reports["kriging_grid"].plots[0]
    assert len(draw_all(austin)) == 8
    assert any("Entire home/apt" in text.get_text() for text in figure.texts)
    assert "USD" in figure.axes[1].get_ylabel()
    names = figure.axes[0].texts
    boxes = [name.get_window_extent() for name in names]
    assert "Downtown" in [name.get_text() for name in names]
    assert all(box.count_overlaps(boxes) == 1 for box in boxes)


def test_row_order_changes_nothing(austin, tmp_path):
    shuffled = build_map(tmp_path, simulate_city().sample(frac=1, random_state=0), currency="USD")
    for name in ("outlier_tuning", "listing_outliers", "variogram_fit", "kriging_grid"):
        pd.testing.assert_frame_equal(shuffled[name], austin[name], check_exact=True)


def test_the_mix_of_room_types_is_not_taken_for_location(tmp_path):
    # Homes ask twice what rooms do, and the east, where most homes are, twice what the west does.
    west, east = town(400).assign(price=100), town(400, east=20_000, seed=1).assign(price=200)
    for side, rooms in ((west, 320), (east, 80)):
        side.loc[: rooms - 1, ["room_type", "price"]] = "Private room", side["price"][0] // 2
    result = build_map(tmp_path, pd.concat([west, east]), map_room_type="Entire home/apt")
    cells = result["kriging_grid"]
    medians = cells.groupby(cells["longitude"] > 9.13)["price"].median()
    assert medians.tolist() == pytest.approx([100, 200], rel=0.05)


def test_one_hosts_block_of_flats_does_not_set_the_price_of_the_area(tmp_path):
    block = town(100, spread=0, east=50, seed=1).assign(host_id="agency", price=220)
    cells = build_map(tmp_path, pd.concat([town(400), block]))["kriging_grid"]
    assert cells["price"].max() < 125


def test_a_cluster_on_another_continent_stays_off_the_map(tmp_path):
    result = build_map(tmp_path, pd.concat([town(500), town(30, east=6e6, seed=1)]))
    assert result["kriging_grid"]["longitude"].between(8.9, 9.1).all()
    assert "too far out" in result.reports["kriging_grid"].notes[0]


def test_of_several_cities_in_one_file_the_largest_is_mapped(tmp_path):
    cities = [town(100 + 10 * n, east=(2 - n) * 400_000, seed=n) for n in range(3)]
    result = build_map(tmp_path, pd.concat(cities))
    assert result["kriging_grid"]["longitude"].between(8.9, 9.1).all()
    assert "folder of its own" in result.reports["kriging_grid"].notes[0]


@pytest.mark.parametrize(("chosen", "price"), [(None, 100), ("monthly", 40)])
def test_nightly_and_monthly_lets_are_mapped_apart(tmp_path, chosen, price):
    nightly = town(60).assign(price=100, minimum_nights=2)
    monthly = town(90, seed=1).assign(price=40, minimum_nights=31)
    cells = build_map(tmp_path, pd.concat([nightly, monthly]), map_let_type=chosen)["kriging_grid"]
    assert set(cells["let_type"]) == {chosen or "nightly"}
    np.testing.assert_allclose(cells["price"], price)


def test_cells_drawn_from_their_centres_and_size_tile_the_land(austin):
    cells = austin["kriging_grid"]
    half = cells["cell_size_m"] / 2 / 111_195.08
    wide = half / np.cos(np.radians(cells["latitude"]))
    x, y = cells["longitude"], cells["latitude"]
    squares = shapely.box(x - wide, y - half, x + wide, y + half)
    assert shapely.union_all(squares).area == pytest.approx(shapely.area(squares).sum(), rel=1e-6)
    assert np.diff(np.unique(y.round(9))).min() == pytest.approx(2 * half[0], rel=1e-5)


def test_maps_outline_the_neighbourhoods_that_have_shapes(tmp_path):
    halves = shapely.box([8.98, 9], 44.99, [9, 9.02], 45.01)
    shapes = pd.DataFrame(
        {"neighbourhood": ["West", "East"], "geometry": shapely.to_geojson(halves)}
    )
    build_city(tmp_path, town(40))
    result = build([find_outliers, *STEPS], tmp_path / "home", given={NEIGHBOURHOOD_SHAPES: shapes})
    maps = [*result.reports["kriging_grid"].plots, *result.reports["listing_outliers"].plots]
    assert len(maps) == 3
    for figure in maps:
        west, east = figure.axes[0].collections[1].get_segments()
        assert np.ptp(west, axis=0) == pytest.approx([1577, 2223], rel=0.01)
        assert west[:, 0].max() == pytest.approx(east[:, 0].min(), abs=1)


SMALL_CITIES = {
    "50 listings": town(50),
    "5 listings": town(5),
    "identical prices": town(80).assign(price=100),
    "one point": town(80, spread=0),
    "one host": town(80).assign(host_id="only"),
    "no hosts": town(80).drop(columns="host_id"),
    "odd names": town(80).assign(neighbourhood=["$x^{2$ <b>", "東京", "a" * 90, None] * 20),
}


@pytest.mark.parametrize("name", SMALL_CITIES)
def test_a_small_or_degenerate_city_gets_a_sensible_map(tmp_path, name):
    city = SMALL_CITIES[name]
    result = build_map(tmp_path, city)
    cells = result["kriging_grid"]
    assert len(result["cleaned_listings"]) >= 0.95 * len(city)
    assert len(cells)
    assert cells["price"].between(70, 140).all()
    is_spread = cells["price_high"] / cells["price_low"] > 1.3
    assert (is_spread == (city["price"].nunique() > 1)).all()
    assert draw_all(result)


def test_one_agencys_map_is_tested_on_held_out_listings(tmp_path):
    fits = build_map(tmp_path, town(200).assign(host_id="only"))["variogram_fit"]
    assert fits["n_held_out"].between(20, 60).all()
    assert fits["held_out_rmse"].between(0.2, 0.4).all()


@pytest.mark.parametrize("count", [1, 2])
def test_too_few_listings_get_no_map_and_a_note(tmp_path, count):
    result = build_map(tmp_path, town(count))
    assert len(result["cleaned_listings"]) == count
    assert result["kriging_grid"].empty
    assert "needs 3 listings" in result.reports["kriging_grid"].notes[0]
    assert draw_all(result)


def test_an_unknown_room_type_is_refused_with_the_known_ones(tmp_path):
    with pytest.raises(UserError, match=r"map_room_type.*Entire home/apt"):
        build_map(tmp_path, town(20), map_room_type="Castle")


@pytest.mark.slow
def test_one_listing_in_spain_leaves_the_map_on_austin(tmp_path):
    result = build_map(tmp_path, "awkward/one-listing-abroad.csv")
    assert result["listing_outliers"]["reason"].tolist().count("far_away") == 1
    assert result["cleaned_listings"]["longitude"].max() < -97
    assert result["kriging_grid"]["longitude"].between(-98.3, -97.3).all()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("file", "reach"), [("nyc/AB_NYC_2019.csv.gz", 400), ("tasmania/2024-08-07.csv.gz", 3000)]
)
def test_real_maps_keep_to_the_land_and_are_honest(tmp_path, file, reach):
    result = build_map(tmp_path, f"listings/{file}")
    [selected] = result["variogram_fit"].query("is_selected").itertuples()
    assert selected.held_out_rmse < selected.baseline_rmse
    assert 76 < selected.coverage_pct < 84
    assert widest_gap(result) < reach
