import pandas as pd
import pytest

from pricing_assets.listings.advice.steps import ADVICE_AGREES, STEPS
from pricing_assets.listings.bins.tables import BIN_PREDICTIONS, BIN_RANGES
from pricing_assets.listings.comparables.tables import COMPARABLE_LISTINGS
from pricing_assets.listings.outliers.tables import LISTING_OUTLIERS
from pricing_assets.listings.raw import steps as raw
from pricing_assets.listings.raw.tables import MODELLED_LISTINGS
from pricing_assets.listings.recommender.tables import PRICE_ESTIMATES
from pricing_assets.listings.revenue.tables import LISTING_REVENUE
from pricing_assets.pipeline.charts import png
from pricing_assets_tests.listings.nights.cities import DAY, listings_of, write_files
from pricing_assets_tests.support import build

IDS = pd.DataFrame({"listing_id": list("abcd")})
LISTINGS = IDS.assign(
    snapshot_date=pd.Timestamp("2025-06-19"),
    latitude=1.0,
    longitude=[1.0, 1.01, 1.02, 1.1],
    neighbourhood=[None, "Hill", "Quay", "Quay"],
    room_type="Entire home/apt",
    name=["Sunny 2BR", "b", "c", "d"],
    minimum_nights=1.0,
    minimum_nights_avg_ntm=[30.0, None, None, None],
    price=[150.0, 300.0, 400.0, 40_000.0],
)
GIVEN = {
    MODELLED_LISTINGS: LISTINGS,
    LISTING_OUTLIERS: IDS[3:].assign(rule="price", reason="placeholder"),
    PRICE_ESTIMATES: IDS.assign(
        recommended_price=[339.0, 339.0, 1500.0, 339.0], price_low=200, price_high=2000, reasons="x"
    ),
    LISTING_REVENUE: IDS.assign(expected_nights=[100.0, 50.0, 70.0, 0.0]),
    COMPARABLE_LISTINGS: pd.DataFrame(
        {"listing_id": "a", "rank": [1, 2], "price": [300, 400], "comparable_id": ["b", "c"]}
    ),
    BIN_RANGES: pd.DataFrame({"price_bin": [0, 1], "bin_low": [0, 400], "bin_high": [400, 1000]}),
    BIN_PREDICTIONS: IDS[IDS["listing_id"] != "b"].assign(price_bin=1),
}


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    return build(STEPS, tmp_path_factory.mktemp("city"), given=GIVEN)


def test_a_row_holds_all_that_a_report_needs(result):
    expected = {
        "name": "Sunny 2BR",
        "neighbourhood": "Hill",
        "bedrooms": 2,
        "minimum_nights": 30,
        "let_type": "monthly",
        "position": "under",
        "comparables_median_price": 350,
        "comparables_nights": 60,
        "verdict": "raise",
        "money_at_stake": (177 - 150) * 100,
        "advised_price": 177,
    }
    assert result["price_recommendations"].iloc[0][list(expected)].to_dict() == expected


def test_the_bin_is_the_recommended_prices_own(result):
    assert result["price_recommendations"]["price_bin"].fillna(-1).tolist() == [0, -1, -1, 0]


def test_a_placeholder_is_left_out_of_the_figures_and_plots(result):
    assert result["price_recommendations"]["verdict"][3] == "placeholder"
    report = result.reports["price_recommendations"]
    assert report.figures["over_pct"] == 0
    assert [png(plot)[:4] for plot in report.plots] == [b"\x89PNG"] * 2


def test_a_city_without_estimates_gets_a_note_and_a_warning(tmp_path):
    result = build(STEPS, tmp_path, given={MODELLED_LISTINGS: LISTINGS})
    assert result["price_recommendations"].empty
    assert result.checks["every_listing_recommended"].value == 4


