import numpy as np
import pandas as pd
import pytest

from pricing_assets.conversion.features.steps import lag_features
from pricing_assets.conversion.history.steps import conversion_history
from pricing_assets.conversion.lag.learning import learn_shares
from pricing_assets.conversion.lag.steps import booking_lag
from pricing_assets.conversion.raw import steps as raw
from pricing_assets.pipeline.standalone import build
from pricing_assets.subjects import CONVERSION
from pricing_assets_tests.conversion.markets import (
    metrics_of,
    run,
    run_up_to,
    small_market,
    tomorrow,
)

METRICS, HOTELS, _ = small_market(n_hotels=100, n_days=9, pauses=False)
SHARES = [0.5, 0.75, 0.9]
LAST = METRICS["date"].max()


def exported_on(day):
    rows = METRICS[METRICS["date"] <= day]
    age = (day - rows["date"]).dt.days.clip(upper=3)
    return rows.assign(n_bookings=rows["n_bookings"] * np.array([*SHARES, 1])[age])


def totals_of(exports, shares=SHARES, reach=10):
    """A thousand bookings a day, as exports on these days would show them."""
    rows = [
        (day - age, age, 40_000.0, 1000.0 * [*shares, 1][min(age, len(shares))])
        for day in exports
        for age in range(reach)
    ]
    columns = ["date", "age_days", "n_clickouts", "n_bookings"]
    return pd.DataFrame(rows, columns=columns).sort_values(columns[:2], ignore_index=True)


@pytest.fixture(scope="module")
def complete(tmp_path_factory):
    return run_up_to(lag_features, tmp_path_factory.mktemp("lag"), METRICS, HOTELS)


def total(result):
    return tomorrow(result)["bookings"].sum()


@pytest.mark.parametrize("exports", [range(12), [0, 1], range(0, 28, 7)])
def test_the_lag_is_learned_from_daily_exports_two_of_them_or_weekly_ones(exports):
    assert learn_shares(totals_of(exports, reach=15)) == pytest.approx(SHARES, abs=0.005)


@pytest.mark.parametrize("shares", [[1.5, 1.4, 1.3, 1.2, 1.1], [0.7, 1.0, 1.2, 1.1]])
@pytest.mark.parametrize("exports", [range(12), [0, 1]])
def test_cancellations_are_learned_alone_or_after_late_bookings(exports, shares):
    learned = learn_shares(totals_of(exports, shares))

    # Two exports show each age once, so a change may be no larger than the age before's.
    assert learned == pytest.approx(shares, abs=0.005 if len(exports) > 2 else 0.1)


def test_weekly_exports_show_late_bookings_that_cancellations_outweigh():
    shares = [1.0, 1.2, 1.1]

    learned = learn_shares(totals_of(range(0, 28, 7), shares, reach=15))

    assert learned == pytest.approx(shares, abs=0.005)


@pytest.mark.parametrize("young", [500.0, 1500.0])
def test_a_first_export_that_was_complete_leaves_older_days_complete(young):
    """Days 20 to 22 came whole, 23 and 24 came young, and then 20 to 25 came again."""
    first = [(20, 2, 1000.0), (21, 1, 1000.0), (22, 0, 1000.0), (23, 0, young), (24, 0, young)]
    again = [(day, 25 - day, 1000.0) for day in range(20, 25)]
    totals = pd.DataFrame(sorted(first + again), columns=["date", "age_days", "n_bookings"])

    [share] = learn_shares(totals.assign(n_clickouts=40_000.0))

    assert min(young, 1000) < 1000 * share < max(young, 1000)


def test_bookings_that_will_be_cancelled_are_left_out_of_the_forecast(tmp_path, complete):
    age = (LAST - METRICS["date"]).dt.days.clip(upper=5)
    metrics = METRICS.assign(n_bookings=METRICS["n_bookings"] * (1.5 - 0.1 * age))

    result = run_up_to(
        lag_features, tmp_path, metrics, HOTELS, booking_lag_pct=[150, 140, 130, 120, 110]
    )

    assert total(result) == pytest.approx(total(complete), rel=0.03)


@pytest.mark.parametrize("exports", [range(12), [0, 1]])
def test_a_correction_of_one_old_day_is_no_lag(exports):
    totals = totals_of(exports, shares=[])
    totals.loc[(totals["date"] == -4) & (totals["age_days"] >= 5), "n_bookings"] *= 2

    assert len(learn_shares(totals)) == 0


