import numpy as np
import pytest

from pricing_assets.algorithms.clicks import ClickSmoother

PAIRS = np.arange(200)


def smoother_after(daily_clicks):
    smoother = ClickSmoother(len(PAIRS) + 1, half_lives=[14, 3, 1])
    for day, clicks in enumerate(daily_clicks):
        smoother.observe(day, PAIRS[clicks > 0], clicks[clicks > 0].astype(float))
    return smoother


def test_silent_days_lower_the_expectation_but_not_the_clicks_if_any():
    random = np.random.default_rng(0)
    clicks = random.negative_binomial(4, 4 / 44, (40, 200)) * (random.random((40, 200)) < 0.5)
    clicks[0] = 40

    smoother = smoother_after(clicks)

    expected, if_any = smoother.forecast(40, PAIRS)
    assert (expected.mean(), if_any.mean()) == pytest.approx((20, 40), rel=0.08)
    assert smoother.dispersion == pytest.approx(0.25, abs=0.12)


def test_it_follows_a_change_in_traffic():
    means = np.where(np.arange(30)[:, None] < 24, 100, np.tile([20, 180], 100))

    expected, _ = smoother_after(np.random.default_rng(1).poisson(means)).forecast(30, PAIRS)

    assert (expected[::2].mean(), expected[1::2].mean()) == pytest.approx((20, 180), rel=0.15)


def test_it_learns_a_quiet_weekday_and_has_an_answer_for_new_pairs():
    smoother = smoother_after([np.full(200, 50 if day % 7 == 0 else 100) for day in range(70)])

    assert smoother.forecast(70, PAIRS)[0].mean() < 0.65 * smoother.forecast(71, PAIRS)[0].mean()
    expected, if_any = smoother.forecast(70, np.array([200]))
    assert 0 < expected[0] < 1 <= if_any[0]
