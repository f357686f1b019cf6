import numpy as np
import pytest

from pricing_assets.algorithms.pooling.logit_normal import centre, logistic, mean_rate
from pricing_assets.algorithms.pooling.mixed_model import Hierarchy
from pricing_assets.algorithms.pooling.pool import RatePool
from pricing_assets.algorithms.pooling.shifts import measure_shift, shifted

PAIRS = np.arange(120)
CLICKS = np.full(len(PAIRS), 300.0)


def pool_after(random, daily_rates):
    hierarchy = Hierarchy(PAIRS // 4, PAIRS % 4, np.arange(30) // 3, np.zeros((30, 1)), 4)
    pool = RatePool(hierarchy, half_lives=[14, 3], drifts=[0.1, 0.25], prior_sd=0.3)
    for day, rates in enumerate(daily_rates):
        pool.advance(day, CLICKS.sum())
        pool.observe(PAIRS, random.binomial(300, rates).astype(float), CLICKS, CLICKS.sum())
    pool.advance(len(daily_rates), CLICKS.sum())
    return pool


def test_a_stable_market_is_remembered_and_a_drifting_one_forgotten():
    random = np.random.default_rng(0)
    start = random.normal(-2.5, 0.5, len(PAIRS))
    walk = start + random.normal(0, 0.2, (30, len(PAIRS))).cumsum(axis=0)

    stable = pool_after(random, [logistic(start)] * 30)
    drifting = pool_after(random, logistic(walk))

    assert stable.counts.daily_retention > 0.97
    assert drifting.counts.daily_retention < 0.8
    error = np.abs(drifting.forecast(PAIRS)[0] - logistic(walk[-1])).mean()
    assert error < np.abs(logistic(walk).mean(axis=0) - logistic(walk[-1])).mean() / 2


def test_it_learns_a_weekday_that_converts_better():
    random = np.random.default_rng(1)
    rates = logistic(random.normal(-2.5, 0.5, len(PAIRS)))

    pool = pool_after(random, [rates * (1.25 if day % 7 == 0 else 1) for day in range(28)])

    assert pool.forecast(PAIRS)[0].sum() / rates.sum() == pytest.approx(1.25, abs=0.06)


def test_a_dormant_pair_gets_no_credit_for_the_rise_of_the_others():
    random = np.random.default_rng(4)
    pool = pool_after(random, [np.full(len(PAIRS), 0.1)] * 5)
    running = PAIRS[1:]

    for day in range(5, 90):
        booked = random.binomial(300, min(day / 50, 0.6), len(running)).astype(float)
        pool.observe(running, booked, CLICKS[1:], CLICKS.sum())
        pool.advance(day + 1, CLICKS.sum())

    rate, sd = pool.forecast(PAIRS)
    assert rate[1:].mean() == pytest.approx(0.6, abs=0.02)
    assert 0.1 < rate[0] < 0.16
    assert sd[0] > 5 * sd[1]


@pytest.mark.parametrize("noise", [0.0, 0.4])
def test_it_measures_daily_noise(noise):
    random = np.random.default_rng(2)
    usual = random.normal(-2.5, 0.5, len(PAIRS))

    pool = pool_after(random, logistic(usual + random.normal(0, noise, (15, len(PAIRS)))))

    assert pool.noise.sd == pytest.approx(noise, abs=0.07)


@pytest.mark.parametrize("shift", [-0.5, -0.1, 0.05, 0.3])
def test_a_shift_multiplies_low_rates_and_can_be_undone_and_measured(shift):
    rates = np.array([1e-4, 0.02, 0.3, 0.6, 0.9, 0.99])

    moved = shifted(rates, shift)

    assert moved[:2] == pytest.approx(rates[:2] * np.exp(shift), rel=1e-3)
    assert (np.diff(moved) > 0).all()
    assert shifted(moved, -shift) == pytest.approx(rates, rel=1e-3)
    clicks = np.full(len(rates), 1e5)
    assert measure_shift(clicks * moved, clicks, rates, 0 * rates)[0] == pytest.approx(
        shift, abs=5e-3
    )


def test_a_large_shift_leaves_the_most_extreme_rates_at_their_bounds():
    assert shifted(np.array([1e-7, 1e-6]), -4) == pytest.approx([1e-7, 1e-7])
    assert 1 - shifted(np.array([1 - 1e-7]), 4) == pytest.approx([1e-7])


def test_centre_inverts_mean_rate():
    random = np.random.default_rng(3)
    rate, sd = logistic(random.uniform(-9, 6, 500)), random.uniform(0, 1.5, 500)

    assert mean_rate(centre(rate, sd), sd) == pytest.approx(rate, rel=2e-3)
