import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import Ridge

from pricing_assets.algorithms.ridge import fit_ridges


def problem(count=300):
    random = np.random.default_rng(0)
    matrix = (random.random((count, 12)) < 0.3).astype(np.float32)
    truth = random.normal(0, 0.3, 12)
    target = (4 + matrix @ truth + random.normal(0, 0.1, count)).astype(np.float32)
    weights = random.uniform(0.2, 1, (count, 10)).astype(np.float32)
    return matrix, target, weights, np.arange(count) // 5


def fit(matrix, target, weights, groups, robust_scale=100):
    given = {"penalty": 0.5, "group_scale": 0.3, "robust_scale": robust_scale}
    return fit_ridges(sparse.csr_array(matrix), target, weights, groups, **given)


def test_without_large_errors_each_fit_equals_scikit_learns():
    matrix, target, weights, groups = problem()
    ours = fit(matrix, target, weights, groups)
    full = np.hstack([matrix, 0.3 * np.eye(groups.max() + 1)[groups]])
    for column, own in enumerate(weights.T):
        mean = np.average(target, weights=own)
        theirs = Ridge(0.5, fit_intercept=False).fit(full, target - mean, sample_weight=own)
        assert ours.intercepts[column] == pytest.approx(mean, abs=1e-5)
        assert ours.coefficients[:, column] == pytest.approx(theirs.coef_[:12], abs=1e-3)


def test_a_row_of_weight_zero_changes_nothing():
    matrix, target, weights, groups = problem()
    weights[7, 0] = 0
    before = fit(matrix, target, weights, groups, 0.2).coefficients
    target[7] += 5
    after = fit(matrix, target, weights, groups, 0.2).coefficients
    assert (before[:, 0] == after[:, 0]).all()
    assert (before[:, 1] != after[:, 1]).any()


def test_wild_values_pull_a_robust_fit_far_less():
    matrix, target, weights, groups = problem()
    clean = fit(matrix, target, weights, groups).coefficients
    target[::40] += 6
    plain, robust = (fit(matrix, target, weights, groups, s).coefficients for s in (100, 0.2))
    assert np.abs(robust - clean).mean() < 0.4 * np.abs(plain - clean).mean()


def test_a_constant_target_gives_no_effects():
    matrix, target, weights, groups = problem()
    ridges = fit(matrix, np.full_like(target, 4.5), weights, groups)
    assert not ridges.coefficients.any()
    assert (ridges.intercepts == 4.5).all()
