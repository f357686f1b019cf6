from datetime import date

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from pricing_assets.conversion.history.steps import conversion_history
from pricing_assets.conversion.steps import STEPS
from pricing_assets_tests.conversion.markets import PAIR, run, run_up_to, small_market

TABLES = [table.name for step in STEPS for table in step.writes]


def assert_same_tables(one, other, names=TABLES):
    for name in names:
        frames = (each[name].drop(columns="is_hindsight", errors="ignore") for each in (one, other))
        assert_frame_equal(*frames, check_exact=True, obj=name)


def test_rewriting_a_day_changes_nothing_up_to_that_day(tmp_path, ordinary):
    metrics, hotels, _ = small_market()
    day = pd.Timestamp("2023-08-06")
    changed = ["n_clickouts", "n_bookings", "cost", "revenue", "price_gap_pct"]
    metrics.loc[metrics["date"] == day, changed] += [9, 4, 1, 50, 7]

    rewritten = run(tmp_path, metrics, hotels)

    for name, column in [
        ("lag_features", "date"),
        ("pooling_days", "date"),
        ("conversion_backtest", "forecast_date"),
    ]:
        before, after = (
            result[name].drop(columns=["n_clickouts", "n_bookings"], errors="ignore")
            for result in (ordinary, rewritten)
        )
        past = before[column] <= day
        assert_frame_equal(before[past], after[past], check_exact=True, obj=name)
        assert not before[~past].equals(after[~past])


def test_shuffled_rows_and_more_threads_give_the_same_tables(tmp_path, ordinary, monkeypatch):
    metrics, hotels, _ = small_market()
    monkeypatch.setenv("PRICING_THREADS", "3")

    shuffled = run(tmp_path, metrics.sample(frac=1, random_state=0), hotels[::-1], booking_value=45)

    assert_same_tables(shuffled, ordinary)


def test_as_of_equals_a_truncated_file_and_the_backtest_equals_both(tmp_path, ordinary):
    metrics, hotels, _ = small_market()

    earlier = run(tmp_path / "as_of", metrics, hotels, as_of=date(2023, 8, 6))
    truncated = run(tmp_path / "cut", metrics[metrics["date"] <= "2023-08-06"], hotels)

    assert_same_tables(earlier, truncated)
    backtest = ordinary["conversion_backtest"]
    backtest = backtest[~backtest["is_new_pair"] & (backtest["forecast_date"] == "2023-08-07")]
    assert len(backtest) > 100
    forecast = backtest[PAIR].merge(earlier["conversion_forecast"], how="left")
    shared = forecast.columns.intersection(backtest.columns)
    assert_frame_equal(forecast[shared], backtest[shared].reset_index(drop=True), rtol=1e-6)


def test_one_more_day_gives_the_tables_of_a_full_rebuild(tmp_path, ordinary):
    metrics, hotels, _ = small_market()
    run(tmp_path, metrics[metrics["date"] < "2023-08-08"], hotels, booking_value=45)

    topped_up = run(tmp_path, metrics, hotels, booking_value=45)

    records = {"conversion_forecast", "forecast_terms", "forecast_outcomes", "bid_history"}
    assert_same_tables(topped_up, ordinary, set(TABLES) - records)


def test_a_long_window_moves_a_week_at_a_time(tmp_path):
    days = pd.date_range("2023-01-02", periods=75)  # from a Monday
    metrics = pd.DataFrame({"date": days, "hotel_id": "h", "advertiser_id": "a", "n_clickouts": 9})

    def first_day(n_days):
        given = metrics[:n_days].assign(n_bookings=1)
        result = run_up_to(conversion_history, tmp_path, given, history_days=60)
        assert result.checks["no_day_is_missing"].passed
        return result["conversion_history"]["date"].min()

    assert [first_day(n) for n in (60, 61, 67, 68)] == list(days[[0, 7, 7, 14]])


@pytest.mark.slow
def test_days_before_the_window_play_no_part(tmp_path):
    metrics, hotels, _ = small_market(n_hotels=15)

    windowed = run(tmp_path / "window", metrics, hotels, history_days=3)
    cut = run(tmp_path / "cut", metrics[metrics["date"] >= "2023-08-06"], hotels)

    assert_same_tables(windowed, cut)
