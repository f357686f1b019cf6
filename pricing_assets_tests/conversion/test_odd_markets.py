from datetime import date

import pytest

from pricing_assets.conversion.alerts.plots import alert_timeline
from pricing_assets.conversion.bids.plots import profit_against_budget
from pricing_assets.conversion.forecast.plots import past_forecasts
from pricing_assets.conversion.outlook.plots import the_week
from pricing_assets.conversion.quote import quote_pair
from pricing_assets.errors import UserError
from pricing_assets.pipeline.charts import figure_of, png
from pricing_assets_tests.conversion.markets import PAIR, metrics_of, run, small_market

METRICS, HOTELS, _ = small_market(n_hotels=12, n_days=5)
USUAL = (0.3, 12)
# Metrics, hotels, and the bounds of a sensible median forecast in percent.
MARKETS = {
    "one day": (METRICS[METRICS["date"] == "2023-08-01"], HOTELS, USUAL),
    "two days": (METRICS[METRICS["date"] <= "2023-08-02"], HOTELS, USUAL),
    "a missing day": (METRICS[METRICS["date"] != "2023-08-04"], HOTELS, USUAL),
    "hotels without ratings, or missing": (METRICS, HOTELS[:6].assign(rating=None), USUAL),
    "no booking": (METRICS.assign(n_bookings=0), HOTELS, (0, 0.3)),
    "more bookings than clicks": (METRICS.assign(n_bookings=10**6), HOTELS, (99, 100)),
    "fractional bookings, no hotels": (
        METRICS.assign(n_bookings=METRICS["n_bookings"] * 0.9),
        None,
        USUAL,
    ),
    "refunds, credits and an absurd signal": (
        METRICS.assign(
            revenue=METRICS["revenue"] - 20, cost=METRICS["cost"] - 0.5, price_gap_pct=1e300
        ),
        HOTELS,
        USUAL,
    ),
    "a single click": (metrics_of((1, "$h_1^", "a", 1, 1)), None, (20, 90)),
    "days and pairs without clicks": (
        metrics_of((1, "g", "a", 0, 0), (2, "h", "a", 90, 3), (3, "h", "a", 0, 2)),
        None,
        USUAL,
    ),
    "billions of clicks": (
        metrics_of(*((day, "h", "a", 10**11, 2 * 10**9) for day in (1, 2, 3, 30))),
        None,
        (1.9, 2.1),
    ),
}
QUICK = (
    "one day",
    "a missing day",
    "no booking",
    "a single click",
    "days and pairs without clicks",
)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "name",
    [pytest.param(name, marks=[] if name in QUICK else pytest.mark.slow) for name in MARKETS],
)
def test_an_odd_market_gets_a_sensible_forecast(tmp_path, name):
    metrics, hotels, (low, high) = MARKETS[name]

    result = run(tmp_path, metrics, hotels)

    forecast = result["conversion_forecast"]
    assert len(forecast) == len(metrics[PAIR].drop_duplicates())
    assert (forecast["c2b_pct"] > 0).all()
    assert low < forecast["c2b_pct"].median() < high
    assert forecast["max_cpc"].isna().all()
    assert len(result["conversion_outlook"]) == 7 * len(result["bid_plan"]) == 7 * len(forecast)
    missing = {"a missing day": 1, "billions of clicks": 26}.get(name, 0)
    assert result.checks["no_day_is_missing"].value == missing
    with result.reader() as tables:
        assert 0 < quote_pair(tables, "new", "new")["c2b_pct"] < 100
    if name == "days and pairs without clicks":
        assert "No row after 2023-08-02" in result.reports["conversion_history"].notes[0]
    if name in ("a single click", "no booking"):
        assert result.reports["hurdle_models"].notes
        assert all(png(plot) for report in result.reports.values() for plot in report.plots)
        with result.reader() as tables:
            for plot in (alert_timeline, profit_against_budget, the_week, past_forecasts):
                assert png(figure_of(plot(tables)))


def test_without_any_click_the_message_says_so(tmp_path):
    with pytest.raises(UserError, match="no clickouts"):
        run(tmp_path, METRICS.assign(n_clickouts=0))


def test_as_of_before_the_data_names_the_first_day(tmp_path):
    with pytest.raises(UserError, match="metrics start on 2023-08-01"):
        run(tmp_path, METRICS, as_of=date(2023, 7, 1))
