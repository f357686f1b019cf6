import pandas as pd
import pytest

from pricing_assets.listings.outliers.steps import clean_listings
from pricing_assets.listings.outliers.tables import LISTING_OUTLIERS
from pricing_assets.listings.raw.tables import MODELLED_LISTINGS
from pricing_assets.listings.simulation.city import simulate_city
from pricing_assets_tests.listings.spatial import build_city, town
from pricing_assets_tests.support import build


def test_every_row_is_kept_an_outlier_or_rejected(tmp_path):
    city = simulate_city(800)
    city = pd.concat([city, city[:2], city[2:3].assign(id=1, latitude=None)])
    result = build_city(tmp_path, city)

    removed = result["listing_outliers"].query("is_removed")
    kept = result["cleaned_listings"]
    assert {"isolated", "expensive", "placeholder"} <= set(removed["reason"])
    assert len(kept) + removed["listing_id"].nunique() + len(result["rejected_listings"]) == 803
    assert result["outlier_limits"]["n_removed"].sum() == len(removed)
    assert result["outlier_tuning"].query("is_selected")["neighbours"].tolist() == [25]
    assert result.checks["every_row_accounted_for"].value == 0


def test_the_preview_starts_with_removed_listings_of_each_kind(tmp_path):
    reasons = ["placeholder"] * 12 + ["expensive"] * 12 + ["sparse_area"] * 12
    flags = pd.DataFrame({"reason": [*reasons, "cheap", "isolated", "far_away"], "rule": "price"})
    flags = flags.assign(
        listing_id=flags.index, value=100 - flags.index, is_removed=flags["reason"] != "sparse_area"
    )

    with build([], tmp_path, given={LISTING_OUTLIERS: flags}).reader() as tables:
        first = tables.frame(f"FROM listing_outliers {LISTING_OUTLIERS.preview} LIMIT 7")

    assert set(first["reason"]) == {"placeholder", "expensive", "cheap", "isolated", "far_away"}


def test_a_row_that_goes_missing_blocks_the_run(tmp_path):
    modelled = build_city(tmp_path, town(40))["modelled_listings"]
    with pytest.raises(AssertionError, match="not exactly one of kept"):
        build([clean_listings], tmp_path / "home", given={MODELLED_LISTINGS: modelled[1:]})


def test_an_empty_list_turns_tuning_off(tmp_path):
    result = build_city(tmp_path, town(60), outlier_neighbours=7, outlier_neighbours_tried=[])
    assert result["outlier_tuning"]["neighbours"].tolist() == [7]


@pytest.mark.slow
def test_new_york_has_the_reference_limit_and_keeps_its_boroughs(tmp_path):
    result = build_city(tmp_path, "listings/nyc/AB_NYC_2019.csv.gz")
    limits = result["outlier_limits"].query("rule == 'distance'").iloc[0]
    expected = {
        "neighbours": 25,
        "median": 90.1,
        "mad_high": 44.9,
        "upper_limit": 449.1,
        "n_flagged": 2379,
    }
    assert limits[list(expected)].to_dict() == pytest.approx(expected, abs=0.05)

    removed = result["listing_outliers"].query("rule == 'distance' and is_removed")["listing_id"]
    listings = result["modelled_listings"]
    assert (
        listings["listing_id"].isin(removed).groupby(listings["neighbourhood_group"]).mean().max()
        < 0.05
    )


@pytest.mark.slow
def test_bostons_placeholder_hotel_rooms_are_removed(tmp_path):
    result = build_city(tmp_path, "listings/boston/2025-06-19.csv.gz")
    assert (
        result["listing_outliers"].query("rule == 'price' and value >= 10000")["reason"].tolist()
        == ["placeholder"] * 43
    )
    assert result["cleaned_listings"]["price"].max() < 10_000
    assert (result["cleaned_listings"]["room_type"] == "Hotel room").sum() == 5


@pytest.mark.slow
def test_king_island_keeps_nine_in_ten_of_its_listings(tmp_path):
    kept = build_city(tmp_path, "listings/tasmania/2024-08-07.csv.gz")["cleaned_listings"]
    assert (kept["neighbourhood"] == "King Island").sum() >= 36
