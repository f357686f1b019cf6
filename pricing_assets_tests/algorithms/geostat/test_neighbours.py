import numpy as np
import pytest
from scipy.spatial.distance import cdist

from pricing_assets.algorithms.geostat.neighbours import nearest
from pricing_assets.algorithms.geostat.tree import build_tree


@pytest.mark.parametrize("seed", range(40))
def test_equals_brute_force_with_ties_groups_and_too_few_points(seed):
    random = np.random.default_rng(seed)
    size, count = random.choice([1, 2, 31, 33, 200, 1500]), random.choice([1, 4, 32, 100])
    # Rounding leaves anything from no ties to a single shared point.
    points = (random.standard_t(2, (size, 2)) * random.choice([0, 2, 1e6])).round()
    targets = np.vstack([points[:30], random.normal(0, 5, (30, 2))])
    groups = random.integers(0, random.choice([1, 3, 500]), size)
    own = random.integers(-2, 3, len(targets))

    distances, rows = nearest(build_tree(points, groups), targets, count, own)

    allowed = np.where(own[:, None] == groups, np.inf, cdist(targets, points))
    allowed = np.pad(allowed, ((0, 0), (0, count)), constant_values=np.inf)
    np.testing.assert_allclose(distances, np.sort(allowed)[:, :count])
    np.testing.assert_allclose(distances, np.take_along_axis(allowed, rows, axis=1))
    assert all(len(set(row[row >= 0])) == (row >= 0).sum() for row in rows)


def test_without_groups_a_point_can_pass_over_itself():
    points = [(0, 0), (1, 0), (5, 0)]
    _, rows = nearest(build_tree(points), points, 1, target_groups=[0, 1, 2])
    assert rows.ravel().tolist() == [1, 0, 1]


def test_missing_coordinates_are_refused():
    with pytest.raises(ValueError, match="finite"):
        build_tree([(0, np.nan)])


def test_tied_neighbours_do_not_depend_on_the_other_targets():
    random = np.random.default_rng(0)
    tree = build_tree(random.integers(0, 12, (3000, 2)))
    targets = random.integers(0, 12, (40, 2))
    together = nearest(tree, targets, 32)[1]
    assert [nearest(tree, [target], 32)[1][0].tolist() for target in targets] == together.tolist()