@pytest.mark.parametrize("together", [pytest.param(False, marks=pytest.mark.slow), True])
def test_overlapping_files_give_the_forecast_of_complete_data(tmp_path, complete, together):
    (folder := tmp_path / "files").mkdir()
    HOTELS.to_csv(folder / "hotels.csv", index=False)
    given = {"folder": folder, "partition": CONVERSION.partition("test")}
    for day in pd.date_range(end=LAST, periods=3):
        exported_on(day).to_csv(folder / f"metrics-{day:%m%d}.csv", index=False)
        if not together and day < LAST:
            build(raw.STEPS, tmp_path, **given)

    result = build((*raw.STEPS, conversion_history, booking_lag, lag_features), tmp_path, **given)

    lag = result["booking_lag"]
    assert list(lag["known_share"]) == pytest.approx([*SHARES, 1], abs=0.005)
    assert set(lag["source"]) == {"exports"}
    assert total(result) == pytest.approx(total(complete), rel=0.03)
    assert result.checks["last_day_is_complete"].passed
    assert result["conversion_breaks"].empty


def test_without_overlap_short_last_days_are_recognised(tmp_path, complete):
    result = run_up_to(lag_features, tmp_path, exported_on(LAST), HOTELS)

    assert result["booking_lag"]["source"][0] == "guess"
    assert "booking_lag_pct" in result.checks["last_day_is_complete"].detail
    assert total(result) == pytest.approx(total(complete), rel=0.07)


def test_a_fall_that_has_lasted_is_taken_as_real(tmp_path):
    halved = METRICS["n_bookings"] * np.where((LAST - METRICS["date"]).dt.days < 3, 0.5, 1)

    result = run_up_to(booking_lag, tmp_path, METRICS.assign(n_bookings=halved))

    assert list(result["booking_lag"]["source"]) == ["assumed"]


def test_several_breaks_at_once_are_no_lag(tmp_path):
    largest = METRICS.groupby("advertiser_id")["n_bookings"].sum().nlargest(3).index[1:]
    dead = METRICS["advertiser_id"].isin(largest) & (METRICS["date"] == LAST)

    result = run_up_to(
        booking_lag, tmp_path, METRICS.assign(n_bookings=METRICS["n_bookings"] * ~dead)
    )

    assert list(result["booking_lag"]["source"]) == ["assumed"]


@pytest.mark.slow
def test_scores_and_outcomes_allow_for_the_stated_lag(tmp_path):
    settings = {"booking_lag_pct": [50, 75, 90], "backtest_days": 2}
    run(tmp_path, exported_on(LAST - pd.Timedelta(days=1)), HOTELS, **settings)

    result = run(tmp_path, exported_on(LAST), HOTELS, **settings)

    [outcome] = result["forecast_outcomes"].itertuples()
    assert outcome.known_share == 0.5
    assert outcome.forecast_bookings == pytest.approx(outcome.n_bookings, rel=0.15)
    scores = result["conversion_scores"].set_index(["model", "metric"])["value"]
    assert scores["hurdle", "forecast_over_actual"] == pytest.approx(1, abs=0.15)
    assert all(check.passed for check in result.checks.values())


def test_late_bookings_are_recognised_behind_a_partial_last_day(tmp_path, complete):
    late = exported_on(LAST)
    morning = late[late["date"] == LAST].assign(
        date=LAST + pd.Timedelta(days=1), n_clickouts=lambda r: r["n_clickouts"] // 10, n_bookings=0
    )

    result = run_up_to(lag_features, tmp_path, pd.concat([late, morning]), HOTELS)

    assert list(result["conversion_days"]["known_share"][-3:-1]) == pytest.approx(
        [0.75, 0.5], abs=0.1
    )
    two_days_ahead = complete["market_outlook"]["expected_bookings"].iloc[-6]
    assert total(result) == pytest.approx(two_days_ahead, rel=0.07)


@pytest.mark.parametrize(
    ("changes", "partial"),
    [({20: 500}, [20]), ({19: 300, 20: 500}, []), ({13: 2000}, []), ({}, [])],
    ids=["half a busy day", "a lasting fall", "a peak the week before", "an ordinary day"],
)
def test_half_a_day_is_told_where_the_weeks_repeat(tmp_path, changes, partial):
    clicks = pd.Series([600, 650, 620, 600, 640, 700, 1000] * 3)
    clicks.update(pd.Series(changes, dtype=int))
    metrics = metrics_of(*((day + 1, "h", "a", n, n // 20) for day, n in clicks.items()))

    days = run_up_to(booking_lag, tmp_path, metrics)["conversion_days"]

    assert list(np.flatnonzero(days["is_partial"])) == partial


def test_a_partial_last_day_is_left_out(tmp_path, complete):
    morning = METRICS[METRICS["date"] == LAST].assign(
        date=LAST + pd.Timedelta(days=1), n_clickouts=lambda r: r["n_clickouts"] // 10, n_bookings=0
    )

    result = run_up_to(lag_features, tmp_path, pd.concat([METRICS, morning]), HOTELS)

    assert "2023-08-10 has only" in result.checks["last_day_is_complete"].detail
    two_days_ahead = complete["market_outlook"]["expected_bookings"].iloc[-6]
    assert total(result) == pytest.approx(two_days_ahead, rel=0.01)
    assert tomorrow(result)["n_clickouts_lag_1d"].isna().all()
    assert result["conversion_breaks"].empty
