import shutil

import numpy as np
import pandas as pd
import pytest

from pricing_assets.conversion.bids.steps import bid_plan
from pricing_assets.conversion.forecast.tables import FORECAST_TERMS
from pricing_assets.conversion.quote import quote_pair
from pricing_assets.pipeline.standalone import build
from pricing_assets_tests.conversion.markets import PAIR, SCORING, metrics_of, run, small_market

METRICS, HOTELS, MARKET = small_market()
SMALL = METRICS[METRICS["date"] <= "2023-08-03"]


@pytest.fixture
def replan(ordinary, tmp_path):
    home = shutil.copytree(ordinary.home.root, tmp_path / "home", symlinks=True)
    return lambda **settings: build([bid_plan], home, **settings)


def test_a_free_bid_is_the_profit_maximum_within_the_limit_on_change(replan):
    plan = replan(bid_elasticity=2, max_bid_change_pct=30)["bid_plan"]

    busy = plan[~plan["reason"].str.contains("only|last click|no booking")]
    assert len(busy) > 100
    cpc = busy["recent_cpc"]
    np.testing.assert_allclose(
        busy["bid"], (busy["click_value"] * 2 / 3).clip(0.7 * cpc, 1.3 * cpc), atol=0.013
    )
    assert (plan["bid"].dropna() == plan["bid"].dropna().round(2)).all()
    assert plan["bid_change_pct"].abs().max() <= 30
    np.testing.assert_allclose(busy["expected_cost"], busy["expected_clickouts"] * busy["bid"])
    assert (plan.drop(busy.index)["bid_change_pct"] <= 0).all()


def test_the_budget_is_spent_and_beats_an_even_cut_in_truth(replan):
    truth = MARKET.next_day.astype(dict.fromkeys(PAIR, str))
    budget = 0.8 * truth["true_clickouts"] @ truth["true_cpc"]

    result = replan(daily_budget=budget)

    plan = result["bid_plan"].merge(truth)
    assert 0.995 * budget < plan["expected_cost"].sum() <= budget
    assert plan["reason"].str.contains("within the daily budget").any()

    def profit(bids):
        clicks = plan["true_clickouts"] * bids / plan["true_cpc"]
        return clicks @ (plan["true_rate"] * plan["true_value"] - bids)

    assert profit(plan["bid"]) > 1.1 * profit(plan["true_cpc"] * 0.8**0.5)
    curve = result["bid_curve"].set_index("bids")
    assert curve.at["plan", "expected_profit"] == pytest.approx(plan["expected_profit"].sum())


def test_the_return_target_is_met_and_an_impossible_budget_pauses_pairs(replan):
    plan = replan(target_roas=3.5)["bid_plan"]
    assert 3.5 <= plan["expected_revenue"].sum() / plan["expected_cost"].sum() < 3.51

    starved = replan(daily_budget=20)

    assert 19 < starved["bid_plan"]["expected_cost"].sum() <= 20
    running = starved["bid_plan"].query("bid > 0")["reason"]
    assert running.str.contains("no room for more within the daily budget").any()
    assert "are paused" in starved.checks["bid_limits_can_be_kept"].detail


@pytest.mark.parametrize("response", [1, 0], ids=["bids moved", "only prices moved"])
def test_spend_is_right_after_days_of_changed_bids(tmp_path, response):
    factors = dict(zip("abcdefgh", [1.5, 0.5, 1.3, 0.6] * 2, strict=True))
    days = metrics_of(*((day, hotel, "x", 400, 20) for day in range(1, 13) for hotel in factors))
    price = days["hotel_id"].map(factors).where(days["date"] >= "2023-08-11", 1)
    clicks = (400 * price**response).round()
    metrics = days.assign(
        n_clickouts=clicks, n_bookings=clicks / 20, cost=clicks * price, revenue=3 * clicks
    )

    result = run(tmp_path, metrics, None, SCORING, daily_budget=3000, backtest_days=1)

    plan = result["bid_plan"]
    if response:
        np.testing.assert_allclose(plan["expected_clickouts"], 400 * plan["bid"], rtol=0.02)
    else:
        at_recent_cpc = plan["expected_clickouts"] * plan["recent_cpc"] / plan["bid"]
        np.testing.assert_allclose(at_recent_cpc, 400, rtol=0.01)


