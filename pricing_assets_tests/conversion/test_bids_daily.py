"""The plan in an account that has bids, and on the days after."""

import shutil

import numpy as np
import pandas as pd
import pytest

from pricing_assets.conversion.bids.pacing import spend_correction
from pricing_assets.conversion.bids.steps import bid_plan
from pricing_assets.conversion.bids.upload import upload_rows
from pricing_assets.conversion.raw.tables import (
    METRIC_FILE_DAYS,
    METRIC_LEDGER,
    RAW_METRICS,
    RENAMED_IDS,
)
from pricing_assets.errors import UserError
from pricing_assets.pipeline.standalone import build
from pricing_assets.subjects import CONVERSION
from pricing_assets.warehouse.published import reading
from pricing_assets_tests.conversion.accounts import WORTH, days_at, plan

START = days_at(0.8, 1, 10)  # 320 clicks and 256 of spend, for each of eight pairs a day


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    return plan(tmp_path_factory.mktemp("first"), START)


@pytest.fixture
def root(first, tmp_path):
    """A home with the plan for 11 August."""
    return shutil.copytree(first.home.root, tmp_path / "home", symlinks=True)


def uploaded(result):
    no_files = {t: pd.DataFrame(columns=t.names) for t in (METRIC_LEDGER, METRIC_FILE_DAYS)}
    build([], result.home.root, given=no_files, partition=result.partition)
    with reading(result.home, result.partition, CONVERSION.tables) as tables:
        return upload_rows(tables).fillna("").set_index("hotel_id")


def test_limits_and_words_are_measured_from_the_bid_and_not_from_the_price(tmp_path):
    rows = plan(tmp_path, days_at(0.8, 1, 10, price_share=0.5))["bid_plan"]

    # At second price the best bid is the worth itself, give or take a random step.
    assert rows["bid"].to_numpy() == pytest.approx(WORTH.clip(0.4, 1.2), rel=0.15)
    assert (rows["current_bid"] == 0.8).all()
    assert rows["recent_cpc"].to_numpy() == pytest.approx(0.4)
    assert rows["bid_change_pct"].to_numpy() == pytest.approx(100 * (rows["bid"] / 0.8 - 1))
    words = np.sign(rows["bid_change_pct"]).map({-1: "Lower", 0: "Hold", 1: "Raise"})
    assert list(rows["reason"].str.extract(r"(\w+)")[0]) == list(words)


def test_the_margin_sets_what_a_click_is_worth_and_what_is_profit(first, root):
    rows = build([bid_plan], root, margin_pct=25)["bid_plan"]

    assert rows["click_value"].to_numpy() == pytest.approx(first["bid_plan"]["click_value"] / 4)
    profit = rows["expected_revenue"] / 4 - rows["expected_cost"]
    assert rows["expected_profit"].to_numpy() == pytest.approx(profit)
    assert rows["bid"].iloc[-1] == pytest.approx(0.5, rel=0.15)


def test_pairs_with_few_clicks_or_none_are_left_out_of_the_upload(tmp_path):
    days = days_at(0.8, 1, 29)
    idle = days[days["hotel_id"] == "h"].assign(n_clickouts=0, n_bookings=0, cost=0, revenue=0)
    old = idle.assign(hotel_id="old", bid=0.3)
    new = [idle[-9:].assign(hotel_id=f"new {n}", bid=0.3) for n in range(6)]

    result = plan(tmp_path, days, old, *new)

    rows = result["bid_plan"].set_index("hotel_id").filter(regex="old|new", axis=0)
    assert list(rows["status"]) == 6 * ["active"] + ["inactive"]
    assert rows["reason"].str.match("Hold: .*it has had no click yet").all()
    assert set(uploaded(result).index) <= set("abcdefgh")


def test_the_budget_holds_with_fixed_pairs_steps_and_bounds(root):
    limits = {"min_bid": 0.45, "max_bid": 0.9, "bid_step": 0.05, "daily_budget": 1200}
    fixed = [{"hotel_id": "a"}, {"hotel_id": "z", "advertiser_id": "x"}]

    result = build([bid_plan], root, fixed_bids=fixed, **limits)

    rows = result["bid_plan"].set_index("hotel_id")
    assert rows.loc["a", ["bid", "status"]].tolist() == [0.8, "fixed"]
    assert set(rows["bid"]) <= {round(0.05 * n, 2) for n in range(9, 19)}
    assert 1160 < 400 * (rows["bid"] ** 2).sum() <= 1200
    assert "within the daily budget" in rows.at["g", "reason"]
    assert "highest bid allowed" in rows.at["h", "reason"]
    assert '"z"' in result.checks["bid_limits_can_be_kept"].detail
    assert "a" not in uploaded(result).index


