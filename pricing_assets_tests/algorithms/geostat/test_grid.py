import numpy as np
import pytest
from scipy.spatial.distance import cdist

from pricing_assets.algorithms.geostat.grid import grid_around, natural_reach

TOWN = np.random.default_rng(0).normal(0, 1000, (300, 2))


def test_the_grid_is_exactly_the_cells_within_reach():
    grid = grid_around(TOWN, reach=300, max_cells=10_000)
    lattice = 100.0 * np.mgrid[-50:51, -50:51].reshape(2, -1).T
    np.testing.assert_array_equal(grid.centres, lattice[cdist(lattice, TOWN).min(axis=1) <= 300])


@pytest.mark.parametrize("reach", [10, 300, 50_000])
def test_cells_grow_to_keep_their_number_down_and_still_cover_every_point(reach):
    grid = grid_around(TOWN, reach, max_cells=100)
    assert len(grid.centres) <= 100
    assert cdist(TOWN, grid.centres).min(axis=1).max() < grid.cell_size


def test_the_reach_follows_the_region():
    two_towns = np.vstack([TOWN, TOWN + np.array([400_000, 0])])
    assert natural_reach(TOWN) < 1000 < natural_reach(two_towns) < 5000