def test_a_cautious_cut_names_the_lower_value_that_it_rests_on(ordinary):
    plan = ordinary["bid_plan"].query("bid < recent_cpc - 0.01 and click_value > 2.5 * recent_cpc")

    assert len(plan)
    assert plan["reason"].str.contains("its being worth only").all()


def test_pooled_values_beat_each_hotels_own_mean_and_the_markets(ordinary):
    values = ordinary["bid_plan"].merge(MARKET.next_day.astype(dict.fromkeys(PAIR, str)))
    sums = METRICS.groupby("hotel_id")[["revenue", "n_bookings"]].sum()
    overall = sums["revenue"].sum() / sums["n_bookings"].sum()
    own = values["hotel_id"].map(sums["revenue"] / sums["n_bookings"]).fillna(overall)

    ours, *naive = (
        np.square(np.log(value / values["true_value"])).mean()
        for value in (values["booking_value"], own, overall)
    )

    assert ours < min(naive)
    assert set(values["value_source"]) == {"revenue"}


def test_without_costs_a_bid_rests_on_the_hotels_value_or_else_the_setting(tmp_path):
    hotels = HOTELS.assign(booking_value=np.where(HOTELS["hotel_id"] == "1", 200, np.nan))
    metrics = SMALL.drop(columns=["cost", "revenue"])

    result = run(
        tmp_path, metrics, hotels, SCORING, booking_value=40, target_roas=4, daily_budget=10
    )

    plan = result["bid_plan"]
    sources = plan.groupby(plan["hotel_id"] == "1")[["booking_value", "value_source"]].agg(set)
    assert sources.to_numpy().tolist() == [[{40}, {"setting"}], [{200}, {"hotel"}]]
    assert 0.249 < (plan["bid"] / plan["click_value"]).max() <= 1 / 4
    assert plan["expected_cost"].isna().all()
    assert plan["reason"].str.contains("no cost").all()
    assert "needs a cost column" in result.checks["bid_limits_can_be_kept"].detail


def test_a_stated_value_takes_over_once_the_exports_leave_revenue_out(tmp_path):
    metrics = SMALL.assign(revenue=SMALL["revenue"].where(SMALL["date"] < "2023-08-03"))

    plan = run(tmp_path, metrics, HOTELS, SCORING, booking_value=9)["bid_plan"]

    assert set(plan["booking_value"]) == {9}


def test_only_a_booking_value_that_looks_like_a_margin_is_pointed_out(ordinary, tmp_path):
    home = shutil.copytree(ordinary.home.root, tmp_path / "home", symlinks=True)
    terms = ordinary["forecast_terms"].assign(booking_value=9)

    low = build([bid_plan], home, given={FORECAST_TERMS: terms})

    assert "set margin_pct" in low.checks["bid_limits_can_be_kept"].detail
    assert ordinary.checks["bid_limits_can_be_kept"].passed


def test_without_values_todays_spend_goes_where_it_wins_more_bookings(tmp_path):
    result = run(tmp_path, SMALL.drop(columns="revenue"), HOTELS, SCORING)

    curve = result["bid_curve"].set_index("bids")
    plan, today = curve.loc["plan"], curve.loc["current"]
    assert 0.995 < plan["expected_cost"] / today["expected_cost"] <= 1
    assert plan["expected_bookings"] > today["expected_bookings"]
    assert pd.isna(plan["expected_profit"])
    with result.reader() as tables:
        quote = quote_pair(tables, "new", "new")
    assert 0.5 <= quote["bid"] / quote["recent_cpc"] <= 1
    assert f"of clicks book, and similar pairs pay {quote['recent_cpc']:.2f}" in quote["reason"]


def test_with_neither_there_is_no_bid_and_the_reason_says_what_to_add(tmp_path):
    plan = run(tmp_path, SMALL.drop(columns=["cost", "revenue"]), None, SCORING)["bid_plan"]

    assert plan["bid"].isna().all()
    assert plan["reason"].str.contains("booking_value").all()
