"""Latitude and longitude to metres, and back."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pyproj import Proj

from pricing_assets.algorithms import cores


@dataclass(frozen=True)
class Projection:
    """The azimuthal equidistant projection of WGS 84 about a centre; x is east and y north.

    Distances from the centre are exact. Others are off by under 0.1% within 450 km of it.
    """

    latitude: float
    longitude: float

    @classmethod
    def around(cls, latitude: ArrayLike, longitude: ArrayLike) -> Self:
        """Centred on the median direction, which neither strays nor the date line can pull away."""
        north, east = np.radians(latitude), np.radians(longitude)
        x = np.median(np.cos(north) * np.cos(east))
        y = np.median(np.cos(north) * np.sin(east))
        z = np.median(np.sin(north))
        centre = np.degrees([np.arctan2(z, np.hypot(x, y)), np.arctan2(y, x)])
        return cls(float(centre[0]), float(centre[1]))

    def to_metres(self, latitude: ArrayLike, longitude: ArrayLike) -> NDArray[np.float64]:
        """An (n, 2) array of x and y."""
        north, east = (np.ravel(np.asarray(angle, np.float64)) for angle in (latitude, longitude))

        def project(rows: slice) -> NDArray[np.float64]:
            return np.column_stack(self._proj()(east[rows], north[rows]))

        return np.concatenate(cores.in_blocks(project, len(east)))

    def to_degrees(self, points: ArrayLike) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Latitudes and longitudes."""
        x, y = np.asarray(points, dtype=np.float64).T
        longitude, latitude = self._proj()(x, y, inverse=True)
        return latitude, longitude

    def _proj(self) -> Proj:
        return Proj(proj="aeqd", lat_0=self.latitude, lon_0=self.longitude, ellps="WGS84")


def to_metres(latitude: ArrayLike, longitude: ArrayLike) -> NDArray[np.float64]:
    """Points in a projection centred on themselves. To add others later, keep a `Projection`."""
    return Projection.around(latitude, longitude).to_metres(latitude, longitude)