def test_bounds_with_no_bid_between_them_are_refused(root):
    with pytest.raises(ValueError, match="no multiple of bid_step"):
        build([bid_plan], root, min_bid=0.52, max_bid=0.58, bid_step=0.1)


def test_a_month_is_paced_by_what_is_left_and_a_skipped_day_counts_as_spent(root):
    budget = (10 * 2048 + 21 * 1000) / 0.995

    result = plan(root, START[START["date"] != "2023-08-05"], monthly_budget=budget)

    assert result["bid_plan"]["expected_cost"].sum() == pytest.approx(1000, rel=0.015)
    assert result["bid_plan"]["reason"].str.contains("within the monthly budget").any()
    spent = build([bid_plan], root, monthly_budget=10 * 2048)["bid_plan"]
    assert (spent["status"] == "paused").all()


@pytest.mark.parametrize(
    "dropped", [pytest.param([], marks=pytest.mark.slow), ["bid"]], ids=["exported", "inferred"]
)
def test_a_plan_that_is_followed_is_recorded_and_raises_no_alert(tmp_path, dropped):
    history = START.drop(columns=dropped)
    advice = plan(tmp_path, history, daily_budget=600)["bid_plan"]
    bids = advice["bid"].to_numpy()

    result = plan(tmp_path, history, days_at(bids, 11).drop(columns=dropped), daily_budget=600)

    assert advice["reason"].str.contains("the price paid").all() == bool(dropped)
    assert list(result["bid_plan"]["current_bid"]) == list(bids)
    assert result["conversion_alerts"].empty and result.checks["last_day_is_complete"].passed
    past = result["bid_history"].query("is_followed == True")
    assert list(past["standing_bid"]) == list(bids)
    for name in ("cost", "profit"):
        assert past[name].sum() == pytest.approx(past[f"expected_{name}"].sum(), rel=0.03)
    earned = 400 * (bids * (WORTH - bids) - 0.8 * (WORTH - 0.8)).sum()
    assert past["added_profit"].sum() == pytest.approx(earned, abs=30)
    week = result["conversion_outlook"].query("horizon_days == 7")
    assert week["expected_clickouts"].to_numpy() == pytest.approx(400 * bids, rel=0.03)
    assert week["expected_cost"].sum() == pytest.approx(400 * (bids**2).sum(), rel=0.03)
    assert week["expected_revenue"].sum() == pytest.approx(400 * bids @ WORTH, rel=0.03)
    assert result["bid_response"]["n_advised_changes"].item() == np.count_nonzero(bids != 0.8)


@pytest.mark.slow
def test_a_plan_that_is_ignored_is_not_taken_for_the_bid(tmp_path):
    plan(tmp_path, START.drop(columns="bid"))

    result = plan(tmp_path, days_at(0.8, 1, 11).drop(columns="bid"))

    assert result["bid_plan"]["current_bid"].isna().all()
    assert not result["bid_history"]["is_followed"].any()


@pytest.mark.slow
def test_a_paused_pair_raises_no_alert_and_is_resumed_when_there_is_room(root):
    starved = build([bid_plan], root, daily_budget=200)
    bids = starved["bid_plan"]["bid"].to_numpy()
    assert uploaded(starved).loc["a", ["bid", "Status"]].tolist() == ["", "Paused"]

    result = plan(root, START, days_at(bids, 11, 19))

    assert result["conversion_alerts"].empty
    assert result["conversion_outlook"].query("hotel_id == 'a'")["expected_clickouts"].max() < 0.1
    resumed = result["bid_plan"].set_index("hotel_id").loc["d"]
    assert resumed["expected_clickouts"] == pytest.approx(400 * resumed["bid"], rel=0.2)
    assert uploaded(result).loc["d", ["bid", "Status"]].tolist() == [
        f"{resumed['bid']:.2f}",
        "Enabled",
    ]


def test_a_pair_that_a_plan_has_cut_to_nothing_may_be_raised_again(root):
    bids = build([bid_plan], root, margin_pct=1)["bid_plan"]["bid"].to_numpy()
    later = days_at(bids, 11).query("hotel_id != 'h'")
    month = [later.assign(date=day) for day in pd.date_range("2023-08-11", periods=30)]

    best = plan(root, START, *month)["bid_plan"].iloc[-1]

    assert (best["current_bid"], best["bid_change_pct"], best["status"]) == (bids[-1], 50, "active")


