import numpy as np
import pytest

from pricing_assets.algorithms.hurdle.search import Plan, fit_for_days, grid
from pricing_assets.algorithms.hurdle.stages import STAGES, Cases, Examples, predict

PLAN = Plan(grid([5, 60], [0.15], [2], [4]), penalty=100, training_days=30, tuning_days=6)


def examples(truth_of):
    """Twelve days on which the pooled rate is 3% throughout."""
    random = np.random.default_rng(0)
    features = random.random((9600, 4), dtype=np.float32)
    clicks = np.full(len(features), 40.0)
    booked = random.binomial(40, truth_of(features)).astype(float)
    ones = np.ones(len(features))
    day = np.arange(len(features)) // 800
    return Examples(
        features, 0.03 * ones, 0 * ones, clicks, 1e-3 * ones, day, clicks, booked, 0 * ones
    )


def outputs(fit, cases):
    return [predict(fit.boosters[stage], cases.features, cases.starts()[stage]) for stage in STAGES]


def test_the_starts_match_simulated_days_and_multiply_to_the_pooled_rate():
    random = np.random.default_rng(0)
    rates = 1 / (1 + np.exp(-random.normal(-3, 0.6, 400_000)))
    clicks = 1 + random.negative_binomial(2, 2 / 21, len(rates))
    case = Cases(np.zeros((1, 1)), *(np.array([v]) for v in (rates.mean(), 0.6, 20.0, 0.5)))

    chance, if_booked = (predict(None, case.features, case.starts()[stage]) for stage in STAGES)

    assert chance[0] == pytest.approx((random.binomial(clicks, rates) > 0).mean(), abs=0.003)
    assert chance * if_booked == pytest.approx(case.rate)


def test_both_stages_learn_what_the_pooled_rate_misses():
    rows = examples(lambda features: np.where(features[:, 0] > 0.5, 0.05, 0.01))

    [fit] = fit_for_days(rows, PLAN, [12])

    chance, if_booked = outputs(fit, rows)
    high = rows.features[:, 0] > 0.5
    assert chance[high].mean() > 2 * chance[~high].mean()
    assert if_booked[high].mean() > 1.5 * if_booked[~high].mean()
    rate = chance * if_booked
    assert (rate[high].mean(), rate[~high].mean()) == pytest.approx((0.05, 0.01), rel=0.1)


def test_with_nothing_to_learn_the_forecast_stays_at_the_pooled_rate():
    rows = examples(lambda features: np.full(len(features), 0.03))

    [fit] = fit_for_days(rows, PLAN, [12])

    assert [shape.n_trees for shape in fit.shapes.values()] == [5, 5]
    assert np.prod(outputs(fit, rows), axis=0) == pytest.approx(0.03, rel=0.06)


def test_a_days_fit_ignores_that_day_and_the_thread_count(monkeypatch):
    rows = examples(lambda features: 0.06 * features[:, 1])
    monkeypatch.setenv("PRICING_THREADS", "1")
    [alone] = fit_for_days(rows.between(0, 8), PLAN, [8])
    monkeypatch.setenv("PRICING_THREADS", "3")

    among_others = fit_for_days(rows, PLAN, [7, 8, 9])[1]

    assert np.array_equal(outputs(alone, rows), outputs(among_others, rows))


def test_the_grid_drops_leaf_limits_that_change_nothing():
    shapes = grid([10], [0.1], [2, 3], [4, 8])

    assert [(shape.max_depth, shape.max_leaves) for shape in shapes] == [(2, 4), (3, 4), (3, 8)]
