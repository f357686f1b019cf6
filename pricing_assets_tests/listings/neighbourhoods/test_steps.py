import numpy as np
import pandas as pd
import pytest

from pricing_assets.listings.neighbourhoods.steps import STEPS
from pricing_assets.listings.raw.steps import load_listings
from pricing_assets.pipeline.charts import png
from pricing_assets_tests.support import build


def snapshot(n_listings=80):
    random = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "id": 1000 + np.arange(n_listings),
            "neighbourhood": np.where(np.arange(n_listings) % 2, "Hill $1", "Quay $2"),
            "latitude": 41 + np.arange(n_listings) / 100,
            "longitude": 2.5,
            "room_type": "Private room",
            "price": random.integers(50, 200, n_listings) * 10.0,
        }
    )


def summarised(root, settings=(), **snapshots):
    """Snapshots are named by year, as y2021."""
    folder = root / "files"
    folder.mkdir()
    for name, rows in snapshots.items():
        rows.to_csv(folder / f"{name[1:]}-01-01.csv", index=False)
    return build([load_listings, *STEPS], root / "home", folder=folder, **dict(settings))


def test_percentiles_equal_numpys_and_leave_out_placeholders_and_zeros(tmp_path):
    real = snapshot()
    false = snapshot(6).assign(id=range(6), price=[0, 1, 99_999, 50_000, 50_000, np.nan])
    hotels = snapshot(9).assign(id=range(10, 19), room_type="Hotel room", price=400_000)
    rows = summarised(tmp_path, y2021=pd.concat([real, false, hotels]))["neighbourhood_prices"]
    assert rows["n_listings"].tolist() == [40, 40]
    expected = [np.percentile(p, [25, 50, 75, 90]) for _, p in real.groupby("neighbourhood").price]
    np.testing.assert_allclose(rows[["p25", "p50", "p75", "p90"]], expected)
    assert rows["same_listing_change_pct"].isna().all()


def test_change_follows_the_same_listings_since_the_last_priced_snapshot(tmp_path):
    first = snapshot()
    stayed = first[:40].assign(price=first["price"] * 1.1)
    stayed.loc[0, "price"] = 999_999
    newcomers = first.assign(id=first["id"] + 500, price=4000.0)
    result = summarised(
        tmp_path, y2021=first, y2022=first.assign(price=None), y2023=pd.concat([stayed, newcomers])
    )
    rows = result["neighbourhood_prices"]
    assert rows["snapshot_date"].dt.year.tolist() == [2021, 2021, 2023, 2023]
    assert rows["previous_snapshot_date"][2:].dt.year.tolist() == [2021, 2021]
    assert rows["n_same_listings"].tolist() == [0, 0, 20, 19]
    assert rows["same_listing_change_pct"][2:].tolist() == pytest.approx([10, 10])
    (plot,) = result.reports["neighbourhood_prices"].plots
    assert len(plot.axes) == 2
    assert png(plot).startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        (snapshot().drop(columns="id"),) * 2,
        (snapshot().assign(id="1.18E+18"),) * 2,
        (snapshot(), snapshot().assign(id=lambda rows: rows["id"] + 1)),
        (snapshot(), snapshot().assign(room_type="Entire home/apt")),
    ],
    ids=["no ids", "rounded ids", "ids of other places", "another room type"],
)
def test_no_change_is_stated_for_listings_not_known_to_be_the_same(tmp_path, earlier, later):
    rows = summarised(tmp_path, y2021=earlier, y2022=later)["neighbourhood_prices"]
    assert rows["n_listings"].sum() == 160
    assert rows["same_listing_change_pct"].isna().all()


def test_a_setting_lets_a_listing_move_further_and_stay_the_same(tmp_path):
    moved = snapshot().assign(longitude=2.51)  # by 840 m
    result = summarised(tmp_path, {"same_listing_distance_m": 900}, y2021=snapshot(), y2022=moved)
    assert result["neighbourhood_prices"]["n_same_listings"].sum() == 80


def test_a_file_without_neighbourhoods_is_one_area(tmp_path):
    result = summarised(tmp_path, y2021=snapshot(3).drop(columns=["id", "neighbourhood"]))
    (row,) = result["neighbourhood_prices"].itertuples()
    assert pd.isna(row.neighbourhood)
    assert row.n_listings == 3
    assert png(result.reports["neighbourhood_prices"].plots[0])


def test_monthly_lets_have_columns_of_their_own(tmp_path):
    nightly = snapshot(20).assign(price=143, minimum_nights=2, neighbourhood="Beach")
    monthly = snapshot(60).assign(id=range(60), price=60, minimum_nights=32)
    monthly["neighbourhood"] = ["Beach", "Campus"] * 30
    rows = summarised(tmp_path, y2021=pd.concat([nightly, monthly]))["neighbourhood_prices"]
    shown = rows[["neighbourhood", "n_listings", "p50", "n_monthly_listings", "monthly_p50"]]
    assert shown.fillna(-1).to_numpy().tolist() == [
        ["Beach", 20, 143, 30, 60],
        ["Campus", 0, -1, 30, 60],
    ]


