import numpy as np
import pytest
from scipy import optimize, sparse, special
from sklearn.linear_model import Ridge

from pricing_assets.algorithms.ridge import fit_ridges

PENALTY, GROUP_SCALE = 0.5, 0.3
FREE = np.full(12, -np.inf)
BOUNDED = np.array([0, 0.1, -np.inf] * 4)


def problem(count=300):
    random = np.random.default_rng(0)
    matrix = (random.random((count, 12)) < 0.3).astype(np.float32)
    matrix[:, 1] = np.maximum(matrix[:, 0], random.random(count) < 0.05)  # two columns much alike
    target = 4 + matrix @ random.normal(0, 0.3, 12) + 0.1 * random.standard_t(2, count)
    return matrix, target, random.uniform(0.2, 1, (count, 10)), np.arange(count) // 5


def fit(matrix, target, weights, groups, robust_scale=100, lower=FREE, **more):
    given = {"penalty": PENALTY, "group_scale": GROUP_SCALE, "robust_scale": robust_scale}
    return fit_ridges(
        sparse.csc_array(matrix), target, weights, groups, lower=lower, **given, **more
    )


def with_groups(matrix, groups):
    return np.hstack([matrix, GROUP_SCALE * np.eye(groups.max() + 1)[groups]])


def test_without_large_errors_each_fit_equals_scikit_learns():
    matrix, target, weights, groups = problem()
    ours = fit(matrix, target, weights, groups, reweightings=10)
    for column, own in enumerate(weights.T):
        theirs = Ridge(PENALTY).fit(with_groups(matrix, groups), target, sample_weight=own)
        assert ours.intercepts[column] == pytest.approx(theirs.intercept_, abs=1e-3)
        assert ours.coefficients[column] == pytest.approx(theirs.coef_[:12], abs=1e-3)


def test_it_converges_to_the_bounded_huber_minimum_that_scipy_finds():
    matrix, target, weights, groups = problem()
    full = with_groups(matrix, groups)

    def loss(x):
        errors = target - x[-1] - full @ x[:-1]
        return weights[:, 0] @ (2 * special.huber(0.2, errors)) + PENALTY * x[:-1] @ x[:-1]

    bounds = optimize.Bounds(np.pad(BOUNDED, (0, full.shape[1] - 11), constant_values=-np.inf))
    best = optimize.minimize(loss, np.ones(full.shape[1] + 1), bounds=bounds, tol=1e-13).x[:12]
    assert (best == BOUNDED).sum() >= 2
    usual, patient = (
        np.abs(fit(matrix, target, weights, groups, 0.2, BOUNDED, **more).coefficients[0] - best)
        for more in ({}, {"reweightings": 30})
    )
    assert patient.max() < 1e-3
    assert usual.max() < 0.02


def test_bounds_hold_even_unconverged_and_for_an_empty_column():
    matrix, target, weights, groups = problem()
    matrix[:, 4] = 0
    found = fit(matrix, target, weights, groups, lower=BOUNDED, reweightings=1).coefficients
    assert (found >= BOUNDED.astype(np.float32)).all()
    assert found[:, 4] == pytest.approx(0.1)


def test_a_row_of_weight_zero_changes_nothing():
    matrix, target, weights, groups = problem()
    weights[7, 0] = 0
    before = fit(matrix, target, weights, groups, 0.2).coefficients
    target[7] += 5
    after = fit(matrix, target, weights, groups, 0.2).coefficients
    assert (before[0] == after[0]).all()
    assert (before[1] != after[1]).any()


def test_wild_values_pull_a_robust_fit_far_less():
    matrix, target, weights, groups = problem()
    clean = fit(matrix, target, weights, groups, 0.2).coefficients
    target[::40] += 6
    plain, robust = (fit(matrix, target, weights, groups, s).coefficients for s in (100, 0.2))
    assert np.abs(robust - clean).mean() < 0.4 * np.abs(plain - clean).mean()


def test_a_constant_target_gives_no_effects():
    matrix, target, weights, groups = problem()
    ridges = fit(matrix, np.full_like(target, 4.5), weights, groups)
    assert not ridges.coefficients.any()
    assert ridges.intercepts == pytest.approx(4.5)


def test_nearly_constant_columns_of_many_rows_do_not_make_it_diverge():
    random, count = np.random.default_rng(0), 400_000
    columns = np.column_stack([0.7 * (random.random((count, 4)) > 1e-4), random.random(count)])
    target = 2 * columns[:, -1] + random.normal(0, 0.1, count)
    fits = fit_ridges(
        sparse.csc_array(columns.astype(np.float32)),
        target,
        np.full((count, 1), 0.9),
        np.zeros(count, int),
        lower=np.full(5, -np.inf),
        penalty=0.12,
        group_scale=0.3,
        robust_scale=0.35,
        reweightings=1,
    )
    assert fits.coefficients[0] == pytest.approx([0, 0, 0, 0, 2], abs=0.08)
