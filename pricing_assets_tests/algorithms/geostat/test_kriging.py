import numpy as np
import pytest
from pykrige import OrdinaryKriging
from scipy.spatial.distance import cdist

from pricing_assets.algorithms.geostat.kriging import krige
from pricing_assets.algorithms.geostat.model import Variogram
from pricing_assets.algorithms.geostat.projection import to_metres
from pricing_assets_tests.algorithms.geostat.fields import simulate_values

RANDOM = np.random.default_rng(0)
POINTS, TARGETS = RANDOM.uniform(0, 5000, (150, 2)), RANDOM.uniform(-500, 5500, (131, 2))
VARIOGRAM = Variogram("exponential", 0.2, 0.7, 800)
VALUES = 4 + simulate_values(POINTS, VARIOGRAM, seed=1)


@pytest.mark.parametrize("neighbours", [2, 7, 32, 150])
@pytest.mark.parametrize(("model", "range_factor"), [("exponential", 3), ("spherical", 1)])
def test_predictions_and_variances_equal_pykrige(model, range_factor, neighbours):
    parameters = {"nugget": 0.2, "psill": 0.7, "range": 800 * range_factor}
    peer = OrdinaryKriging(*POINTS.T, VALUES, model, parameters)
    expected = peer.execute("points", *TARGETS.T, backend="loop", n_closest_points=neighbours)
    ours = krige(POINTS, VALUES, TARGETS, Variogram(model, 0.2, 0.7, 800), neighbours)
    np.testing.assert_allclose(ours, expected, rtol=0, atol=1e-8)


def test_simple_kriging_is_the_conditional_normal():
    variogram = Variogram("matern", 0.2, 0.7, 400)
    among = 0.7 * variogram.correlation(cdist(POINTS, POINTS)) + 0.2 * np.eye(150)
    across = 0.7 * variogram.correlation(cdist(POINTS, TARGETS))
    weights = np.linalg.solve(among, across)
    expected = 3 + (VALUES - 3) @ weights, 0.9 - (weights * across).sum(axis=0)
    np.testing.assert_allclose(krige(POINTS, VALUES, TARGETS, variogram, 150, mean=3), expected)


@pytest.mark.parametrize("neighbours", [10, 150])
def test_passing_over_a_group_equals_removing_it(neighbours):
    groups = np.arange(150) % 4
    ours = krige(POINTS, VALUES, POINTS, VARIOGRAM, neighbours, groups=groups, target_groups=groups)
    own = groups == 2
    expected = krige(POINTS[~own], VALUES[~own], POINTS[own], VARIOGRAM, neighbours)
    np.testing.assert_allclose(np.array(ours)[:, own], expected)


def test_a_target_with_no_neighbour_gets_the_known_mean_or_nothing():
    one_host = {"groups": np.zeros(150), "target_groups": [0]}
    simple = krige(POINTS, VALUES, [(0, 0)], VARIOGRAM, mean=3, **one_host)
    np.testing.assert_allclose(simple, [[3], [0.9]])
    assert np.isnan(krige(POINTS, VALUES, [(0, 0)], VARIOGRAM, **one_host)).all()


@pytest.mark.parametrize("nugget", [0.2, 0.0])
def test_listings_on_one_point_are_averaged(nugget):
    variogram = Variogram("exponential", nugget, 0.7, 800)
    prediction, variance = krige(np.zeros((61, 2)), VALUES[:61], [(0, 0)], variogram, 61)
    assert prediction[0] == pytest.approx(VALUES[:61].mean(), rel=1e-4)
    assert variance[0] == pytest.approx(nugget * (1 + 1 / 61), abs=1e-8)


def test_no_targets_give_no_answers():
    assert krige(POINTS, VALUES, np.empty((0, 2)), VARIOGRAM).prediction.shape == (0,)


def test_200_points_in_austin_are_kriged_with_honest_variances():
    truth, errors, variances = Variogram("exponential", 100, 400, 4100), [], []
    for seed in range(20):
        degrees = np.random.default_rng(50 + seed).uniform((30.2, -97.8), (30.4, -97.6), (200, 2))
        points = to_metres(*degrees.T)
        values = simulate_values(points, truth, seed)
        prediction, variance = krige(points[:140], values[:140], points[140:], truth)
        errors.append(prediction - values[140:])
        variances.append(variance)
    assert np.sqrt(np.mean(np.square(errors))) < 0.8 * np.sqrt(truth.sill)
    assert np.mean(np.square(errors)) == pytest.approx(np.mean(variances), rel=0.1)
