import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist
from scipy.special import kv

from pricing_assets.algorithms.geostat.fit import fit_variogram
from pricing_assets.algorithms.geostat.kriging import krige
from pricing_assets.algorithms.geostat.model import MODELS, Variogram
from pricing_assets.algorithms.geostat.simulation import exponential_field
from pricing_assets.algorithms.geostat.variogram import SampleVariogram, sample_variogram
from pricing_assets_tests.algorithms.geostat.fields import simulate_values
from pricing_assets_tests.support import shared_data


def test_reproduces_gstat_on_the_meuse_data():
    meuse = pd.read_csv(shared_data("reference/meuse.csv"))
    points, values = meuse[["x", "y"]].to_numpy(), np.log(meuse["zinc"])
    edges = np.linspace(0, np.hypot(*np.ptp(points, axis=0)) / 3, 16)

    sample = sample_variogram(points, values, edges)
    assert sample.n_pairs[0] == 57
    assert sample.distance[0] == pytest.approx(79.29244, abs=1e-5)
    assert sample.semivariance[0] == pytest.approx(0.1234479, abs=1e-7)

    fit = fit_variogram(sample, "spherical")
    expected = (0.05066243, 0.59060780, 897.0209)
    assert (fit.nugget, fit.partial_sill, fit.range_m) == pytest.approx(expected, rel=1e-4)

    left_out = krige(points, values, points, fit, 155, target_groups=np.arange(155)).prediction
    assert np.sqrt(np.mean((left_out - values) ** 2)) == pytest.approx(0.3918, abs=1e-4)


@pytest.mark.parametrize("seed", range(20))
def test_equals_a_sum_over_all_pairs(seed):
    random = np.random.default_rng(seed)
    size = random.choice([1, 2, 32, 33, 700])
    # Whole coordinates put many pairs on one point, or exactly on an edge.
    points = random.integers(0, random.choice([1, 10, 200]), (size, 2))
    values, groups = random.normal(size=size), random.integers(0, 20, size)
    weights = random.uniform(0.1, 1, size)
    edges = np.array([0, 1, 5, 6, 25, 100])

    sample = sample_variogram(points, values, edges, groups=groups, weights=weights)

    pairs = pd.DataFrame({"h": pdist(points), "half": pdist(values[:, None]) ** 2 / 2})
    pairs["weight"] = np.outer(weights, weights)[np.triu_indices(size, 1)]
    pairs["half"] *= pairs["weight"]
    pairs = pairs[(pdist(groups[:, None]) > 0) & (pairs["h"] < 100)]
    bins = pairs.groupby(np.digitize(pairs["h"], edges) - 1)
    np.testing.assert_array_equal(sample.bin, bins.size().index)
    np.testing.assert_array_equal(sample.n_pairs, bins.size())
    np.testing.assert_allclose(sample.distance, bins["h"].mean())
    np.testing.assert_allclose(sample.semivariance, bins["half"].sum() / bins["weight"].sum())
    assert not sample.sampling_error.any()


def test_sampled_pairs_are_seeded_and_their_error_is_as_stated():
    random = np.random.default_rng(0)
    points = random.uniform(0, 1e4, (4000, 2))
    values = exponential_field(points, 1, 500, seed=0) + random.normal(0, 0.5, 4000)
    edges = np.linspace(0, 3000, 16)
    exact = sample_variogram(points, values, edges)
    samples = [
        sample_variogram(points, values, edges, max_points=500, seed=s) for s in (0, 0, 1, 2)
    ]

    np.testing.assert_array_equal(samples[0], samples[1])
    assert samples[0].n_pairs.sum() == pytest.approx(exact.n_pairs.sum() / 8, rel=0.02)
    misses = np.array([(s.semivariance - exact.semivariance) / s.sampling_error for s in samples])
    assert 0.1 < np.sqrt(np.mean(misses**2)) < 1.5


def test_the_thread_count_changes_nothing(monkeypatch):
    random = np.random.default_rng(0)
    points, values = random.uniform(0, 100, (900, 2)), random.normal(size=900)
    results = []
    for threads in ("1", "3"):
        monkeypatch.setenv("PRICING_THREADS", threads)
        sample = sample_variogram(points, values, np.linspace(0, 50, 9))
        kriged = krige(points, values, points + 1, Variogram("matern", 0.2, 1, 9))
        results.append(np.concatenate([*sample, *kriged]))
    np.testing.assert_array_equal(*results)


def test_correlations_follow_their_formulas():
    r = np.geomspace(1e-6, 500, 500)
    expected = {
        "exponential": np.exp(-r),
        "spherical": np.where(r < 1, 1 - 1.5 * r + 0.5 * r**3, 0),
        "matern": np.sqrt(2 / np.pi) * r**1.5 * kv(1.5, r),
    }
    for model, correlation in expected.items():
        np.testing.assert_allclose(
            Variogram(model, 1, 1, 7).correlation(7 * r), correlation, rtol=0, atol=1e-13
        )


def curve(variogram):
    distance = np.linspace(100, 5000, 20)
    return SampleVariogram(
        np.arange(20), distance, variogram.semivariance(distance), np.full(20, 99), np.zeros(20)
    )


@pytest.mark.parametrize("model", MODELS)
def test_the_fit_recovers_an_exact_curve(model):
    fit = fit_variogram(curve(Variogram(model, 0.1, 0.4, 900)), model)
    assert (fit.nugget, fit.partial_sill, fit.range_m) == pytest.approx((0.1, 0.4, 900), rel=1e-4)


def test_the_nugget_stays_above_zero():
    assert fit_variogram(curve(Variogram("exponential", 0, 1, 900))).nugget > 0.005
    assert fit_variogram(curve(Variogram("exponential", 0, 0, 900))).nugget > 0


@pytest.mark.parametrize("method", ["exact", "waves"])
def test_the_fit_recovers_a_simulated_field(method):
    truth, fits = Variogram("exponential", 100, 400, 1000), []
    for seed in range(6):
        random = np.random.default_rng(100 + seed)
        points = random.uniform(0, 15_000, (1200, 2))
        if method == "exact":
            values = simulate_values(points, truth, seed)
        else:
            values = exponential_field(points, 400, 1000, seed) + random.normal(0, 10, 1200)
        fit = fit_variogram(sample_variogram(points, values, np.linspace(0, 5000, 21)))
        fits.append((fit.nugget, fit.partial_sill, fit.range_m))
    assert np.mean(fits, axis=0) == pytest.approx((100, 400, 1000), rel=0.15)
