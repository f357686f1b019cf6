import numpy as np
import pandas as pd
import pytest

from pricing_assets_tests.conversion.markets import SCORING, run, small_market


def test_the_first_day_is_the_forecast_and_ranges_widen(ordinary):
    outlook, forecast = ordinary["conversion_outlook"], ordinary["conversion_forecast"]

    shared = outlook.columns.drop(["horizon_days", "expected_cost", "expected_revenue"])
    pd.testing.assert_frame_equal(outlook[: len(forecast)][shared], forecast[shared])
    assert list(outlook["forecast_date"].unique()) == list(pd.date_range("2023-08-09", periods=7))
    assert outlook.eval("c2b_low_pct < c2b_pct < c2b_high_pct").all()
    width = outlook.eval("c2b_high_pct / c2b_low_pct").groupby(outlook["horizon_days"]).mean()
    assert width[7] > width[1]


@pytest.mark.slow
def test_the_week_follows_the_weekdays_and_its_backtest_scores_what_came(tmp_path):
    metrics, hotels, market = small_market(n_days=22, weekly_swing=0.3, pauses=False)

    result = run(tmp_path, metrics, hotels, SCORING, backtest_days=1)

    expected = result["conversion_outlook"].groupby("forecast_date")["expected_clickouts"].sum()
    truth = market.next_week.groupby("ymd")["true_clickouts"].sum()
    assert np.abs(expected.to_numpy() / truth.to_numpy() - 1).mean() < 0.05
    third = result["market_outlook"].query("horizon_days == 3").set_index("date")
    came = metrics.groupby("date")["n_clickouts"].sum()
    misses = (third["expected_clickouts"].shift(2, freq="D") - came).dropna()
    score = result["outlook_scores"].set_index("horizon_days").loc[3]
    assert score["n_days"] == len(misses) == 19
    assert score["clickouts_error_pct"] == pytest.approx(
        100 * misses.abs().sum() / came[misses.index].sum(), abs=1e-3
    )
