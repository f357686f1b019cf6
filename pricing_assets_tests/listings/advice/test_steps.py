import pandas as pd
import pytest

from pricing_assets.listings.advice.steps import STEPS
from pricing_assets.listings.bins.tables import BIN_PREDICTIONS, BIN_RANGES
from pricing_assets.listings.comparables.tables import COMPARABLE_LISTINGS
from pricing_assets.listings.outliers.tables import LISTING_OUTLIERS
from pricing_assets.listings.raw.tables import MODELLED_LISTINGS
from pricing_assets.listings.recommender.tables import PRICE_ESTIMATES
from pricing_assets.listings.revenue.tables import LISTING_REVENUE
from pricing_assets.pipeline.charts import png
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
