"""Where a query's rows lie, as GeoJSON geometries."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from pricing_assets.errors import UserError
from pricing_assets.listings import earth

Geometry = dict[str, Any] | None

_RING = ((-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1))  # counterclockwise, as GeoJSON asks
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
    # Map cells are bounded by parallels and meridians.
    half_height = size / 2 / earth.METRES_PER_DEGREE
    half_width = half_height / np.cos(np.radians(north))
    corners = [(east + x * half_width, north + y * half_height) for x, y in _RING]
    rings = np.transpose(corners, (2, 0, 1)).round(_DECIMALS).tolist()
    return [
        None
        if np.isnan(x + y)
        else {"type": "Polygon", "coordinates": [ring]}
        if side > 0
        else {"type": "Point", "coordinates": [x, y]}
        for x, y, side, ring in zip(east, north, size, rings, strict=True)
    ]
