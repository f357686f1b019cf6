import numpy as np
import pytest

from pricing_assets.algorithms.clicks import ClickSmoother


def forecast_after(daily_clicks, ahead=0, ignored=None):
    """The smoother and its forecast. One more pair than the clicks have stays unseen."""
    smoother = ClickSmoother(201, half_lives=[14, 3, 1])
    for day, clicks in enumerate(daily_clicks):
        smoother.observe(day, np.append(clicks, 0.0), ignored if day > 9 else None)
    [total], _ = smoother.forecast_total(np.array([len(daily_clicks) + ahead]))
    return smoother, smoother.forecast(total)


def test_silent_days_lower_the_expectation_but_not_the_clicks_if_any():
    random = np.random.default_rng(0)
    clicks = random.negative_binomial(4, 4 / 44, (40, 200)) * (random.random((40, 200)) < 0.5)
    clicks[0] = 20

    smoother, forecast = forecast_after(clicks)

    means = [values[:200].mean() for values in vars(forecast).values()]
    assert means == pytest.approx([20, 40, 0.5], rel=0.08)
    assert smoother.dispersion == pytest.approx(0.25, abs=0.12)


def test_it_follows_a_change_in_traffic():
    means = np.where(np.arange(30)[:, None] < 24, 100, np.tile([20, 180], 100))

    expected = forecast_after(np.random.default_rng(1).poisson(means))[1].expected[:200]

    assert (expected[::2].mean(), expected[1::2].mean()) == pytest.approx((20, 180), rel=0.15)


def test_it_learns_a_quiet_weekday_in_three_weeks_and_has_an_answer_for_new_pairs():
    clicks = [np.full(200, 50 if day % 7 == 0 else 100) for day in range(21)]

    quiet, usual = (forecast_after(clicks, ahead)[1] for ahead in (0, 1))

    assert (quiet.expected[0], usual.expected[0]) == pytest.approx((50, 100), rel=0.03)
    assert 0 < quiet.expected[200] < 1 <= quiet.if_any[200]


def test_pairs_that_never_get_a_click_are_expected_to_bring_what_such_pairs_have():
    """Of 150 that are listed without clicks, ever fewer get their first: 6 / (day + 2) a day."""
    clicks = np.zeros((30, 200))
    clicks[:, :50] = 100
    clicks[np.arange(1, 30), np.arange(50, 79)] = 6 / np.arange(3, 32)

    smoother, forecast = forecast_after(clicks)

    assert forecast.expected[smoother.n_known :].sum() == pytest.approx(6 / 32, rel=0.15)


def test_ignored_pairs_keep_their_share_and_leave_the_others_theirs():
    clicks = np.full((15, 200), 100)
    clicks[10:, :80] = 0

    _, forecast = forecast_after(clicks, ignored=np.arange(201) < 80)

    assert forecast.expected[:200] == pytest.approx(100, rel=0.01)