def test_a_change_in_what_price_means_is_flagged_and_not_stated_as_a_rise(tmp_path):
    first = snapshot()
    quoted = first.assign(price=first["price"] * 1.25, price_quote_checkin_date="2026-05-01")
    later = quoted.assign(price=quoted["price"] * 1.1)
    result = summarised(tmp_path, y2024=first, y2025=quoted, y2026=later)
    rows = result["neighbourhood_prices"][::2]
    assert rows["price_basis_changed"].tolist() == [False, True, False]
    assert rows["same_listing_change_pct"].fillna(0).tolist() == pytest.approx([0, 0, 10])
    assert result["neighbourhood_markets"]["price_basis_changed"][::2].tolist() == [
        False,
        True,
        False,
    ]


def test_markets_count_entries_exits_nights_and_revenue(tmp_path):
    first = snapshot(10).assign(
        neighbourhood=["Closing"] + ["Hill"] * 9,
        price=100.0,
        minimum_nights=2,
        number_of_reviews=20,
        number_of_reviews_ltm=[5] * 9 + [0],
    )
    second = first[2:].assign(
        number_of_reviews=[24] * 7 + [20], number_of_reviews_ltm=[4] * 7 + [0]
    )
    second.loc[[2, 3], "price"] = [99_999, np.nan]  # both are valued at their earlier price
    newcomer = first[5:6].assign(id=1, price=200, number_of_reviews=3, number_of_reviews_ltm=3)
    result = summarised(tmp_path, y2021=first, y2022=pd.concat([second, newcomer]))
    columns = ["n_listings", "active_listings", "nights", "revenue", "entries", "exits"]
    rows = result["neighbourhood_markets"][[*columns, "nights_since_previous"]]
    assert rows.astype(float).fillna(-1).to_numpy().tolist() == [
        [1, 1, 30, 3000, -1, -1, -1],
        [9, 8, 240, 24_000, -1, -1, -1],
        [0, 0, 0, 0, 0, 1, 0],
        [9, 8, 7 * 24 + 18, 7 * 2400 + 3600, 1, 1, 7 * 24 + 18],
    ]
    assert [len(plot.axes) for plot in result.reports["neighbourhood_markets"].plots] == [4, 2]


def test_markets_leave_unknown_what_the_files_cannot_tell(tmp_path):
    bare = snapshot().drop(columns="id")
    rows = summarised(tmp_path, y2021=bare, y2022=bare[5:])["neighbourhood_markets"]
    assert rows["n_listings"].sum() == 155
    assert rows[["active_listings", "nights", "revenue", "entries", "exits"]].isna().all(axis=None)


def test_one_host_does_not_set_a_trend_and_a_few_hosts_state_none(tmp_path):
    first = snapshot(24).assign(
        neighbourhood=["Fenway"] * 20 + ["Hamlet"] * 4,
        host_id=["agency"] * 15 + [f"host {n}" for n in range(9)],
    )
    second = first.assign(price=first["price"] * ([0.8] * 15 + [1.02] * 5 + [3.9] * 4))
    result = summarised(tmp_path, y2021=first, y2022=second)
    fenway, hamlet = result["neighbourhood_prices"][2:].itertuples()
    assert (fenway.n_same_listings, fenway.n_same_hosts) == (20, 6)
    assert fenway.same_listing_change_pct == pytest.approx(2)
    assert np.isnan(hamlet.same_listing_change_pct)
    assert result["neighbourhood_markets"]["largest_host_pct"].tolist() == [75, 25] * 2


def test_figures_by_bedrooms_take_the_size_from_the_title_where_the_file_has_none(tmp_path):
    rows = snapshot(6).assign(
        neighbourhood="Hill",
        host_id=["a", "b", "c", "c", "d", "e"],
        name=["Sunny studio", "Flat", "Flat", "Flat", "Villa", "Flat"],
        bedrooms=[None, 2, 2, 2, 7, None],
        price=[80, 100, 120, 200, 250, 90],
        number_of_reviews_ltm=[10, 0, 5, 10, 1, 0],
    )
    found = summarised(tmp_path, y2021=rows)["neighbourhood_bedrooms"]
    shown = ["bedrooms", "n_listings", "median_price", "median_revenue", "largest_host_pct"]
    assert found[shown].astype(float).fillna(-1).round().to_numpy().tolist() == [
        [0, 1, 80, 60 * 80, 100],
        [2, 3, 120, (30 * 120 + 60 * 200) / 2, 67],
        [4, 1, 250, 6 * 250, 100],
        [-1, 1, 90, -1, 100],
    ]
