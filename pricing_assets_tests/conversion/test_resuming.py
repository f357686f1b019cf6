"""A run that goes on from the last one gives the tables of a full build, for less work."""

from datetime import date

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from pricing_assets.conversion import day_digests
from pricing_assets.conversion.backtest.steps import conversion_backtest
from pricing_assets.conversion.features.models import DailyModels
from pricing_assets.conversion.features.steps import lag_features
from pricing_assets.conversion.hurdle.model import Hurdle
from pricing_assets_tests.conversion.markets import run_up_to, small_market

FIRST_DAY = pd.Timestamp("2023-07-31")  # day 0
TABLES = ["conversion_history", *(table.name for table in lag_features.writes)]


def untidy_market():
    """Sixteen days with every kind of newcomer, a missing day and two breaks."""
    metrics, hotels, _ = small_market(n_hotels=40, n_days=16)
    metrics["day"] = (metrics["date"] - FIRST_DAY).dt.days
    hotel, advertiser = metrics["hotel_id"].astype(int), metrics["advertiser_id"].astype(int)
    metrics.loc[(hotel % 7 == 0) & (metrics["day"] < hotel / 2), ["n_clickouts", "cost"]] = 0
    busiest = metrics.groupby("advertiser_id")["n_clickouts"].sum().idxmax()
    metrics.loc[(metrics["advertiser_id"] == busiest) & (metrics["day"] > 5), "n_bookings"] = 0
    metrics.loc[(hotel < 9) & metrics["day"].between(6, 8), "cost"] *= 4
    has_arrived = (metrics["day"] >= hotel - 25) & (metrics["day"] >= advertiser - 28)
    return metrics[has_arrived & (metrics["day"] != 10)], hotels[:30]


METRICS, HOTELS = untidy_market()


def up_to(last, late=()):
    """The first days, with a booking more in some rows of the `late` ones."""
    rows = METRICS[METRICS["day"] <= last]
    more = rows["day"].isin(late) & (np.arange(len(rows)) % 9 == 0)
    return rows.assign(n_bookings=rows["n_bookings"] + more).drop(columns="day")


def assert_same(one, other, names):
    for name in names:
        assert_frame_equal(one[name], other[name], check_exact=True, obj=name)


@pytest.mark.parametrize(
    ("metrics", "hotels", "settings", "first_replayed"),
    [
        pytest.param(up_to(16), HOTELS, {}, 8, id="two more days"),
        pytest.param(up_to(15, range(9, 16)), HOTELS, {}, 8, id="a rolling export"),
        pytest.param(up_to(15, [7]), HOTELS, {}, 1, id="an old day corrected"),
        pytest.param(up_to(14), HOTELS, {"as_of": date(2023, 8, 12)}, 1, id="days taken back"),
        pytest.param(up_to(15), HOTELS[1:], {}, 1, id="other hotels"),
        pytest.param(up_to(15), HOTELS, {"rate_drifts": []}, 1, id="other settings"),
        pytest.param(up_to(15), HOTELS, {"history_days": 14}, 2, id="the window moves"),
    ],
)
def test_the_replay_resumes_where_it_can(
    tmp_path, monkeypatch, metrics, hotels, settings, first_replayed
):
    settings = settings | {"booking_lag_pct": [100]}
    full = run_up_to(lag_features, tmp_path / "full", metrics, hotels, **settings)
    first = run_up_to(lag_features, tmp_path, up_to(14), HOTELS, booking_lag_pct=[100])
    replayed, advance = [], DailyModels.advance
    monkeypatch.setattr(
        DailyModels, "advance", lambda models, day: replayed.append(day) or advance(models, day)
    )
    monkeypatch.setattr(day_digests, "_ROWS_AT_ONCE", 900)

    resumed = run_up_to(lag_features, tmp_path, metrics, hotels, **settings)

    assert {"lost_bookings", "cost_jump"} <= set(first["conversion_breaks"]["kind"])
    assert replayed[0] == date(2023, 8, first_replayed)
    assert_same(resumed, full, TABLES)


def test_a_market_that_restates_nothing_resumes_at_its_last_day(tmp_path, monkeypatch):
    full = run_up_to(lag_features, tmp_path / "full", up_to(15), HOTELS)
    run_up_to(lag_features, tmp_path, up_to(14), HOTELS)
    replayed, advance = [], DailyModels.advance
    monkeypatch.setattr(
        DailyModels, "advance", lambda models, day: replayed.append(day) or advance(models, day)
    )

    resumed = run_up_to(lag_features, tmp_path, up_to(15), HOTELS)

    assert [day.day for day in replayed] == [14, 15, 16]
    assert_same(resumed, full, TABLES)


def test_the_backtest_redoes_only_the_days_that_changed(tmp_path, monkeypatch):
    settings = {"booking_lag_pct": [100], "backtest_days": 4}
    metrics = up_to(7, late=[6])
    full = run_up_to(conversion_backtest, tmp_path / "full", metrics, HOTELS, **settings)
    run_up_to(conversion_backtest, tmp_path, up_to(6), HOTELS, **settings)
    redone, forecast = [], Hurdle.forecast

    def noted(hurdle, rows, threshold):
        redone.extend(rows["date"].dt.date.unique())
        return forecast(hurdle, rows, threshold)

    monkeypatch.setattr(Hurdle, "forecast", noted)

    resumed = run_up_to(conversion_backtest, tmp_path, metrics, HOTELS, **settings)

    assert redone == [date(2023, 8, 6), date(2023, 8, 7)]
    assert_same(resumed, full, ["hurdle_rows", "hurdle_fits", "conversion_backtest"])
