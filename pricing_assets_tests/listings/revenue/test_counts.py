from itertools import islice

import numpy as np
import pytest
from scipy.special import expit
from scipy.stats import nbinom

from pricing_assets.listings.revenue.counts import cdf_values, fit_counts, loss_and_gradient
from pricing_assets.listings.revenue.regression import Term, fit_linear

RANDOM = np.random.default_rng(0)
LINEAR = RANDOM.normal(0.5, 1.2, (3, 200))


def test_chances_equal_scipys():
    staying, mean, shape = expit(LINEAR[0]), *np.exp(np.clip(LINEAR[1:], -5, 6))
    counts = np.arange(30)[:, None]
    expected = 1 - staying * nbinom.sf(counts, shape, shape / (shape + mean))
    np.testing.assert_allclose(list(islice(cdf_values(LINEAR), 30)), expected)


def test_the_gradient_equals_finite_differences():
    counts = np.random.default_rng(1).poisson(1.5, 200).astype(float)
    loss, gradient = loss_and_gradient(LINEAR, counts)
    for row, step in enumerate(1e-6 * np.eye(3)):
        moved, _ = loss_and_gradient(LINEAR + step[:, None], counts)
        np.testing.assert_allclose((moved - loss) / 1e-6, gradient[row], atol=1e-4)


def test_a_fit_recovers_known_coefficients():
    random = np.random.default_rng(2)
    features = np.column_stack([np.ones(20_000), random.normal(size=20_000)])
    truth = np.array([[1, 0.8], [2, 0.5], [1, 0]])
    odds, mean, shape = np.exp(truth @ features.T)
    counts = random.negative_binomial(shape, shape / (shape + mean))
    counts *= random.random(20_000) < odds / (1 + odds)
    np.testing.assert_allclose(fit_counts(features, counts, np.ones(20_000), 0), truth, atol=0.08)


def test_a_regression_finds_quantiles_and_keeps_rising_terms_from_falling():
    random = np.random.default_rng(3)
    x = random.normal(5, 1, (5000, 3))
    y = x @ [2, -1, 0] + random.normal(size=5000)
    free = fit_linear([Term(x, 0, is_rising=False)], y, np.ones(5000), 0.02, quantile=0.9)
    assert free[1:] == pytest.approx([2, -1, 0], abs=0.07)
    assert (y < free[0] + x @ free[1:]).mean() == pytest.approx(0.9, abs=0.01)
    assert fit_linear([Term(x, 0)], y, np.ones(5000), 1)[1:] == pytest.approx([2, 0, 0], abs=0.07)
