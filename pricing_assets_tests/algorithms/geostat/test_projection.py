import numpy as np
import pytest
from pyproj import Geod

from pricing_assets.algorithms.geostat.projection import Projection, to_metres


@pytest.mark.parametrize(
    "centre",
    [(40.7, -74.0), (-42.0, 146.6), (0.0, 0.0), (-16.8, 180.0), (89.95, 10.0)],
    ids=["New York", "Tasmania", "equator", "date line", "pole"],
)
def test_distances_are_geodesic_and_points_come_back(centre):
    random, earth = np.random.default_rng(0), Geod(ellps="WGS84")
    north, east = np.full(200, centre[0]), np.full(200, centre[1])
    longitude, latitude, _ = earth.fwd(
        east, north, random.uniform(0, 360, 200), random.uniform(0, 2e5, 200)
    )
    projection = Projection.around(latitude, longitude)
    points = projection.to_metres(latitude, longitude)

    true = earth.inv(longitude[1:], latitude[1:], longitude[:-1], latitude[:-1])[2]
    np.testing.assert_allclose(np.hypot(*np.diff(points, axis=0).T), true, rtol=3e-4)
    np.testing.assert_allclose(projection.to_degrees(points), (latitude, longitude), atol=1e-7)


def test_a_point_in_spain_does_not_bend_austin():
    latitude, longitude = np.random.default_rng(0).normal((30.3, -97.7), 0.05, (100, 2)).T
    alone = to_metres(latitude, longitude)
    with_stray = to_metres([*latitude, 40.4], [*longitude, -3.7])
    np.testing.assert_allclose(np.diff(with_stray[:-1], axis=0), np.diff(alone, axis=0), atol=1)
    assert np.hypot(*with_stray[-1]) > 8e6