def test_settings_for_an_unknown_listing_are_named(tmp_path):
    own = {"a": {"base_price": 200}, "typo": {"min_price": 90}, "unlisted": {"owner": "Ann"}}
    result = build(STEPS, tmp_path, given=GIVEN, listings=own)
    assert result.checks["configured_listings_exist"].detail == "typo"
    assert result["price_recommendations"]["advised_price"][0] == 200


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ("verdict AS verdict", None),
        ("'hold' AS verdict", "verdict against advised_price"),
        ("200 AS advised_price", "too large a step"),
        ("9 AS money_at_stake", "money at stake"),
        ("9 AS expected_nights", "nights"),
        ("9 AS recommended_price", "market price"),
        ("9 AS comparables_median_price", "comparables"),
    ],
)
def test_a_contradiction_is_found(result, change, fault):
    altered = f"SELECT * REPLACE ({change}) FROM temp.price_recommendations WHERE listing_id = 'a'"
    with result.reader() as tables:
        [(_, detail)] = tables.rows(
            f"WITH price_recommendations AS ({altered}) FROM (\n{ADVICE_AGREES.sql}\n)"
        )
    assert detail == (fault and f"Such as a: {fault}.")


def test_history_keeps_each_snapshots_advice_beside_what_followed(tmp_path):
    ids = pd.DataFrame({"listing_id": ["100", "101", "102", "103"]})
    given = {
        PRICE_ESTIMATES: ids.assign(
            recommended_price=100, price_low=50, price_high=200, reasons=""
        ),
        COMPARABLE_LISTINGS: ids[:1].assign(rank=1, comparable_id="101"),
    }

    def run(**options):
        steps = [*raw.STEPS, *STEPS]
        return build(steps, tmp_path, folder=tmp_path / "in", given=given, **options)

    first = listings_of(3, price=[200, 100, 100], number_of_reviews=[10, 20, 30])
    write_files(tmp_path / "in", first, None)
    run()
    later = listings_of(4, price=[180, None, 1, 90], number_of_reviews=[13, 21, 0, 0]).drop(2)
    write_files(tmp_path / "in", later, None, day=DAY + pd.Timedelta(days=90))
    assert len(run(is_trial=True)["advice_history"]) == 3

    history = run()["advice_history"].fillna({"next_price": 0, "nights_since": -1})
    assert history["listing_id"].tolist() == ["100", "101", "102", "100", "101", "103"]
    assert history["advised_price"].tolist() == [174, 100, 100, 160, 100, 90]
    assert history["next_price"].tolist() == [180, 0, 0, 0, 0, 0]
    assert history["nights_since"].tolist() == [18, 6, -1, -1, -1, -1]
    assert history["comparables_nights_since"][0] == 6

    (tmp_path / "in" / f"{DAY:%F}" / "listings.csv").unlink()
    history = run(forgotten=[f"{DAY:%F}/listings.csv"])["advice_history"]
    assert history["listing_id"].tolist() == ["100", "101", "103"]


def test_advice_is_for_the_newest_download_even_without_prices(tmp_path):
    first = listings_of(
        3, price=[200, 100, 100], availability_365=200, availability_60=6, bedrooms=2
    )
    write_files(tmp_path / "in", first, None)
    later = listings_of(4, price=None, availability_365=[0, 200, 200, 200]).drop(2)
    write_files(tmp_path / "in", later, None, day=DAY + pd.Timedelta(days=90))
    ids = pd.DataFrame({"listing_id": ["100", "101", "102", "103"]})
    estimates = ids.assign(recommended_price=100, price_low=50, price_high=200, reasons="")
    city = build(
        [*raw.STEPS, *STEPS], tmp_path, folder=tmp_path / "in", given={PRICE_ESTIMATES: estimates}
    )
    advice = city["price_recommendations"].set_index("listing_id")
    assert advice["verdict"].to_dict() == {"100": "not bookable", "101": "hold", "103": "no price"}
    assert advice["advised_price"].tolist() == [200, 100, 100]
    assert advice["bedrooms"].fillna(0).tolist() == [2, 2, 0]
    assert advice["unavailable_pct"].isna().all()


@pytest.mark.slow
def test_advice_is_nearer_to_what_hosts_ask_later_than_their_own_price_is():
    from benchmarks import advice_accuracy

    assert advice_accuracy.main() == 0
