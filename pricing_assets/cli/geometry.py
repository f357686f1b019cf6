"""Where a query's rows lie, as GeoJSON geometries."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from pyproj import Geod

from pricing_assets.errors import UserError

Geometry = dict[str, Any] | None

_CORNER_BEARINGS = (225, 135, 45, 315)  # counterclockwise, as GeoJSON asks of a ring
_DECIMALS = 7  # a centimetre


def require_location(columns: Sequence[str]) -> None:
    if "geometry" not in columns and not {"latitude", "longitude"} <= set(columns):
        raise UserError(
            "GeoJSON needs the columns latitude and longitude for points, with cell_size_m too for "
            "map cells, or the geometry column of neighbourhood_shapes."
        )


def geometries(rows: Sequence[Mapping[str, Any]]) -> list[Geometry]:
    """Null for a row without a location."""
    try:
        if "geometry" in rows[0]:
            return [json.loads(row["geometry"] or "null") for row in rows]
        east, north, size = (
            np.array([row.get(name, 0) for row in rows], np.float64)
            for name in ("longitude", "latitude", "cell_size_m")
        )
    except (TypeError, ValueError) as error:
        raise UserError(f"The location columns hold no coordinates: {error}.") from error
    to_corner, earth = size / np.sqrt(2), Geod(ellps="WGS84")
    corners = [
        earth.fwd(east, north, np.full(len(rows), bearing), to_corner)[:2]
        for bearing in (*_CORNER_BEARINGS, _CORNER_BEARINGS[0])
    ]
    rings = np.transpose(corners, (2, 0, 1)).round(_DECIMALS).tolist()
    return [
        None
        if np.isnan(x + y)
        else {"type": "Polygon", "coordinates": [ring]}
        if side > 0
        else {"type": "Point", "coordinates": [x, y]}
        for x, y, side, ring in zip(east, north, size, rings, strict=True)
    ]