def test_pairs_that_have_stopped_or_stopped_booking_are_not_raised(tmp_path):
    days = days_at(0.3, 1, 30)
    has_ended = days["hotel_id"].map({"h": 20, "g": 29}) < days["date"].dt.day
    is_dry = (days["hotel_id"] == "f") & (days["date"].dt.day > 1)
    days.loc[is_dry, ["n_bookings", "revenue"]] = 0
    days.loc[days["hotel_id"] == "f", "cost"] /= 100

    result = plan(tmp_path, days[~has_ended])

    rows = result["bid_plan"].set_index("hotel_id")
    assert rows.at["h", "status"] == "inactive" and "h" not in uploaded(result).index
    assert rows.at["e", "bid"] > 0.3 >= rows.loc[["f", "g", "h"], "bid"].max()


def test_spend_that_keeps_falling_short_is_made_up_for_and_one_odd_day_is_not():
    assert spend_correction([2 / 3] * 14) == pytest.approx(2 / 3, rel=0.02)
    assert spend_correction([1] * 13 + [0.01]) > 0.85


@pytest.mark.slow
def test_the_plan_corrects_its_spend_by_the_days_that_followed_it(first, root):
    day = days_at(first["bid_plan"]["bid"].to_numpy(), 11)
    newcomer = day[:1].assign(hotel_id="new", cost=0.5 * day["cost"].sum())

    terms = plan(root, START, day, newcomer)["bid_terms"]

    assert terms["spend_correction"].item() == pytest.approx(spend_correction([1.5]), rel=0.01)


@pytest.mark.slow
def test_history_keeps_no_trial_and_nothing_that_is_forgotten(first, root):
    advised = list(first["bid_plan"]["bid"])
    trial = build([bid_plan], root, is_trial=True, daily_budget=600)
    assert list(trial["bid_history"]["bid"]) == advised != list(trial["bid_plan"]["bid"])

    plan(root, START, days_at(0.8, 11))
    taken_back = plan(root, START.query("hotel_id != 'a'"), forgotten=["a.csv"])

    history = taken_back["bid_history"]
    assert list(history["hotel_id"]) == list("bcdefgh")
    assert list(history["bid"]) == list(taken_back["bid_plan"]["bid"])
    assert history[["standing_bid", "n_clickouts", "cost", "profit"]].isna().all(axis=None)


@pytest.mark.slow
def test_a_late_booking_reaches_the_history(root):
    day = days_at(0.8, 11)
    early = plan(root, START, day.assign(revenue=day["revenue"] - 10))["bid_history"]

    late = plan(root, START, day)["bid_history"]

    assert list((late["profit"] - early["profit"]).dropna()) == pytest.approx([10] * 8)


@pytest.mark.slow
def test_history_follows_a_renamed_campaign(first, root):
    rename = {"old_hotel_id": "a", "new_hotel_id": "z", "last_date": pd.Timestamp(2023, 8, 10)}
    build(
        [],
        root,
        given={RENAMED_IDS: pd.DataFrame([rename]).assign(arrival=2)},
        partition=first.partition,
    )

    result = plan(root, days_at(0.8, 1, 11).replace({"hotel_id": {"a": "z"}}))

    past = result["bid_history"].query("n_clickouts > 0").set_index("hotel_id")
    assert list(past.index) == list("bcdefghz")
    assert past.at["z", "bid"] == first["bid_plan"].at[0, "bid"]


@pytest.mark.slow
def test_refunds_lower_the_value_of_a_booking(first, root):
    refund = days_at(0.8, 11).assign(n_clickouts=0, n_bookings=0, cost=0, revenue=-3200 * WORTH / 4)

    values = plan(root, START, refund)["bid_plan"]["booking_value"]

    assert values.sum() / first["bid_plan"]["booking_value"].sum() == pytest.approx(0.73, abs=0.02)


def test_a_plan_older_than_the_metrics_is_not_uploaded(root):
    newer = build(
        [], root, given={RAW_METRICS: days_at(0.8, 1, 11)}, partition=CONVERSION.partition("test")
    )

    with (
        reading(newer.home, newer.partition, CONVERSION.tables) as tables,
        pytest.raises(UserError, match="are for 2023-08-11, but the metrics end on 2023-08-11"),
    ):
        upload_rows(tables)
