from datetime import date

import pandas as pd
import pytest

from pricing_assets_tests.conversion.markets import PLANNING, SCORING, run, small_market

METRICS, HOTELS, _ = small_market(n_hotels=12, n_days=5)


def run_to_day(root, day, **settings):
    metrics = METRICS[METRICS["date"].dt.day <= day]
    return run(root, metrics, HOTELS, SCORING + PLANNING, backtest_days=1, **settings)


def days_of(result):
    tables = ("conversion_forecast", "forecast_terms", "forecast_outcomes")
    return [sorted(set(result[name]["forecast_date"].dt.day)) for name in tables]


def test_withdrawn_metrics_take_their_forecasts_and_scores_along_but_as_of_does_not(tmp_path):
    run_to_day(tmp_path, 3)
    run_to_day(tmp_path, 5)

    assert days_of(run_to_day(tmp_path, 5, as_of=date(2023, 8, 2))) == [[3, 4, 6], [3, 4, 6], [4]]

    cut = run_to_day(tmp_path, 3)

    assert days_of(cut) == [[3, 4], [3, 4], [3]]
    assert "up to 2023-08-06, are removed" in cut.reports["conversion_forecast"].notes[1]


def test_an_issued_forecast_outlasts_whatever_happens_once_its_day_has_metrics(tmp_path):
    issued = run_to_day(tmp_path, 3)["conversion_forecast"]
    scored = run_to_day(tmp_path, 4)["forecast_outcomes"]
    corrected = METRICS[METRICS["date"].dt.day <= 4].assign(n_bookings=1)

    later = [
        run(tmp_path, corrected, HOTELS, as_of=date(2023, 8, 3), forced=True),
        run_to_day(tmp_path, 3, booking_value=9),  # its day is taken back
        run_to_day(tmp_path, 2),  # and so is a day that it was made from
        run_to_day(tmp_path, 4),
    ][-1]

    kept = later["conversion_forecast"][lambda rows: rows["forecast_date"].dt.day == 4]
    pd.testing.assert_frame_equal(kept.reset_index(drop=True), issued)
    pd.testing.assert_frame_equal(later["forecast_outcomes"][-1:].reset_index(drop=True), scored)


@pytest.mark.slow
def test_a_score_keeps_its_baseline_when_its_day_becomes_the_windows_first(tmp_path):
    run_to_day(tmp_path, 3, history_days=2)
    scored = run_to_day(tmp_path, 4, history_days=2)["forecast_outcomes"]

    later = run_to_day(tmp_path, 5, history_days=2)["forecast_outcomes"]

    pd.testing.assert_frame_equal(later[:1], scored)
    assert later["baseline_log_loss"].between(0, 0.5).all()


@pytest.mark.slow
def test_a_day_without_a_past_is_scored_without_a_baseline(tmp_path):
    run_to_day(tmp_path, 3, history_days=1)

    [outcome] = run_to_day(tmp_path, 4, history_days=1)["forecast_outcomes"].itertuples()

    assert outcome.log_loss < 0.5
    assert pd.isna(outcome.baseline_log_loss)


def test_a_trial_is_shown_but_the_issued_forecast_becomes_final(tmp_path):
    issued = run_to_day(tmp_path, 3, booking_value=45)["conversion_forecast"]
    for value in (90, 900):
        trial = run_to_day(tmp_path, 3, booking_value=value, is_trial=True)
    assert list(trial["conversion_forecast"]["max_cpc"]) == pytest.approx(20 * issued["max_cpc"])
    assert list(trial["forecast_terms"]["is_trial"]) == [True]

    later = run_to_day(tmp_path, 4, booking_value=45)

    pd.testing.assert_frame_equal(later["conversion_forecast"][: len(issued)], issued)
    terms = later["forecast_terms"][["booking_value", "is_final", "is_trial"]]
    assert terms.to_numpy().tolist() == [[45, True, False], [45, False, False]]


def test_a_trial_that_looks_back_is_never_scored(tmp_path):
    run_to_day(tmp_path, 5, as_of=date(2023, 8, 3), is_trial=True)

    assert days_of(run_to_day(tmp_path, 5)) == [[4, 6], [4, 6], []]


@pytest.mark.slow
def test_forgetting_removes_a_score_of_any_age(tmp_path):
    for day in (2, 3, 5):
        scored = run_to_day(tmp_path, day, outcome_days=1)
    assert days_of(scored)[2] == [3]
    left = METRICS[METRICS["date"].dt.day != 3]

    result = run(tmp_path, left, HOTELS, SCORING + PLANNING, outcome_days=1, forgotten=["3.csv@1"])

    assert days_of(result)[2] == [4]


def test_forgetting_outranks_finality(tmp_path):
    right = METRICS[METRICS["date"].dt.day <= 3]
    wrong = right[right["date"].dt.day == 3].assign(n_bookings=lambda rows: rows["n_clickouts"])
    wrong = pd.concat([right[right["date"].dt.day < 3], wrong, wrong[:1].assign(hotel_id="s3cret")])
    run(tmp_path, wrong, HOTELS, backtest_days=1)
    later = pd.concat([wrong, METRICS[METRICS["date"].dt.day == 4]])
    assert run(tmp_path, later, HOTELS, backtest_days=1)["forecast_terms"]["is_final"][0]

    left = run(tmp_path, right, HOTELS, backtest_days=1, forgotten=["wrong.csv@1"], forced=True)

    fresh = run(tmp_path / "fresh", right, HOTELS, backtest_days=1)
    pd.testing.assert_frame_equal(left["conversion_forecast"], fresh["conversion_forecast"])
